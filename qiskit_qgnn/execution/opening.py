"""Open a backend for one task: its journal, its budget, and the engine that works within them."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from qiskit_qgnn.execution.backend import Backend
from qiskit_qgnn.execution.engine import Engine
from qiskit_qgnn.execution.exact import ExactEngine
from qiskit_qgnn.execution.folders import Task, folder_of, identity
from qiskit_qgnn.execution.pub_engine import PubEngine
from qiskit_qgnn.jobs.budget import DEFAULT_QPU_SECONDS, Budget
from qiskit_qgnn.jobs.journal import Journal
from qiskit_qgnn.jobs.journalled import JournalledRunner, Sender
from qiskit_qgnn.jobs.setting import add_classical_seconds, note_setting
from qiskit_qgnn.jobs.storage import reporting_damage
from qiskit_qgnn.support.cluster import open_cluster
from qiskit_qgnn.support.errors import InputError, JobError
from qiskit_qgnn.support.stored import digest_of

if TYPE_CHECKING:
    from qiskit_qgnn.jobs.tariff import Estimate, Repeated

Forecast = Callable[[], Iterable["Repeated"]]


@dataclass
class OpenBackend:
    """A task on a backend. `backend` has the budget and the profile that the run's journal holds."""

    backend: Backend
    journal: Journal | None
    _stack: ExitStack
    _has_higher_budget: bool = False
    has_sent: bool = False
    on_approval: Callable[[], None] = lambda: None

    def engine(
        self,
        seed: int,
        forecast: Forecast,
        *,
        scheduler: Any = None,
        precision: str = "double",
        notes: Sequence[str] = (),
    ) -> Engine:
        """`forecast` gives the levels to price, and `notes` go with that price, if the user is to be asked."""
        if self.backend.place.runs_circuits:
            return self.pub_engine(seed, forecast, notes)
        cluster = self._stack.enter_context(open_cluster(scheduler))
        return ExactEngine(shots=self.backend.shots, seed=seed, cluster=cluster, precision=precision)

    def pub_engine(self, seed: int, forecast: Forecast, notes: Sequence[str] = ()) -> PubEngine:
        backend, journal = self.backend, self.journal
        if journal is None:
            return PubEngine(backend.place.engine, backend.runner, seed)
        may_strand = self._has_higher_budget or not backend.place.is_device
        runner = JournalledRunner(
            journal,
            lambda: self._sender(journal, lambda: backend.estimate(forecast(), notes)),
            backend.shots or 1,
            may_strand,
        )
        return PubEngine(backend.place.engine, self._stack.enter_context(closing(runner)), seed)

    def stop_sending(self) -> None:
        """Close the engines and their sessions. The journal stays open."""
        self._stack.close()

    def _sender(self, journal: Journal, estimate: Callable[[], "Estimate"]) -> Sender:
        from qiskit_qgnn.execution.local_sender import LocalSender
        from qiskit_qgnn.execution.vendor_sender import VendorSender
        from qiskit_qgnn.ibm.cost import TimeTariff
        from qiskit_qgnn.ibm.sender import ServiceSender

        backend, options = self.backend, self.backend.options
        runner, tariff = backend.runner, backend.tariff
        budget = Budget(journal, backend.budget, backend.max_shots)
        if journal.folder:
            note_setting(
                journal,
                is_paid=backend.spends,
                calibrated_at=runner.device.calibrated_at if runner.device else None,
            )
        self.has_sent = True
        if not backend.spends:
            return LocalSender(runner, tariff, journal, budget)

        def approve() -> None:
            if options.confirm:
                shown = estimate()
                with journal.waiting():
                    answer = options.confirm(shown)
                if not (isinstance(answer, bool | np.bool_) and answer):  # "n" would count as true
                    raise InputError("the cost was not confirmed with True, so nothing was submitted")
            _store_spending(backend, journal)
            self.on_approval()

        on_wait = options.on_wait or (lambda _: None)
        if isinstance(tariff, TimeTariff):
            return ServiceSender(runner, tariff, journal, budget, options.mode, approve, on_wait)
        assert tariff is not None
        return VendorSender(
            runner,
            tariff,
            journal,
            budget,
            approve=approve,
            on_wait=on_wait,
            may_pay_again=self._has_higher_budget,
        )


def _store_spending(backend: Backend, journal: Journal) -> None:
    journal.set_fact(
        "spending",
        {"max_qpu_seconds": backend.budget, "max_shots": backend.max_shots, "mode": backend.options.mode},
    )


def _resumed(backend: Backend, journal: Journal) -> tuple[Backend, bool]:
    """With the budget and the profile that the run had, and whether the budget was raised."""
    with reporting_damage(journal.folder):
        earlier = journal.fact("spending")
        approved_seconds = earlier["max_qpu_seconds"] if earlier else DEFAULT_QPU_SECONDS
        approved_shots = earlier.get("max_shots") if earlier else None
        has_more_seconds = (backend.options.max_qpu_seconds or 0) > (approved_seconds or 0)
        has_more_shots = approved_shots is not None and (backend.max_shots or 0) > approved_shots
        is_raised = has_more_seconds or has_more_shots
        changes: dict[str, Any] = {}
        if earlier and backend.options.max_qpu_seconds is None:
            changes["budget"] = approved_seconds
        if backend.max_shots is None and approved_shots is not None:
            changes["max_shots"] = approved_shots
        if stored := journal.fact("profile"):
            from qiskit_qgnn.transpile import Profile

            changes["profile"] = Profile(**stored)
    backend = replace(backend, **changes) if changes else backend
    if backend.place.bills_shots and backend.max_shots is None:
        raise InputError(
            f"{backend.place.name} is not known to be local, so it counts as paid; give max_shots, the most shots "
            "that the whole run may take, or if it costs nothing, pass qiskit_qgnn.backends.free(backend)"
        )
    if backend.place.is_device:
        journal.remember("profile", lambda: backend.runner.device and backend.runner.device.profile.stored())
    is_first_shot_budget = backend.place.bills_shots and approved_shots is None
    if not (
        backend.spends and (is_raised or is_first_shot_budget)
    ):  # such a budget is kept only once it is approved
        _store_spending(backend, journal)
    return backend, is_raised


@contextmanager
def open_run(
    backend: Backend, describe: Callable[[], Task], *, counts_jobs: bool = False
) -> Iterator[OpenBackend]:
    """The described task, with its journal if this backend and its options call for one.

    With `counts_jobs` there always is one, if only in memory.
    """
    with ExitStack() as stack:
        if not (backend.keeps_journal or counts_jobs):
            yield OpenBackend(backend, None, stack)
            return
        started = time.monotonic()
        task = {**describe(), "where": backend.description()}
        folder = folder_of(backend, task)
        journal = stack.enter_context(closing(Journal(folder)))
        if digest_of(journal.fact("task")) != digest_of(task):
            journal.forget_unsent_run()
        if identity(journal.remember("task", lambda: task)) != identity(task):
            raise InputError(
                f"{folder} belongs to another problem, model, backend or number of shots; choose a new run folder"
            )
        resumed, is_raised = _resumed(backend, journal)
        run = OpenBackend(resumed, journal, ExitStack(), is_raised)
        try:
            with run._stack:
                yield run
        except (JobError, KeyboardInterrupt) as error:
            if folder is not None:
                error.add_note(f"{folder} keeps this run: repeat the call, or use qgnn resume, to carry on")
            raise
        finally:
            if run.has_sent:  # a replay does the same work again, and adds nothing to the record
                add_classical_seconds(journal, time.monotonic() - started - journal.seconds_waited)
