"""Send a level's jobs to IBM's service, each with a cap that covers its need and fits the budget."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from qiskit_qgnn.circuits.templates import Pub
from qiskit_qgnn.ibm import internals, limits
from qiskit_qgnn.ibm.cost import TimeTariff
from qiskit_qgnn.ibm.remote import RemoteJobs
from qiskit_qgnn.ibm.service import Service
from qiskit_qgnn.ibm.sessions import Modes
from qiskit_qgnn.jobs.budget import Cost, needed_seconds
from qiskit_qgnn.jobs.journal import Job
from qiskit_qgnn.jobs.readings import Output
from qiskit_qgnn.jobs.sender import Level, Order, Sender
from qiskit_qgnn.support.errors import BudgetSpentError, InputError, JobError
from qiskit_qgnn.support.stored import digest_of
from qiskit_qgnn.transpile.packing import Packing

_IDLE_SECONDS_A_JOB = 1  # kept free in a session, for the moments between a job's end and our next request
MOST_IDLE_SECONDS = 3  # a session is closed sooner than be billed for a longer preparation


@dataclass
class ServiceSender(Sender):
    tariff: TimeTariff
    mode: str

    def __post_init__(self) -> None:
        journal = self.journal
        primitive = self.runner.primitive
        self._service = Service(primitive)
        limits.check_tags(primitive.options.environment.job_tags or [])
        # Another instance would not see this run's jobs, and would be billed for them again.
        instance = digest_of(internals.instance_of(self._service.backend))
        if journal.remember("instance", lambda: instance) != instance:
            raise InputError(f"{journal.folder} began on another IBM instance; use that account to carry on")
        self._remote = RemoteJobs(self._service, journal, self.budget, self.on_wait)
        self._modes = Modes(self._service, journal, self.budget, self.mode, primitive.mode)
        self._seconds_a_window = 0.0  # that the last level took to prepare
        self._preparation = 0.0, 1  # when this level's began, and its windows

    def pack(self, pubs: Sequence[Pub]) -> Packing:
        """A level's preparation begins here."""
        windows = sum(len(pub.values) for pub in pubs)
        if windows * self._seconds_a_window > MOST_IDLE_SECONDS and not self._modes.is_users_session:
            self._modes.settle(close=True)
        self._preparation = time.monotonic(), windows
        return self.runner.pack(pubs)

    def close(self) -> None:
        # The answer is already paid for, so it is not lost over this. A session ends at its own limit.
        with suppress(JobError):
            self._modes.settle(close=True)
        with suppress(JobError):
            self._remote.settle_holds()
            self._remote.read_bills()

    def finish(self, jobs: Sequence[Job]) -> None:
        with self.journal.waiting():
            for job in jobs:
                self._remote.recover(job)
            self._collect(jobs)

    def _collect(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            if job.state == "submitted":
                self._remote.collect(job, promptly=self.journal.fact("session") is not None)

    def send(self, orders: Sequence[Order], level: Level) -> None:
        estimates = [self.tariff.cost(order.pubs) for order in orders]
        self._check_affordable(estimates)
        encoded = [self._encode(order, level.output) for order in orders]
        parts = [self.runner.describe(order.pubs) for order in orders]
        started, windows = self._preparation
        self._seconds_a_window = (time.monotonic() - started) / windows
        self._check_service(sum(each.seconds for each in estimates))
        self.approve()
        jobs = []
        with self.journal.waiting(), self._blaming_a_spent_session(estimates):
            for at, order in enumerate(orders):
                self._keep_pace(estimates[at:])
                jobs.append(self._submit(order, parts[at], encoded[at], estimates[at:]))
                # One at a time, so that each cap allows for the idle time before it.
                if self._modes.is_session:
                    self._collect(jobs)
            self._collect(jobs)

    def _encode(self, order: Order, output: Output) -> dict[str, Any]:
        pubs = [self.runner.prepare(pub, output) for pub in order.pubs]
        return self._service.encode(pubs, self.runner.run_options)

    def _check_service(self, seconds: float) -> None:
        if (quota := self._service.remaining_seconds(self.budget.units_a_second())) < seconds:
            raise JobError(
                f"the account has {int(quota):,} QPU seconds left, and the next level needs about {seconds:,.1f}"
            )
        if outage := self._service.outage():
            raise JobError(f"{outage}; wait, or choose another device")

    @contextmanager
    def _blaming_a_spent_session(self, estimates: Sequence[Cost]) -> Iterator[None]:
        """Our session ends at the budget. A job that is lost that way stops the search as the budget does."""
        try:
            yield
        except JobError as error:
            if self._modes.is_session and not isinstance(error, BudgetSpentError):
                self._modes.settle(close=not self._modes.is_users_session)
                self.budget.check(estimates[-1:])
            raise

    def _check_affordable(self, estimates: Sequence[Cost], idle_seconds: float = 0) -> None:
        self._remote.settle_holds()
        self._remote.read_bills()
        needed = sum(needed_seconds(each.seconds) for each in estimates)
        if needed > self.budget.left() and self.budget.unbilled():
            self._modes.settle(close=not self._modes.is_users_session)  # the wait must not be billed
            self._remote.read_bills(patiently=not self._modes.is_users_session)
        self._modes.settle(close=False)
        self.budget.check(estimates, idle_seconds + self._idle_seconds(estimates))

    def _idle_seconds(self, estimates: Sequence[Cost]) -> int:
        return _IDLE_SECONDS_A_JOB * len(estimates) if self._modes.is_session else 0

    def _keep_pace(self, estimates: Sequence[Cost]) -> None:
        if wait := self._remote.seconds_until_next_submission():
            if self._modes.is_users_session:
                self._check_affordable(estimates, wait)
            else:
                self._modes.settle(close=True)
            self._remote.pause(wait, "keeping to the service's rate of submissions")
        self._check_affordable(estimates)  # idle time, or a retry of the job before, may have taken its share

    def _submit(
        self, order: Order, parts: list[dict[str, Any]], inputs: dict[str, Any], estimates: Sequence[Cost]
    ) -> Job:
        # A first try gets less than its share of what is left, so that there is room for a second.
        has_failed = any(job.digest == order.digest for job in self.journal.jobs("state = 'failed'"))
        most = min(self.tariff.longest_job, float("inf") if has_failed else 4 * estimates[0].seconds + 10)
        with self._modes.for_job() as mode:
            cap = self.budget.cap(estimates, most, self._idle_seconds(estimates))
            job = self.journal.plan(order.digest, parts, order.entries)
            self._remote.send(job, inputs, estimates[0], cap, mode)
        return job
