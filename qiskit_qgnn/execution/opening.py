"""A task's journal on a backend: the budget and the profile that it holds, and the sender that works within them."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from qiskit_qgnn.execution.backend import Backend
from qiskit_qgnn.execution.folders import Task, folder_of, identity
from qiskit_qgnn.jobs.budget import DEFAULT_QPU_SECONDS, Budget
from qiskit_qgnn.jobs.journal import Journal
from qiskit_qgnn.jobs.sender import Sender
from qiskit_qgnn.jobs.setting import add_classical_seconds, note_setting
from qiskit_qgnn.jobs.storage import reporting_damage
from qiskit_qgnn.jobs.tariff import Estimate, Tariff
from qiskit_qgnn.support.errors import InputError, JobError
from qiskit_qgnn.support.stored import digest_of


@dataclass
class OpenTask:
    """`backend` has the budget and the profile that the journal holds."""

    backend: Backend
    journal: Journal
    has_higher_budget: bool
    has_sent: bool = False

    def sender(self, estimate: Callable[[], Estimate], on_approval: Callable[[], None]) -> Sender:
        from qiskit_qgnn.execution.vendor_sender import VendorSender
        from qiskit_qgnn.ibm.cost import TimeTariff
        from qiskit_qgnn.ibm.sender import ServiceSender

        backend = self.backend
        journal = self.journal
        options = backend.options
        if journal.folder:
            device = backend.runner.device
            note_setting(
                journal, is_paid=backend.place.is_paid, calibrated_at=device.calibrated_at if device else None
            )
        self.has_sent = True

        @cache
        def approve() -> None:
            if options.confirm:
                shown = estimate()
                with journal.waiting():
                    answer = options.confirm(shown)
                if not (isinstance(answer, bool | np.bool_) and answer):  # "n" would count as true
                    raise InputError("the cost was not confirmed with True, so nothing was submitted")
            _store_spending(backend, journal)
            on_approval()

        shared: dict[str, Any] = {
            "runner": backend.runner,
            "tariff": backend.tariff or Tariff(name="", shots=0),
            "journal": journal,
            "budget": Budget(journal, backend.budget, backend.max_shots),
            "approve": approve,
            "on_wait": options.on_wait or (lambda _: None),
        }
        if not backend.place.is_paid:
            return Sender(**shared)
        if isinstance(backend.tariff, TimeTariff):
            return ServiceSender(**shared, mode=options.mode)
        return VendorSender(**shared, may_pay_again=self.has_higher_budget)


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
    needs_approval = backend.place.is_paid and (is_raised or is_first_shot_budget)
    if not needs_approval:
        _store_spending(backend, journal)
    return backend, is_raised


@contextmanager
def open_task(backend: Backend, described: Task) -> Iterator[OpenTask]:
    """The task's journal, in its folder if it has one, and otherwise in memory."""
    started = time.monotonic()
    task = {**described, "where": backend.description()}
    folder = folder_of(backend, task)
    with closing(Journal(folder)) as journal:
        if digest_of(journal.fact("task")) != digest_of(task):
            journal.forget_unsent_run()
        if identity(journal.remember("task", lambda: task)) != identity(task):
            raise InputError(
                f"{folder} belongs to another problem, model, backend or number of shots; choose a new run folder"
            )
        resumed, is_raised = _resumed(backend, journal)
        opened = OpenTask(resumed, journal, is_raised)
        try:
            yield opened
        except (JobError, KeyboardInterrupt) as error:
            if folder is not None:
                error.add_note(f"{folder} keeps this run: repeat the call, or use qgnn resume, to carry on")
            raise
        finally:
            if opened.has_sent:  # a replay does the same work again, and adds nothing to the record
                add_classical_seconds(journal, time.monotonic() - started - journal.seconds_waited)
