"""Open a backend for one task: its journal, its budget, and the executor that works within them."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from qiskit_qgnn.backends.backend import Backend
from qiskit_qgnn.backends.options import BackendOptions
from qiskit_qgnn.execution import ExactExecutor, PrimitiveExecutor
from qiskit_qgnn.ibm.cost import DEFAULT_QPU_SECONDS, Estimate, Level
from qiskit_qgnn.ibm.journal import Journal
from qiskit_qgnn.support.cluster import open_cluster
from qiskit_qgnn.support.errors import InputError, JobError
from qiskit_qgnn.support.stored import digest_of

RUNS_FOLDER = "~/.qiskit/qgnn-runs"  # not the working folder, so that a call finds its run from anywhere


@contextmanager
def open_journal(backend: Backend, describe: Callable[[], dict[str, Any]]) -> Iterator[Journal | None]:
    """The journal of the described task, if this run keeps one."""
    folder = backend.options.run_dir
    if folder is None and not (backend.is_device and backend.budget is not None):
        yield None
        return
    task = {**describe(), "where": backend.description()}
    if folder is None and backend.is_paid:
        folder = Path(RUNS_FOLDER, f"{backend.name.split()[-1]}-{digest_of(task)[:12]}").expanduser()
    folder = None if folder is None else Path(folder).absolute()
    with closing(Journal(folder)) as journal:
        if digest_of(journal.fact("task")) != digest_of(task):
            journal.forget_unsent_run()
        if digest_of(journal.remember("task", lambda: task)) != digest_of(task):
            raise InputError(f"{folder} belongs to another problem or other options; choose a new run folder")
        _restore(backend, journal)
        try:
            yield journal
        except (JobError, KeyboardInterrupt) as error:
            if folder is not None:
                error.add_note(f"{folder} keeps this run: repeat the call, or use qgnn resume, to carry on")
            raise


def _restore(backend: Backend, journal: Journal) -> None:
    """Take up the budget and the profile that the run had. A paid budget is raised only once approved."""
    earlier = journal.fact("spending")
    if earlier and backend.options.max_qpu_seconds is None:
        backend.budget = earlier["max_qpu_seconds"]
    approved = earlier["max_qpu_seconds"] if earlier else DEFAULT_QPU_SECONDS
    if not backend.is_paid or (backend.budget or 0) <= approved:
        _store_spending(backend, journal)
    if backend.is_device:
        from qiskit_qgnn.transpile import Profile

        stored = journal.remember("profile", lambda: backend.device and backend.device.profile.model_dump())
        backend.profile = Profile(**stored)


def _store_spending(backend: Backend, journal: Journal) -> None:
    journal.set_fact("spending", {"max_qpu_seconds": backend.budget, "mode": backend.options.mode})


@contextmanager
def open_executor(
    backend: Backend,
    journal: Journal | None,
    seed: int,
    estimate: Callable[[], Estimate],
    scheduler: Any = None,
) -> Iterator[ExactExecutor | PrimitiveExecutor]:
    if backend.is_exact:
        with open_cluster(scheduler) as cluster:
            yield ExactExecutor(shots=backend.shots, seed=seed, cluster=cluster, precision="single")
    elif journal is None:
        yield PrimitiveExecutor(backend.runner, backend.shots, seed)
    else:
        from qiskit_qgnn.ibm.journalled import JournalledRunner, Terms

        options = backend.options

        def approve() -> None:
            if options.confirm and not options.confirm(estimate()):
                raise InputError("the cost was not confirmed, so nothing was submitted")
            _store_spending(backend, journal)

        budget = math.inf if backend.budget is None else backend.budget
        on_wait = options.on_wait or (lambda _: None)
        terms = Terms(backend.is_paid, backend.shots or 1, budget, options.mode, approve, on_wait)
        with closing(JournalledRunner(journal, lambda: backend.runner, terms)) as runner:
            yield PrimitiveExecutor(runner, backend.shots, seed)


@contextmanager
def open_primitive(
    backend: Backend, describe: Callable[[], dict[str, Any]], seed: int, levels: Callable[[], Iterable[Level]]
) -> Iterator[PrimitiveExecutor]:
    """Both of the above, for a task that knows its circuits beforehand. The backend is not the exact one."""
    with (
        open_journal(backend, describe) as journal,
        open_executor(backend, journal, seed, lambda: backend.estimate(levels())) as executor,
    ):
        assert isinstance(executor, PrimitiveExecutor)
        yield executor


def make_executor(
    backend: Any = "exact", *, shots: int | None = None, seed: int = 0
) -> ExactExecutor | PrimitiveExecutor:
    """An executor for your own guide or training loop. It keeps no journal, so the backend must cost nothing."""
    chosen = Backend(BackendOptions(backend=backend, shots=shots))
    if chosen.is_paid:
        raise InputError(f"{chosen.name} is paid for, so it needs a journal and a budget; use solve or train")
    if chosen.is_exact:
        return ExactExecutor(shots=shots, seed=seed)
    return PrimitiveExecutor(chosen.runner, chosen.shots, seed)
