"""Threads for the compiled kernels, which release the interpreter lock.

Plain Python threads are used in place of Numba's, whose OpenMP and work-queue back ends abort in a
forked or threaded caller.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from qiskit_qgnn.support.errors import check_count

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def thread_count() -> int:
    """The innermost `thread_limit`, else OMP_NUM_THREADS, else the cores that this process may use."""
    if limit := _limit.get():
        return limit
    if (setting := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(setting))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_limit(threads: int) -> Iterator[None]:
    """Let the kernels called inside the block use at most this many threads."""
    check_count("threads", threads, 1)
    token = _limit.set(threads)
    try:
        yield
    finally:
        _limit.reset(token)


@cache
def _pool(threads: int, process_id: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(threads, "qgnn", initializer=_limit.set, initargs=(1,))


def map_threads(work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> list[Outcome]:
    """`work` on every task, with the outcomes in the tasks' order."""
    threads = thread_count()
    if threads == 1 or len(tasks) <= 1:
        return [work(task) for task in tasks]
    return list(_pool(threads, os.getpid()).map(work, tasks))
