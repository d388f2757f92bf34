"""The life of a journalled job on IBM's service: found by its tag, sent at most once, and collected."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from qiskit_qgnn.execution.runner import read_result
from qiskit_qgnn.ibm import limits, service
from qiskit_qgnn.ibm.journal import Job, Journal
from qiskit_qgnn.ibm.service import Service, is_refusal
from qiskit_qgnn.support.errors import BudgetSpentError, JobError

POLL_SECONDS = (0.2, 30.0)  # the first pause, and the longest

_ENDED = ("DONE", "ERROR", "CANCELLED")
_BEST_FIRST = {"DONE": 0, "RUNNING": 1, "ERROR": 3, "CANCELLED": 3}  # anything else is waiting: 2


class RemoteJobs:
    def __init__(self, device: Service, journal: Journal, on_wait: Callable[[str], None]) -> None:
        self._service, self._journal, self._on_wait = device, journal, on_wait

    def recover(self, job: Job) -> None:
        """Bring a job that an earlier process left unfinished up to date with the service."""
        found = self._adopt(job)
        if found is None and job.state == "planned":
            self._journal.charge(job.tag, 0.0)
        elif found is None or self._service.status(found) in ("ERROR", "CANCELLED"):
            self._journal.update(job, "failed", job.job_id)

    def send(
        self, job: Job, pubs: list[Any], run_options: dict[str, Any], max_seconds: int, mode: Any
    ) -> None:
        """Submit a planned job. A failed request may have arrived, so its tag is looked up before any retry."""
        for pause in (*service.RETRY_PAUSES, None):
            try:
                self._journal.update(
                    job, "submitted", self._service.submit(pubs, run_options, job.tag, max_seconds, mode)
                )
            except JobError as error:
                gives_up = pause is None or is_refusal(error)
                if not gives_up:
                    self._pause(pause or 0, f"retrying a submission ({error})")
                if self._adopt(job) is not None:
                    return
                if gives_up:
                    self._journal.charge(job.tag, 0.0)
                    raise
            else:
                self._adopt(job)
                return

    def keep_pace(self) -> None:
        """Wait until another submission stays within the service's rate."""
        recent = self._journal.sent_times(limits.SUBMISSIONS_A_MINUTE)
        if (
            len(recent) == limits.SUBMISSIONS_A_MINUTE
            and (wait := min(recent[-1] + 61 - time.time(), 61)) > 0
        ):
            self._pause(wait, "keeping to the service's rate of submissions")

    def collect(self, job: Job) -> None:
        """Wait for a submitted job and store its data."""
        pause, status = POLL_SECONDS[0], ""
        while status not in _ENDED:
            if status:
                self._pause(pause, f"job {job.job_id} is {status.lower()}")
                pause = min(1.5 * pause, POLL_SECONDS[1])
            # The tag is searched each time, because a duplicate may take a while to show up.
            if (found := self._adopt(job)) is None:
                raise JobError(f"the service no longer has job {job.job_id}")
            status = self._service.status(found)
        if status != "DONE":
            self._journal.update(job, "failed", job.job_id)
            cause = "was cancelled" if status == "CANCELLED" else f"failed: {self._service.failure(found)}"
            if "maximum execution time" in cause:
                raise BudgetSpentError(f"job {job.job_id} was ended at its share of the budget")
            raise JobError(f"job {job.job_id} {cause}")
        results = self._service.retried("download a result", found.result, service.UPLOAD_SECONDS)
        pairs = zip(results, job.readout_errors, strict=True)
        self._journal.store(job, [read_result(result, np.array(errors)) for result, errors in pairs])

    def read_bills(self, *, patiently: bool = False) -> None:
        """Replace the estimates of ended jobs with their bills, which may come some time after the result."""
        for pause in (0.0, *(service.RETRY_PAUSES if patiently else ())):
            for name, job_id in self._journal.unbilled():
                if pause:
                    self._pause(pause, f"waiting for the bill of job {job_id}")
                    pause = 0.0
                if (seconds := self._service.billed_seconds(job_id)) is not None:
                    self._journal.charge(name, seconds)

    def _adopt(self, job: Job) -> Any:
        """Keep the furthest advanced job with this tag, and cancel the duplicates that the client's retries made."""
        found = self._service.find(job.tag, job.job_id)
        if not found:
            return None
        if len(found) > 1:
            found.sort(key=lambda each: _BEST_FIRST.get(self._service.status(each), 2))
        kept, *duplicates = found
        if (job.state, job.job_id) != ("submitted", kept.job_id()):
            self._journal.update(job, "submitted", kept.job_id())
            self._journal.drop_charge(kept.job_id())  # if it was a duplicate, it is now charged under the tag
        for duplicate in duplicates:
            self._journal.reserve_duplicate(job, duplicate.job_id())
            if self._service.status(duplicate) not in _ENDED:
                self._service.cancel(duplicate)
        return kept

    def _pause(self, seconds: float, reason: str) -> None:
        self._on_wait(reason)
        time.sleep(seconds)
