"""What a run has spent and may still spend, over all its resumes."""

import math
from collections.abc import Sequence

from qiskit_qgnn.jobs.journal import Job, Journal
from qiskit_qgnn.support.errors import BudgetSpentError

DEFAULT_QPU_SECONDS = 60.0  # a tenth of the Open Plan's month
MARGIN = 1.2  # a job's cap is at least this many times its estimate


def needed_seconds(estimate: float) -> int:
    """The lowest cap that a job may be given. Caps are whole seconds."""
    return math.ceil(MARGIN * estimate)


class Budget:
    """A job holds its cap until its bill is in, so an unknown bill never counts as zero."""

    def __init__(self, journal: Journal, limit: float | None = None) -> None:
        self._journal = journal
        self.limit = math.inf if limit is None else limit

    def reserve(self, name: str, estimate: float, cap: float) -> None:
        self._journal.write(
            ("INSERT OR REPLACE INTO charges VALUES (?, ?, ?, NULL, NULL)", [(name, estimate, cap)])
        )

    def reserve_duplicate(self, job: Job, job_id: str) -> None:
        copy = "SELECT ?1, seconds, coalesce(cap, seconds), ?1, NULL FROM charges WHERE name = ?2"
        self._journal.write((f"INSERT OR IGNORE INTO charges {copy}", [(job_id, job.tag)]))

    def charge(self, name: str, seconds: float, resource_units: float | None = None) -> None:
        """Set the final cost of a job, a duplicate or a session's idle time."""
        row = name, seconds, resource_units
        self._journal.write(("INSERT OR REPLACE INTO charges VALUES (?, ?, NULL, NULL, ?)", [row]))

    def drop(self, name: str) -> None:
        self._journal.write(("DELETE FROM charges WHERE name = ?", [(name,)]))

    def unbilled(self) -> list[tuple[str, str]]:
        """The name and the id of each job that has ended without a bill so far."""
        return self._journal.read(
            "SELECT name, coalesce(charges.job_id, jobs.job_id) FROM charges LEFT JOIN jobs ON name = tag "
            "WHERE cap IS NOT NULL AND (state IN ('done', 'empty', 'failed') OR charges.job_id IS NOT NULL)"
        )

    def _total(self, expression: str) -> float:
        return float(self._journal.read(f"SELECT total({expression}) FROM charges")[0][0])

    def spent(self) -> float:
        """The bills, and the estimates of jobs that have none yet."""
        return self._total("seconds")

    def left(self) -> float:
        return self.limit - self._total("coalesce(cap, seconds)")

    def units_a_second(self) -> float | None:
        """Resource units have no fixed rate, so this is the one that this run's bills show."""
        seconds = self._total("iif(resource_units > 0, seconds, 0)")
        return self._total("resource_units") / seconds if seconds else None

    def check(self, estimates: Sequence[float], idle_seconds: float = 0) -> None:
        """Half a level is of no use, so all its jobs must fit."""
        needed = sum(map(needed_seconds, estimates)) + math.ceil(idle_seconds)
        if needed > self.left():
            used = math.ceil(round(100 * (self.limit - self.left()), 6)) / 100
            held = ", or held for bills that are not in" if self.unbilled() else ""
            raise BudgetSpentError(
                f"the next level may need {needed:,} QPU seconds, and {used:,g} of {self.limit:,g} are spent{held}"
            )

    def cap(self, estimates: Sequence[float], most: float, idle_seconds: float) -> int:
        """The first job's need and its share of what is spare, up to `most`. The others' needs stay free."""
        needs = list(map(needed_seconds, estimates))
        spare = self.left() - idle_seconds - sum(needs)
        return max(needs[0], int(min(needs[0] + spare * needs[0] / sum(needs), most)))
