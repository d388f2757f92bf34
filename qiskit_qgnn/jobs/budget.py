"""What a run has spent and may still spend, over all its resumes."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from qiskit_qgnn.jobs.journal import Job, Journal
from qiskit_qgnn.support.errors import BudgetSpentError

DEFAULT_QPU_SECONDS = 60.0  # a tenth of the Open Plan's month
MARGIN = 1.2  # a job's cap is at least this many times its estimate

_HELD = " held since "


class Cost(NamedTuple):
    """Of a job or a run. Windows that run side by side share their shots."""

    seconds: float
    shots: int

    def less(self, spent: "Cost") -> "Cost":
        return Cost(self.seconds - spent.seconds, self.shots - spent.shots)


NOTHING = Cost(0.0, 0)


class Hold(NamedTuple):
    """Budget that is kept back for a request which got no answer, and may still become a job."""

    name: str
    tag: str
    since: float


def needed_seconds(estimate: float) -> int:
    """The lowest cap that a job may be given. Caps are whole seconds."""
    return math.ceil(MARGIN * estimate)


class Budget:
    """A job holds its cap until its bill is in, so an unknown bill never counts as zero."""

    def __init__(self, journal: Journal, limit: float | None = None, max_shots: int | None = None) -> None:
        self._journal = journal
        self.limit = math.inf if limit is None else limit
        self._max_shots = math.inf if max_shots is None else max_shots

    def _set(self, name: str, cost: Cost, cap: float | None = None, job_id: str | None = None) -> None:
        insert = "INSERT OR REPLACE INTO charges (name, seconds, shots, cap, job_id) VALUES (?, ?, ?, ?, ?)"
        self._journal.write((insert, [(name, *cost, cap, job_id)]))

    def reserve(self, name: str, estimate: Cost, cap: float) -> None:
        self._set(name, estimate, cap)

    def charge(self, name: str, cost: Cost) -> None:
        """Set a cost that no bill will replace."""
        self._set(name, cost)

    def bill(self, name: str, seconds: float, resource_units: float | None) -> None:
        """Replace a reservation with the service's bill. A job that never ran took no shots."""
        update = "UPDATE charges SET seconds = ?1, resource_units = ?2, cap = NULL, shots = shots * (?1 > 0)"
        self._journal.write((f"{update} WHERE name = ?3", [(seconds, resource_units, name)]))

    def drop(self, name: str) -> None:
        self._journal.write(("DELETE FROM charges WHERE name = ?", [(name,)]))

    def hold(self, job: Job) -> None:
        """Keep a job's reservation back, apart from that of any new attempt."""
        rename = "UPDATE charges SET name = ?, seconds = 0 WHERE name = ? AND cap IS NOT NULL"
        self._journal.write((rename, [(f"{job.tag}{_HELD}{time.time()}", job.tag)]))

    def holds(self) -> list[Hold]:
        names = self._journal.read("SELECT name FROM charges WHERE instr(name, ?) ORDER BY cap DESC", _HELD)
        parts = (name.partition(_HELD) for (name,) in names)
        return [Hold(tag + _HELD + since, tag, float(since)) for tag, _, since in parts]

    def claim(self, job: Job, duplicate_id: str | None = None) -> None:
        """Reserve for a job of this tag that has turned up, or for its duplicate, in the place of a hold."""
        name = duplicate_id or job.tag
        if self._journal.read("SELECT 1 FROM charges WHERE name = ?", name):
            return
        held = [hold.name for hold in self.holds() if hold.tag == job.tag]
        copy = (
            "INSERT INTO charges (name, seconds, shots, cap, job_id) "
            "SELECT ?, coalesce(cap, seconds), shots, coalesce(cap, seconds), ? FROM charges WHERE name = ?"
        )
        self._journal.write(
            (copy, [(name, duplicate_id, held[0] if held else job.tag)]),
            ("DELETE FROM charges WHERE name = ?", [(each,) for each in held[:1]]),
            ("INSERT OR IGNORE INTO charges (name, seconds, cap) VALUES (?, 0, 0)", [(name,)]),
        )

    def unbilled(self) -> list[tuple[str, str]]:
        """The name and the id of each job that has ended without a bill so far."""
        return self._journal.read(
            "SELECT name, coalesce(charges.job_id, jobs.job_id) FROM charges LEFT JOIN jobs ON name = tag "
            "WHERE cap IS NOT NULL AND (state IN ('done', 'empty', 'failed') OR charges.job_id IS NOT NULL)"
        )

    def _total(self, expression: str) -> float:
        return float(self._journal.read(f"SELECT total({expression}) FROM charges")[0][0])

    def spent(self) -> Cost:
        """The bills, and the estimates of jobs that have none yet."""
        return Cost(self._total("seconds"), int(self._total(f"iif(instr(name, '{_HELD}'), 0, shots)")))

    def left(self) -> float:
        return self.limit - self._total("coalesce(cap, seconds)")

    def units_a_second(self) -> float | None:
        """Resource units have no fixed rate, so this is the one that this run's bills show."""
        seconds = self._total("iif(resource_units > 0, seconds, 0)")
        return self._total("resource_units") / seconds if seconds else None

    def check(self, estimates: Sequence[Cost], idle_seconds: float = 0) -> None:
        """Half a level is of no use, so all its jobs must fit."""
        needed = sum(needed_seconds(each.seconds) for each in estimates) + math.ceil(idle_seconds)
        if needed > self.left():
            used = math.ceil(round(100 * (self.limit - self.left()), 6)) / 100
            raise BudgetSpentError(
                f"the next level may need {needed:,} QPU seconds, and {used:,g} of {self.limit:,g} are spent"
                f"{self._why_held()}"
            )
        shots = sum(each.shots for each in estimates)
        used_shots = int(self._total("shots"))
        if used_shots + shots > self._max_shots:
            raise BudgetSpentError(
                f"the next level needs {shots:,} shots, and {used_shots:,} of {self._max_shots:,} are spent"
                f"{self._why_held()}"
            )

    def _why_held(self) -> str:
        if self.holds():
            return ", or held for half an hour for a request that got no answer"
        return ", or held for bills that are not in" if self.unbilled() else ""

    def cap(self, estimates: Sequence[Cost], most: float, idle_seconds: float) -> int:
        """The first job's need and its share of what is spare, up to `most`. The others' needs stay free."""
        needs = [needed_seconds(each.seconds) for each in estimates]
        spare = self.left() - idle_seconds - sum(needs)
        return max(needs[0], int(min(needs[0] + spare * needs[0] / sum(needs), most)))
