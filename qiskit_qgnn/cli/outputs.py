"""The file that a command writes, which must not replace anyone's work by accident."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from qiskit_qgnn.support.errors import InputError

Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output file if it exists.")]


def check_writable(path: Path) -> None:
    """Refuse an output path now, and not after the work."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{path}: cannot write a file there; choose another path")


def check_output(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() != ".json":
        raise InputError(f"--out is {str(path)!r}; give a file name that ends in .json")
    check_replaceable(path, overwrite)


def check_replaceable(path: Path, overwrite: bool) -> None:
    check_writable(path)
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; pass --overwrite to replace it, or choose another name")


@contextmanager
def claimed(path: Path, overwrite: bool) -> Iterator[Path]:
    """Hold the output against other runs, and give its checkpoint's path."""
    check_output(path, overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = path.with_name(f".{path.name}.lock")
    # SQLite's lock works on every system, and ends with its process.
    with closing(sqlite3.connect(lock, timeout=0)) as holder:
        try:
            holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise InputError(f"another run is writing {path}; wait for it, or choose another name") from None
        try:
            check_output(path, overwrite)  # that run may have ended since the first look
            yield path.with_name(path.name + ".checkpoint")
        finally:
            lock.unlink(missing_ok=True)
