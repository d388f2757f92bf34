"""Job, batch and session mode. Only job and batch mode work on the Open Plan."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from qiskit_qgnn.ibm.journal import Journal
from qiskit_qgnn.ibm.service import Service


class Modes:
    """Opens the batches or the session that a run's jobs go in, unless the user's primitive has its own."""

    def __init__(self, service: Service, journal: Journal, mode: str, users_own: Any) -> None:
        self._service, self._journal, self._mode, self._users_own = service, journal, mode, users_own
        self._session: Any = None

    @contextmanager
    def for_level(self, seconds_left: float) -> Iterator[Any]:
        """What to submit one level's jobs in, or None for job mode."""
        from qiskit_ibm_runtime import Batch, Session

        service = self._service
        if self._users_own or self._mode == "job":
            yield self._users_own
        elif self._mode == "batch":
            # One for each level: a batch expires after ten minutes on the Open Plan, and levels queue apart.
            batch = service.once("open a batch", lambda: Batch(service.backend))
            try:
                yield batch
            finally:
                service.retried("close a batch", batch.close)
        else:
            if self._session is None:
                limit = int(seconds_left)
                self._session = service.once(
                    "open a session, which the Open Plan does not allow (there, use job mode)",
                    lambda: Session(service.backend, max_time=limit),
                )
                self._journal.set_fact(
                    "session", {"id": self._session.session_id, "spent_before": self._journal.spent()}
                )
            yield self._session

    def settle(self, *, close: bool) -> None:
        """Charge a session's idle time, since it is billed for all the time that it is active.

        A session that a crash left open is closed, after its jobs have finished.
        """
        from qiskit_ibm_runtime import Session

        if not (stored := self._journal.fact("session")):
            return
        service, journal = self._service, self._journal
        session = self._session or service.retried(
            "find a session", lambda: Session.from_id(stored["id"], service.backend.service)
        )
        if close := close or self._session is None:
            service.retried("close a session", session.close)
        elapsed = service.retried("read a session's usage", session.usage) or 0.0
        journal.charge(stored["id"], 0.0)
        journal.charge(stored["id"], max(elapsed - (journal.spent() - stored["spent_before"]), 0.0))
        if close:
            journal.set_fact("session", None)
            self._session = None
