"""Progress and notices, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from qiskit_qgnn.support.progress import Progress
from qiskit_qgnn.support.text import printable

_SECONDS_BETWEEN_LOG_LINES = 5


def notify(message: str) -> None:
    print(f"qgnn: {printable(message)}", file=sys.stderr)


class Display:
    """A bar in a terminal, and now and then a line in a log."""

    def __init__(self, activity: str, bar: Any) -> None:
        self._activity = activity
        self._bar = bar
        self._task = bar.add_task("", total=None) if bar else None
        self._counts = ""
        self._last_line = time.monotonic()

    def update(self, at: Progress) -> None:
        self._counts = f" {at.done:,}/{at.total:,}"
        if self._bar:
            self._bar.update(self._task, completed=at.done, total=at.total)
        self.say(at.detail)

    def say(self, detail: str) -> None:
        if self._bar:
            self._bar.update(self._task, description=printable(detail))
        elif time.monotonic() - self._last_line > _SECONDS_BETWEEN_LOG_LINES:
            notify(f"{self._activity}{self._counts}{detail and ': '}{detail}")
            self._last_line = time.monotonic()

    @contextmanager
    def paused(self) -> Iterator[None]:
        if self._bar:
            self._bar.stop()
        yield
        if self._bar:
            self._bar.start()


@contextmanager
def progress_bar(activity: str) -> Iterator[Display]:
    if not sys.stderr.isatty():
        yield Display(activity, None)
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
        yield Display(activity, bar)
