"""Independent tasks on the local cores, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.threads import thread_count, thread_limit


@contextmanager
def open_cluster(scheduler: Any) -> Iterator[Any]:
    """A Dask client for an address, the user's own client as it is, or None for the local cores."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask; install this package with its dask extra") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {scheduler!r}; check the address") from None
    with client:
        yield client


def _on_one_thread(
    function: Callable[..., Any], position: int, arguments: tuple[Any, ...]
) -> tuple[int, Any]:
    # The pool already fills the cores, so a task must not start threads of its own.
    with thread_limit(1):
        return position, function(*arguments)


def run_tasks(
    function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]], cluster: Any
) -> Iterator[tuple[int, Any]]:
    """Each task's position and outcome, as it finishes. Dask runs a lost worker's tasks again."""
    if cluster is None:
        from joblib import Parallel, delayed

        pool = Parallel(
            max(1, min(thread_count(), len(tasks))), return_as="generator_unordered", batch_size=1
        )
        yield from pool(delayed(_on_one_thread)(function, *task) for task in enumerate(tasks))
        return
    from distributed import as_completed

    futures = [cluster.submit(_on_one_thread, function, *task, pure=False) for task in enumerate(tasks)]
    try:
        for future in as_completed(futures, loop=cluster.loop):
            yield future.result()
    finally:
        cluster.cancel(futures)
