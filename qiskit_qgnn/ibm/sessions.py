"""Job, batch and session mode. A session is billed for all the time that it is active, idle or not."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from qiskit_qgnn.ibm.service import Service, read_usage
from qiskit_qgnn.jobs.budget import Budget, Cost
from qiskit_qgnn.jobs.journal import Journal


class Modes:
    """Opens the batches or the session that a run's jobs go in, unless the user's primitive has its own.

    The journal's fact "session" holds the one that is being charged: its id, what the run and the session had
    used before it, and by our own clock when it became active.
    """

    def __init__(self, service: Service, journal: Journal, budget: Budget, mode: str, users_own: Any) -> None:
        from qiskit_ibm_runtime import Batch

        self._service, self._journal, self._budget = service, journal, budget
        self._mode, self._users_own = mode, users_own
        self.is_users_session = users_own is not None and not isinstance(users_own, Batch)
        self.is_session = self.is_users_session or mode == "session"
        self._session: Any = None

    @contextmanager
    def for_job(self) -> Iterator[Any]:
        """What to submit a job in, or None for job mode."""
        from qiskit_ibm_runtime import Batch

        if self.is_session:
            self._session = self._session or self._open_session()
            yield self._session
        elif self._users_own or self._mode == "job":
            yield self._users_own
        else:
            # A batch expires after ten minutes on the Open Plan, and levels queue apart.
            batch = self._service.once("open a batch", lambda: Batch(self._service.backend))
            try:
                yield batch
            finally:
                self._service.retried("close a batch", batch.close)

    def _open_session(self) -> Any:
        from qiskit_ibm_runtime import Session

        fact: dict[str, Any] = {"spent_before": self._budget.spent().seconds, "opened_at": time.time()}
        if self.is_users_session:
            session = self._users_own
            fact |= {"is_users": True, "used_before": self._used(self._details(session))}
        else:
            fact["limit"] = limit = int(self._budget.left())
            session = self._service.once(
                "open a session, which the Open Plan does not allow (there, use job mode)",
                lambda: Session(self._service.backend, max_time=limit),
            )
        # A user's session may serve several resumes, and each stretch of it is charged apart.
        name = f"{session.session_id} from {fact['opened_at']:.3f}"
        self._journal.set_fact("session", {**fact, "id": session.session_id, "charge": name})
        return session

    def _details(self, session: Any) -> dict[str, Any]:
        return self._service.retried("read a session's usage", session.details) or {}

    @staticmethod
    def _used(details: dict[str, Any]) -> float | None:
        bill = read_usage(details.get("usage"), details.get("usage_time"))
        return bill.seconds if bill else None

    def _seconds_by_our_clock(self, stored: dict[str, Any]) -> float:
        """From the start of its first job. One that has not ended may have run ever since it was sent."""
        since = stored.get("opened_at", 0.0)
        first = self._journal.read(
            "SELECT min(coalesce(finished_at - seconds, sent_at)) FROM jobs JOIN charges ON tag = name "
            "WHERE sent_at >= ? AND state != 'planned'",
            since,
        )[0][0]
        return min(time.time() - max(first, since), stored.get("limit", float("inf"))) if first else 0.0

    def settle(self, *, close: bool) -> None:
        """Charge the session's idle time. One of ours that a crash left open is closed."""
        from qiskit_ibm_runtime import Session

        if not (stored := self._journal.fact("session")):
            return
        service, budget = self._service, self._budget
        session = self._session or service.retried(
            "find a session", lambda: Session.from_id(stored["id"], service.backend.service)
        )
        close = close or self._session is None
        if close and not stored.get("is_users"):
            service.retried("close a session", session.close)
        details = self._details(session)
        used, used_before = self._used(details), stored.get("used_before", 0.0)
        elapsed = self._seconds_by_our_clock(stored) if None in (used, used_before) else used - used_before
        name = stored.get("charge", stored["id"])
        budget.drop(name)
        in_jobs = budget.spent().seconds - stored["spent_before"]
        budget.charge(name, Cost(max(elapsed - in_jobs, 0.0), 0))
        if close or (details.get("state") == "closed" and not stored.get("is_users")):
            self._journal.set_fact("session", None)
            self._session = None
