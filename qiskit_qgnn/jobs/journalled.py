"""Run levels through a journal: only circuits that it does not hold are sent, and only within the budget."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from qiskit_qgnn.circuits.templates import Pub
from qiskit_qgnn.jobs.journal import Entry, Journal
from qiskit_qgnn.jobs.readings import Output, Reading
from qiskit_qgnn.jobs.sender import Level, Order, Sender
from qiskit_qgnn.jobs.sizes import Piece, split_jobs, version_1_share
from qiskit_qgnn.support.errors import BudgetSpentError
from qiskit_qgnn.support.stored import digest_of


def _rounded(values: np.ndarray) -> bytes:
    return np.round(values * 1e7).astype("<i8").tobytes()


def _job_digest(pieces: Sequence[Piece], output: Output) -> str:
    values = [hashlib.sha256(_rounded(piece.pub.values)).hexdigest() for piece in pieces]
    return digest_of([output, [piece.pub.skeleton for piece in pieces], values])


def _entries(level: Level) -> list[list[Entry]]:
    """Keys are of the circuits before transpiling, which a recalibrated device would place differently."""
    entries = []
    repeats = Counter[str]()
    for at, pub in enumerate(level.pubs):
        gates = digest_of([level.output, pub.skeleton]).encode()
        of_pub = []
        windows = level.windows[at] if level.windows else [None] * len(pub.values)
        for values, window in zip(pub.values, windows, strict=True):
            key = hashlib.sha256(gates + _rounded(values)).hexdigest()[:32]
            repeats[key] += 1  # a level that asks for a circuit twice wants two samples of it
            content = None if window is None else {"rows": list(window), "features": window.features.tolist()}
            of_pub.append(Entry(f"{key}-{repeats[key]}", content))
        entries.append(of_pub)
    return entries


class JournalledRunner:
    """The sender is opened only when a circuit is missing, so a finished run replays without a connection.

    While shots of format version 1 stay unmatched, nothing new is sent unless `may_strand` allows it.
    """

    def __init__(
        self, journal: Journal, open_sender: Callable[[], Sender], shots: int, may_strand: bool
    ) -> None:
        self._journal = journal
        self._open_sender = open_sender
        self._shots = shots
        self._may_strand = may_strand

    @cached_property
    def _sender(self) -> Sender:
        return self._open_sender()

    def close(self) -> None:
        if "_sender" in vars(self):
            self._sender.close()

    def run(self, level: Level) -> list[list[Reading]]:
        entries = _entries(level)
        keys = [entry.key for of_pub in entries for entry in of_pub]
        self._link_old_jobs(level, entries)
        known = self._look_up(keys)
        if len(known) < len(keys) and (
            unfinished := self._journal.jobs("state IN ('planned', 'submitted', 'empty')")
        ):
            self._sender.finish(unfinished)
            known = self._look_up(keys)
        if len(known) < len(keys):
            self._check_nothing_is_stranded()
            self._sender.send(self._orders(level, entries, known), level)
            known = self._look_up(keys)
        return [[known[entry.key] for entry in of_pub] for of_pub in entries]

    def _look_up(self, keys: list[str]) -> dict[str | None, Reading]:
        return {reading.origin.key: reading for reading in self._journal.circuits(keys)}

    def _orders(
        self, level: Level, entries: list[list[Entry]], known: dict[str | None, Reading]
    ) -> list[Order]:
        pubs = []
        missing = []
        for pub, of_pub in zip(level.pubs, entries, strict=True):
            if rows := [row for row, entry in enumerate(of_pub) if entry.key not in known]:
                pubs.append(Pub(pub.skeleton, pub.values[rows]))
                missing.append([of_pub[row] for row in rows])
        pubs, sources = self._sender.pack(pubs)
        return [
            Order(
                [piece.pub for piece in pieces],
                [
                    [missing[at][row] for at, row in part[piece.rows]]
                    for piece in pieces
                    for part in sources[piece.position]
                ],
                _job_digest(pieces, level.output),
            )
            for pieces in split_jobs(pubs, self._sender.tariff.share_of_job)
        ]

    def _link_old_jobs(self, level: Level, entries: list[list[Entry]]) -> None:
        if not (unlinked := self._journal.jobs("is_unlinked")):
            return
        for pieces in split_jobs(level.pubs, lambda pub: version_1_share(pub, self._shots)):
            digest = _job_digest(pieces, level.output)
            for job in (job for job in unlinked if job.digest == digest):
                self._journal.link(job, [entries[piece.position][piece.rows] for piece in pieces])

    def _check_nothing_is_stranded(self) -> None:
        if not self._may_strand and (stranded := self._journal.jobs("is_unlinked AND state = 'done'")):
            raise BudgetSpentError(
                f"the shots of {len(stranded):,} of this run's jobs are from journal version 1, and match no window "
                "of this search; qgnn report shows them, and a higher max_qpu_seconds pays for new ones"
            )
