"""Progress and notices, on standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.text import printable

Report = Callable[[int, int, str], None]

_SECONDS_BETWEEN_LOG_LINES = 5


def notify(message: str) -> None:
    print(f"qgnn: {printable(message)}", file=sys.stderr)


def check_writable(path: Path) -> None:
    """Refuse an output path now, and not after the work."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{path}: cannot write a file there; choose another path")


@contextmanager
def progress_bar(activity: str) -> Iterator[Report]:
    """A function of (done, total, detail). It draws a bar in a terminal, and now and then a line in a log."""
    if not sys.stderr.isatty():
        last_line = time.monotonic()

        def log(done: int, total: int, detail: str) -> None:
            nonlocal last_line
            if time.monotonic() - last_line > _SECONDS_BETWEEN_LOG_LINES:
                notify(f"{activity} {done:,}/{total:,}: {detail}")
                last_line = time.monotonic()

        yield log
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn(activity, markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, detail: bar.update(task, completed=done, total=total, description=detail)
