"""The life of a journalled job on IBM's service: found by its tag, sent at most once, and collected."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from qiskit_qgnn.ibm import limits, service
from qiskit_qgnn.ibm.service import Service, is_refusal, may_have_arrived
from qiskit_qgnn.jobs.budget import Budget, Cost
from qiskit_qgnn.jobs.journal import Job, Journal
from qiskit_qgnn.jobs.primitive_results import read_results
from qiskit_qgnn.support.errors import BudgetSpentError, JobError
from qiskit_qgnn.transpile.device import readout_errors

POLL_SECONDS = (0.2, 30.0)  # the first pause, and the longest
HOLD_SECONDS = 1800  # well past the longest that a request can be on its way

_SLOW_POLL_SECONDS = 5.0  # from here, the wait is worth a look at the device's status
_ENDED = ("DONE", "ERROR", "CANCELLED")
_BEST_FIRST = {"DONE": 0, "RUNNING": 1, "ERROR": 3, "CANCELLED": 3}  # anything else is waiting: 2


class RemoteJobs:
    def __init__(
        self, device: Service, journal: Journal, budget: Budget, on_wait: Callable[[str], None]
    ) -> None:
        self._service, self._journal, self._budget, self._on_wait = device, journal, budget, on_wait

    def recover(self, job: Job) -> None:
        """Bring a job that an earlier process left unfinished up to date with the service."""
        was_empty = job.state == "empty"
        found = self._adopt(job)
        if found is None and job.state == "planned":
            self._budget.hold(job)
        elif (
            found is None
            or self._service.status(found) in ("ERROR", "CANCELLED")
            or (was_empty and not self._download(job, found))
        ):
            self._journal.update(job, "failed", job.job_id)

    def send(self, job: Job, inputs: dict[str, Any], cost: Cost, cap: int, mode: Any) -> None:
        """Submit a planned job. Each attempt has its own reservation, since a failed request may still arrive."""
        for pause in (*service.RETRY_PAUSES, None):
            self._budget.reserve(job.tag, cost, cap)
            try:
                job_id = self._service.submit(inputs, job.tag, cap, mode=mode)
            except JobError as error:
                gives_up = pause is None or is_refusal(error)
                if not gives_up:
                    self.pause(pause or 0, f"retrying a submission ({error})")
                if self._adopt(job) is not None:
                    return
                if may_have_arrived(error):
                    self._budget.hold(job)
                self._budget.drop(job.tag)
                if gives_up:
                    raise
                self._budget.check([cost])
                cap = int(min(cap, self._budget.left()))
            else:
                self._journal.update(job, "submitted", job_id)
                self._adopt(job)
                return

    def settle_holds(self) -> None:
        """Cancel what a request that got no answer has made since, and release its hold once nothing can come."""
        ended = {job.tag: job for job in self._journal.jobs("state IN ('done', 'empty', 'failed')")}
        for tag in {hold.tag for hold in self._budget.holds()} & ended.keys():
            found = self._service.find(tag, None)
            self._cancel_duplicates(
                ended[tag], [each for each in found if each.job_id() != ended[tag].job_id]
            )
        for hold in self._budget.holds():
            if time.time() > hold.since + HOLD_SECONDS:
                self._budget.drop(hold.name)

    def seconds_until_next_submission(self) -> float:
        """How long another submission must wait to stay within the service's rate."""
        recent = self._journal.read(
            "SELECT sent_at FROM jobs ORDER BY sent_at DESC LIMIT ?", limits.SUBMISSIONS_A_MINUTE
        )
        if len(recent) < limits.SUBMISSIONS_A_MINUTE:
            return 0.0
        return min(max(recent[-1][0] + limits.RATE_SECONDS - time.time(), 0.0), limits.RATE_SECONDS)

    def collect(self, job: Job, *, promptly: bool) -> None:
        """Wait for a submitted job and store its data. A session is billed while we sleep, so it is prompt."""
        pause, status = POLL_SECONDS[0], ""
        while status not in _ENDED:
            if status:
                outage = pause >= _SLOW_POLL_SECONDS and self._service.outage()
                self.pause(
                    pause, f"job {job.job_id} is {status.lower()}" + (f", and {outage}" if outage else "")
                )
                pause = pause if promptly else min(1.5 * pause, POLL_SECONDS[1])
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
        if not self._download(job, found):
            self._journal.update(job, "empty", job.job_id)
            raise JobError(
                f"job {job.job_id} is done, and the service has no results for it; a resume asks once more, "
                "and then pays for its circuits again"
            )

    def _download(self, job: Job, found: Any) -> bool:
        """A private job's results can be read only once, so they are stored before anything else is asked."""
        results = self._service.retried("download a result", found.result, service.UPLOAD_SECONDS)
        if results is None:
            return False
        self._journal.store(job, read_results(results, job.pubs))
        with suppress(JobError):  # the calibration from before the queue then serves
            self._use_own_calibration(job, found)
        return True

    def _use_own_calibration(self, job: Job, found: Any) -> None:
        corrected = [pub for pub in job.pubs if pub.get("correction") in ("plain", "twirled")]
        if corrected and (properties := self._service.once("read a job's calibration", found.properties)):
            for pub in corrected:
                errors = readout_errors(
                    self._service.backend.target, properties, pub["correction"] == "twirled"
                )
                pub["readout_errors"] = errors[pub["qubits"]].tolist()
            self._journal.update(job, "done", job.job_id)

    def read_bills(self, *, patiently: bool = False) -> None:
        """Replace the estimates of ended jobs with their bills, which may come some time after the result."""
        for pause in (0.0, *(service.RETRY_PAUSES if patiently else ())):
            for name, job_id in self._budget.unbilled():
                if pause:
                    self.pause(pause, f"waiting for the bill of job {job_id}")
                    pause = 0.0
                if bill := self._service.bill(job_id):
                    self._budget.bill(name, *bill)

    def _adopt(self, job: Job) -> Any:
        """Keep the furthest advanced job with this tag, and cancel any that an earlier attempt made too."""
        found = self._service.find(job.tag, job.job_id)
        if not found:
            return None
        if len(found) > 1:
            found.sort(key=lambda each: _BEST_FIRST.get(self._service.status(each), 2))
        kept, *duplicates = found
        self._budget.claim(job)
        if (job.state, job.job_id) != ("submitted", kept.job_id()):
            self._journal.update(job, "submitted", kept.job_id())
            self._budget.drop(kept.job_id())  # if it was a duplicate, it is now charged under the tag
        self._cancel_duplicates(job, duplicates)
        return kept

    def _cancel_duplicates(self, job: Job, duplicates: list[Any]) -> None:
        for duplicate in duplicates:
            self._budget.claim(job, duplicate.job_id())
            if self._service.status(duplicate) not in _ENDED:
                self._service.cancel(duplicate)

    def pause(self, seconds: float, reason: str) -> None:
        self._on_wait(reason)
        time.sleep(seconds)
