"""The life of a journalled job on IBM's service: found by its tag, sent at most once, and collected."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from qiskit_qgnn.execution.runner import read_result
from qiskit_qgnn.ibm import limits, service
from qiskit_qgnn.ibm.journal import Job, Journal
from qiskit_qgnn.ibm.service import Service, is_refusal
from qiskit_qgnn.support.errors import JobError

POLL_SECONDS = (0.2, 30.0)  # the first pause, and the longest

_BEST_FIRST = {"DONE": 0, "RUNNING": 1, "ERROR": 3, "CANCELLED": 3}  # anything else is waiting: 2


class RemoteJobs:
    def __init__(self, device: Service, journal: Journal, on_wait: Callable[[str], None]) -> None:
        self._service, self._journal, self._on_wait = device, journal, on_wait

    def recover(self, job: Job) -> None:
        """Bring a job that an earlier process left unfinished up to date with the service."""
        if (found := self._adopt(job)) is None:
            self._journal.charge(job.tag, 0.0)
        elif self._service.status(found) in ("ERROR", "CANCELLED"):
            self._record_failure(job, found)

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
        found, pause = self._adopt(job), POLL_SECONDS[0]
        while (status := self._service.status(found)) not in ("DONE", "ERROR", "CANCELLED"):
            self._pause(pause, f"job {job.job_id} is {status.lower()}")
            pause = min(1.5 * pause, POLL_SECONDS[1])
        if status != "DONE":
            self._record_failure(job, found)
            cause = "was cancelled" if status == "CANCELLED" else f"failed: {self._service.failure(found)}"
            raise JobError(f"job {job.job_id} {cause}")
        results = self._service.retried("download a result", found.result, service.UPLOAD_SECONDS)
        pairs = zip(results, job.readout_errors, strict=True)
        self._journal.store(job, [read_result(result, np.array(errors)) for result, errors in pairs])
        self._charge(job, found)

    def _adopt(self, job: Job) -> Any:
        """Keep the furthest advanced job with this tag, and cancel the duplicates that the client's retries made."""
        found = self._service.find(job.tag, job.job_id)
        if not found:
            return None
        if len(found) > 1:
            found.sort(key=lambda each: _BEST_FIRST.get(self._service.status(each), 2))
        kept, *duplicates = found
        self._journal.update(job, "submitted", kept.job_id())
        self._journal.charge(kept.job_id(), 0.0)  # the kept job is charged under its tag
        for duplicate in duplicates:
            if self._service.status(duplicate) not in ("DONE", "ERROR", "CANCELLED"):
                self._service.cancel(duplicate)
            self._journal.charge(duplicate.job_id(), self._service.billed_seconds(duplicate) or 0.0)
        return kept

    def _charge(self, job: Job, found: Any) -> None:
        """Replace the estimate with the bill, once there is one."""
        if (seconds := self._service.billed_seconds(found)) is not None:
            self._journal.charge(job.tag, seconds)

    def _record_failure(self, job: Job, found: Any) -> None:
        self._charge(job, found)
        self._journal.update(job, "failed", job.job_id)

    def _pause(self, seconds: float, reason: str) -> None:
        self._on_wait(reason)
        time.sleep(seconds)
