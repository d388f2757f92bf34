"""Open a backend for one task: its journal, its budget, and the engine that works within them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.execution.backend import Backend
from qiskit_qgnn.execution.engine import Engine
from qiskit_qgnn.execution.exact import ExactEngine
from qiskit_qgnn.execution.options import DEFAULT_SHOTS
from qiskit_qgnn.execution.pub_engine import PubEngine
from qiskit_qgnn.jobs.budget import DEFAULT_QPU_SECONDS, Budget
from qiskit_qgnn.jobs.journal import Journal
from qiskit_qgnn.jobs.journalled import JournalledRunner, Sender
from qiskit_qgnn.jobs.storage import FILE_NAME, reporting_damage
from qiskit_qgnn.support.cluster import open_cluster
from qiskit_qgnn.support.errors import InputError, JobError
from qiskit_qgnn.support.stored import digest_of

if TYPE_CHECKING:
    from qiskit_qgnn.ibm.cost import Repeated

RUNS_FOLDER = "~/.qiskit/qgnn-runs"  # not the working folder, so that a call finds its run from anywhere

Task = dict[str, Any]
"""What a run is for. Its "options" may change between resumes, except for the problem."""
Forecast = Callable[[], Iterable["Repeated"]]


@dataclass
class Run:
    """A task on a backend. `backend` has the budget and the profile that the run's journal holds."""

    backend: Backend
    journal: Journal | None
    _stack: ExitStack
    _has_higher_budget: bool = False

    def engine(
        self, seed: int, forecast: Forecast, *, scheduler: Any = None, precision: str = "double"
    ) -> Engine:
        """`forecast` gives the levels to price, if the user is to be asked before spending."""
        if self.backend.place.runs_circuits:
            return self.pub_engine(seed, forecast)
        cluster = self._stack.enter_context(open_cluster(scheduler))
        return ExactEngine(shots=self.backend.shots, seed=seed, cluster=cluster, precision=precision)

    def pub_engine(self, seed: int, forecast: Forecast) -> PubEngine:
        backend, journal = self.backend, self.journal
        if journal is None:
            return PubEngine(backend.place.engine, backend.runner, seed)
        may_strand = self._has_higher_budget or not backend.place.is_device
        runner = JournalledRunner(
            journal, lambda: self._sender(journal, forecast), backend.shots or 1, may_strand
        )
        return PubEngine(backend.place.engine, self._stack.enter_context(closing(runner)), seed)

    def stop_sending(self) -> None:
        """Close the engines and their sessions. The journal stays open."""
        self._stack.close()

    def _sender(self, journal: Journal, forecast: Forecast) -> Sender:
        from qiskit_qgnn.execution.runner import LocalSender
        from qiskit_qgnn.ibm.sender import ServiceSender

        backend, options = self.backend, self.backend.options
        budget = Budget(journal, backend.budget)
        if not backend.place.is_paid:
            return LocalSender(backend.runner, journal, budget)

        def approve() -> None:
            if options.confirm and not options.confirm(backend.estimate(forecast())):
                raise InputError("the cost was not confirmed, so nothing was submitted")
            _store_spending(backend, journal)

        tariff, on_wait = backend.runner.tariff(), options.on_wait or (lambda _: None)
        assert tariff is not None
        return ServiceSender(backend.runner, tariff, journal, budget, options.mode, approve, on_wait)


def _identity(task: Task) -> str:
    return digest_of({**task, "options": task.get("options", {}).get("problem")})


def _usual_folder(name: str, task: Task) -> Path:
    """The same for all search settings, so that they share their circuits. Another seed is a new attempt."""
    runs, device = Path(RUNS_FOLDER).expanduser(), name.split()[-1]
    seed = task.get("options", {}).get("seed")
    # Release 0.1.0 named a folder after every option that it had, and always took the usual shots.
    first_options = ("problem", "pick", "time_limit", "runs", "rounds", "width", "seed")
    first = (
        {**task, "options": {key: task["options"][key] for key in first_options}}
        if "options" in task
        else task
    )
    for shots in (task["where"]["shots"], DEFAULT_SHOTS):
        named = runs / f"{device}-{digest_of({**first, 'where': {**task['where'], 'shots': shots}})[:12]}"
        if named.exists() and (shots == task["where"]["shots"] or " on " in name):
            return named
    return runs / f"{device}-{digest_of([_identity(task), seed])[:12]}"


def _folder_of(backend: Backend, task: Task) -> Path | None:
    if backend.options.run_dir is not None:
        return Path(backend.options.run_dir).absolute()
    return _usual_folder(backend.place.name, task) if backend.place.is_paid else None


def has_begun(backend: Backend, described: Task) -> bool:
    """Whether the folder that this task would use already holds jobs for it."""
    task = {**described, "where": backend.description()}
    folder = _folder_of(backend, task)
    if folder is None or not (folder / FILE_NAME).is_file():
        return False
    with closing(Journal.copy_of(folder)) as journal:
        return bool(journal.jobs()) and _identity(journal.fact("task") or {}) == _identity(task)


def _store_spending(backend: Backend, journal: Journal) -> None:
    journal.set_fact("spending", {"max_qpu_seconds": backend.budget, "mode": backend.options.mode})


def _resumed(backend: Backend, journal: Journal) -> tuple[Backend, bool]:
    """With the budget and the profile that the run had, and whether the budget was raised."""
    with reporting_damage(journal.folder):
        earlier = journal.fact("spending")
        approved = earlier["max_qpu_seconds"] if earlier else DEFAULT_QPU_SECONDS
        is_raised = (backend.options.max_qpu_seconds or 0) > (approved or 0)
        changes: dict[str, Any] = (
            {"budget": approved} if earlier and backend.options.max_qpu_seconds is None else {}
        )
        if stored := journal.fact("profile"):
            from qiskit_qgnn.transpile import Profile

            changes["profile"] = Profile(**stored)
    backend = replace(backend, **changes) if changes else backend
    if backend.place.is_device:
        journal.remember("profile", lambda: backend.runner.device and backend.runner.device.profile.stored())
    if not (backend.place.is_paid and is_raised):  # a paid budget is raised only once it is approved
        _store_spending(backend, journal)
    return backend, is_raised


@contextmanager
def open_run(backend: Backend, describe: Callable[[], Task]) -> Iterator[Run]:
    """The described task, with its journal if this backend and its options call for one."""
    with ExitStack() as stack:
        if not backend.keeps_journal:
            yield Run(backend, None, stack)
            return
        task = {**describe(), "where": backend.description()}
        folder = _folder_of(backend, task)
        journal = stack.enter_context(closing(Journal(folder)))
        if digest_of(journal.fact("task")) != digest_of(task):
            journal.forget_unsent_run()
        if _identity(journal.remember("task", lambda: task)) != _identity(task):
            raise InputError(
                f"{folder} belongs to another problem, model, backend or number of shots; choose a new run folder"
            )
        resumed, is_raised = _resumed(backend, journal)
        try:
            with ExitStack() as engines:
                yield Run(resumed, journal, engines, is_raised)
        except (JobError, KeyboardInterrupt) as error:
            if folder is not None:
                error.add_note(f"{folder} keeps this run: repeat the call, or use qgnn resume, to carry on")
            raise
