"""Send a journal's jobs to a paid backend or primitive that is not IBM's.

Such a service has no tag to search for. So a job whose id was never stored, or that the backend cannot fetch by
its id, may have been billed and cannot be collected. Its circuits are sent again only under a higher budget.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from qiskit_qgnn.jobs.budget import NOTHING, Cost
from qiskit_qgnn.jobs.journal import Job
from qiskit_qgnn.jobs.primitive_results import MissingDataError, read_results
from qiskit_qgnn.jobs.sender import Level, Order, Sender
from qiskit_qgnn.support.errors import JobError
from qiskit_qgnn.support.text import without_secrets

_LONG_CODE = re.compile(r"(?=[\w-]*\d)[\w-]{20,}")  # a key has no one form across vendors


class _LostJobError(JobError):
    """Asking for the job again would not help."""


def _cause(error: Exception) -> str:
    text = _LONG_CODE.sub("[hidden]", without_secrets(str(error)))
    return f"{type(error).__name__}: {text[:300]}"


def _may_pass(error: Exception) -> bool:
    """Whether the fault lies in the connection, the account or the server, and not in the job."""
    status = getattr(error, "status_code", None)
    if isinstance(status, int):
        return status not in (404, 410)
    return isinstance(error, OSError) or bool(
        re.search("Retriable|Timeout|Connection|Credentials", type(error).__name__)
    )


def _was_refused(error: Exception) -> bool:
    """Whether the service answered that it did not take the request."""
    status = getattr(error, "status_code", None)
    return isinstance(status, int) and 400 <= status < 500 and status != 408


def _has_failed(handle: Any, error: Exception) -> bool:
    """Whether the job has ended badly, as against a fault in the connection."""
    if isinstance(error, MissingDataError) or "Failure" in type(error).__name__:
        return True
    try:
        status = handle.status()
    except Exception:
        return False
    return getattr(status, "name", status) in ("ERROR", "CANCELLED")


@dataclass
class VendorSender(Sender):
    may_pay_again: bool
    _lost: list[Job] = field(default_factory=list)

    def finish(self, jobs: Sequence[Job]) -> None:
        retrieve = self.runner.adapted.retrieve
        self._lost = []
        for job in jobs:
            try:
                if not (job.job_id and retrieve):
                    raise _LostJobError(f"{self.tariff.name} cannot fetch it")
                self._collect(job, partial(retrieve, job.job_id))
            except _LostJobError as error:
                if not self.may_pay_again:
                    raise JobError(
                        f"the job {job.job_id or job.tag} may have been billed, and {error}; nothing was sent, and "
                        "a higher max_shots pays for its circuits again"
                    ) from None
                self._lost.append(job)

    def send(self, orders: Sequence[Order], level: Level) -> None:
        costs = [self.tariff.cost(order.pubs) for order in orders]
        self.budget.check(costs)
        prepared = [[self.runner.prepare(pub, level.output) for pub in order.pubs] for order in orders]
        self.approve()
        while self._lost:  # only now, since the higher budget might have been declined
            job = self._lost.pop()
            self.journal.update(job, "failed", job.job_id)
        sent = [self._submit(*each) for each in zip(orders, prepared, costs, strict=True)]
        for job, handle in sent:
            self._collect(job, lambda handle=handle: handle)  # type: ignore[misc]

    def _submit(self, order: Order, pubs: list[Any], cost: Cost) -> tuple[Job, Any]:
        job = self.journal.plan(order.digest, self.runner.describe(order.pubs), order.entries)
        self.budget.charge(job.tag, cost)
        try:
            with self.journal.waiting():
                handle = self.runner.adapted.submit(pubs, self.runner.run_options, name=job.tag)
        except Exception as error:
            cause = _cause(error)
            was_refused = _was_refused(error)
        else:
            job_id = handle.job_id() if hasattr(handle, "job_id") else None
            self.journal.update(job, "submitted", job_id and str(job_id))
            return job, handle
        if was_refused:
            self.budget.charge(job.tag, NOTHING)
            self.journal.update(job, "failed", None)
        # Raised outside the handler, so that the client's error is not even kept as its context.
        raise JobError(f"could not submit the job {job.tag}: {cause}")

    def _collect(self, job: Job, find: Callable[[], Any]) -> None:
        self.on_wait(f"waiting for job {job.job_id or job.tag}")
        handle = None
        try:
            with self.journal.waiting():
                handle = find()
                rows = [part["rows"] for part in job.pubs]
                readings = read_results(self.runner.adapted.results(handle, rows), job.pubs)
        except Exception as error:
            cause = _cause(error)
            may_pass = _may_pass(error)
            # A primitive's own job also fails when the connection does, while the device's goes on.
            has_failed = self.runner.adapted.retrieve is not None and _has_failed(handle, error)
        else:
            self.journal.store(job, readings)
            return
        if has_failed:
            self.journal.update(job, "failed", job.job_id)
            raise JobError(f"job {job.job_id} failed ({cause}); a resume pays for its circuits again")
        kind = JobError if may_pass else _LostJobError
        raise kind(f"could not collect job {job.job_id}: {cause}")
