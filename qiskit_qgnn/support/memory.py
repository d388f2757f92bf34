"""Refuse work that cannot fit in memory, before anything is allocated, and spare the collector needless work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from qiskit_qgnn.support.errors import TooLargeError

_ALWAYS_FITS = 2**27  # not worth a system call
_OBJECTS_A_COLLECTION = 1_000_000
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available_bytes() -> int:
    """The memory that this process can still take, within its container's limit if it has one."""
    available = int(psutil.virtual_memory().available)
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        return min(available, int(limit) - int(psutil.Process().memory_info().rss))
    return available


def check_memory(needed_bytes: int, what: str, remedy: str) -> None:
    """Raise `TooLargeError`, with both sizes, if `what` needs more than is available."""
    if needed_bytes > _ALWAYS_FITS and needed_bytes > (available := available_bytes()):
        power = needed_bytes.bit_length() - 1
        size = f"{needed_bytes / 2**30:,.1f} GiB" if power < 60 else f"over 2^{power} bytes"
        raise TooLargeError(f"{what} needs {size} and {available / 2**30:,.1f} GiB are available; {remedy}")


@contextmanager
def collecting_later(lasting_objects: int) -> Iterator[None]:
    """While many lasting objects are made, Python's cycle collector would take half the time, and free nothing."""
    usual = gc.get_threshold()
    is_ours = 0 < usual[0] < _OBJECTS_A_COLLECTION + lasting_objects
    if is_ours:
        gc.set_threshold(_OBJECTS_A_COLLECTION + lasting_objects)
    try:
        yield
    finally:
        if is_ours:
            gc.set_threshold(*usual)
