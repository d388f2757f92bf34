"""Run each level as journalled jobs within a budget. A level that the journal holds costs nothing."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from qiskit_qgnn.circuits import Pub
from qiskit_qgnn.execution.readings import Output, Reading
from qiskit_qgnn.ibm.cost import job_seconds
from qiskit_qgnn.ibm.journal import Job, Journal
from qiskit_qgnn.ibm.limits import MAX_JOB_SECONDS, check_pub, split_jobs
from qiskit_qgnn.ibm.modes import Modes
from qiskit_qgnn.ibm.remote import RemoteJobs
from qiskit_qgnn.ibm.service import Service
from qiskit_qgnn.support.errors import BudgetSpentError, InputError, JobError
from qiskit_qgnn.support.stored import digest_of

if TYPE_CHECKING:
    from qiskit_qgnn.execution.runner import PrimitiveRunner


@dataclass(frozen=True)
class Terms:
    """How a run may spend. `approve` is called once, before the first paid submission, and may raise."""

    is_paid: bool
    shots: int
    max_qpu_seconds: float
    mode: str
    approve: Callable[[], None]
    on_wait: Callable[[str], None]


def _digest(pubs: Sequence[Pub], output: Output) -> str:
    # Of the circuits before transpiling, which a recalibrated device would place differently.
    values = (hashlib.sha256(np.round(pub.values * 1e7).astype("<i8").tobytes()).hexdigest() for pub in pubs)
    return digest_of([output, [pub.skeleton for pub in pubs], list(values)])


class JournalledRunner:
    """The device is opened only when a job is missing, so a finished run replays without a connection."""

    def __init__(self, journal: Journal, open_runner: Callable[[], PrimitiveRunner], terms: Terms) -> None:
        self._journal, self._open_runner, self._terms = journal, open_runner, terms
        self._approved = False
        self._call = 0

    @cached_property
    def _service(self) -> Service:
        service = Service(self._open_runner().primitive)
        # Another instance would not see this run's jobs, and would be billed for them again.
        instance = digest_of(service.backend._instance)
        if self._journal.remember("instance", lambda: instance) != instance:
            raise InputError(
                f"{self._journal.folder} began on another IBM instance; use that account to carry on"
            )
        return service

    @cached_property
    def _remote(self) -> RemoteJobs:
        return RemoteJobs(self._service, self._journal, self._terms.on_wait)

    @cached_property
    def _modes(self) -> Modes:
        return Modes(self._service, self._journal, self._terms.mode, self._open_runner().primitive.mode)

    def close(self) -> None:
        if "_remote" in vars(self):
            # The answer is already paid for, so it is not lost over this. A session ends at its own limit.
            with suppress(JobError):
                self._remote.read_bills()
            with suppress(JobError):
                self._modes.settle(close=True)

    def run(self, pubs: Sequence[Pub], output: Output, call: int, seed: int) -> list[Reading]:
        self._call = call
        pieces = split_jobs(pubs, self._terms.shots)
        parts = [[pub for _, pub in part] for part in pieces]
        jobs = [self._journal.latest(self._call, at, _digest(part, output)) for at, part in enumerate(parts)]
        if any(job is None or job.state != "done" for job in jobs):
            if self._terms.is_paid:
                self._run_on_service(parts, jobs, output)
            else:
                self._run_here(parts, jobs, output, seed)
        found: list[list[Reading]] = [[] for _ in pubs]
        for part, job in zip(pieces, jobs, strict=True):
            assert job is not None
            for (position, _), reading in zip(part, self._journal.readings(job), strict=True):
                found[position].append(reading)
        return [_joined(readings, output) for readings in found]

    def _affordable(self, parts: list[list[Pub]], missing: list[int]) -> dict[int, float]:
        """The cost of each missing job. Half a level is of no use, so they must all fit the budget."""
        costs = {at: job_seconds(self._open_runner(), parts[at]) for at in missing}
        needed, budget = sum(map(math.ceil, costs.values())), self._terms.max_qpu_seconds
        if self._terms.is_paid:
            self._remote.read_bills(patiently=self._journal.committed() + needed > budget)
            self._modes.settle(close=False)
        if missing and (spent := self._journal.committed()) + needed > budget:
            raise BudgetSpentError(
                f"the next step needs about {sum(costs.values()):.0f} QPU seconds, "
                f"and {spent:.0f} of {budget:g} are spent"
            )
        return costs

    def _plan(self, at: int, part: list[Pub], output: Output, earlier: Job | None) -> Job:
        errors = [self._open_runner().readout_errors(pub).tolist() for pub in part]
        tag = earlier.tag if earlier and earlier.state == "planned" else None
        return self._journal.plan(self._call, at, _digest(part, output), errors, tag)

    def _run_here(self, parts: list[list[Pub]], jobs: list[Any], output: Output, seed: int) -> None:
        missing = [at for at, job in enumerate(jobs) if job is None or job.state != "done"]
        for at, seconds in self._affordable(parts, missing).items():
            readings = self._open_runner().run(parts[at], output, self._call, seed + at)
            jobs[at] = self._plan(at, parts[at], output, jobs[at])
            self._journal.charge(jobs[at].tag, seconds)
            self._journal.store(jobs[at], readings)

    def _run_on_service(self, parts: list[list[Pub]], jobs: list[Any], output: Output) -> None:
        for job in jobs:
            if job and job.state in ("planned", "submitted"):
                self._remote.recover(job)
        if missing := [
            at for at, job in enumerate(jobs) if job is None or job.state in ("planned", "failed")
        ]:
            self._submit(parts, jobs, output, self._affordable(parts, missing))
        for job in jobs:
            if job.state == "submitted":
                self._remote.collect(job)

    def _submit(
        self, parts: list[list[Pub]], jobs: list[Any], output: Output, costs: dict[int, float]
    ) -> None:
        runner, needed = self._open_runner(), sum(costs.values())
        prepared = {at: [runner.prepare(pub, output) for pub in parts[at]] for at in costs}
        for pub in (pub for part in prepared.values() for pub in part):
            check_pub(pub, self._service.backend)
        if (quota := self._service.remaining_seconds()) < needed:
            raise JobError(
                f"the account has {quota:.0f} QPU seconds left, and the next step needs about {needed:.0f}"
            )
        if not self._approved:
            self._terms.approve()
            self._approved = True
        left = self._terms.max_qpu_seconds - self._journal.committed()
        with self._modes.for_level(left) as mode:
            for at, seconds in costs.items():
                self._remote.keep_pace()
                # The service ends a job at its cap, however wrong the estimate is. A first try gets less than
                # its share of what is left, since a duplicate would have the same cap.
                is_retry = jobs[at] is not None and jobs[at].state == "failed"
                cap = int(
                    min(
                        left * (seconds / needed),
                        MAX_JOB_SECONDS if is_retry else 4 * seconds + 10,
                        MAX_JOB_SECONDS,
                    )
                )
                jobs[at] = self._plan(at, parts[at], output, jobs[at])
                self._journal.reserve(jobs[at].tag, seconds, cap)
                self._remote.send(jobs[at], prepared[at], runner.run_options, cap, mode)


def _joined(readings: list[Reading], output: Output) -> Reading:
    """A pub's pieces as one. Pieces sent on different days have their own readout errors."""
    if len(readings) == 1:
        return readings[0]
    corrected = np.concatenate([reading.corrected(output) for reading in readings])
    no_errors = np.zeros_like(readings[0].readout_errors)
    return (
        Reading("exact", corrected, no_errors)
        if output == "probabilities"
        else Reading("parities", 1 - 2 * corrected, no_errors)
    )
