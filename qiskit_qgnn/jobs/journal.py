"""A run's journal: what was asked, each job with its bill, and each circuit's window and raw shots.

A circuit is found by a key that depends on its gates and angles alone. So a search that asks in another
order, or under other settings, still reuses what was paid for.
"""

from __future__ import annotations

import json
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from qiskit_qgnn.jobs import schema
from qiskit_qgnn.jobs.primitive_results import origin_of
from qiskit_qgnn.jobs.readings import Origin, Reading
from qiskit_qgnn.jobs.storage import copy_of_database, open_database, reporting_damage

# A planned job has a tag, and may or may not have reached the service. An empty one ended without results.
State = Literal["planned", "submitted", "empty", "done", "failed"]
_JOB_COLUMNS = "tag, digest, state, job_id, pubs, sent_at, finished_at"


class Entry(NamedTuple):
    """A circuit's key, and its window if it has one."""

    key: str
    window: dict[str, Any] | None = None


@dataclass
class Job:
    """`pubs` says of each part of its pubs where it ran, and with what readout errors."""

    tag: str
    digest: str
    state: State
    job_id: str | None
    pubs: list[dict[str, Any]]
    sent_at: float
    finished_at: float | None = None


class Journal:
    """Every write is on disk when it returns. One process holds the file, until it closes it or dies."""

    def __init__(self, folder: Path | None, database: sqlite3.Connection | None = None) -> None:
        """Open or create the journal in `folder`, or keep one in memory."""
        self.folder = folder
        self._database = database or open_database(folder)
        self.seconds_waited = 0.0

    @classmethod
    def copy_of(cls, folder: Path) -> Journal:
        return cls(folder, copy_of_database(folder))

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Time in this block is the device's or the user's, and no classical work."""
        started = time.monotonic()
        try:
            yield
        finally:
            self.seconds_waited += time.monotonic() - started

    def read(self, query: str, *values: Any) -> list[Any]:
        with reporting_damage(self.folder):
            return self._database.execute(query, values).fetchall()

    def write(self, *changes: tuple[str, Iterable[Sequence[Any]]]) -> None:
        """Run each statement on each of its rows, all in one transaction."""
        with reporting_damage(self.folder), self._database:
            for statement, rows in changes:
                self._database.executemany(statement, rows)

    def fact(self, name: str) -> Any:
        rows = self.read("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set_fact(self, name: str, value: Any) -> None:
        if json.dumps(self.fact(name)) != (text := json.dumps(value)):
            self.write(("INSERT OR REPLACE INTO facts VALUES (?, ?)", [(name, text)]))

    def remember(self, name: str, decide: Callable[[], Any]) -> Any:
        """The fact as first decided, so that a resumed run keeps its seed and width on a recalibrated device."""
        if self.fact(name) is None:
            self.set_fact(name, decide())
        return self.fact(name)

    def forget_unsent_run(self) -> None:
        """Drop the facts of a run that never got as far as a job, so that a slip does not claim the folder."""
        if not self.read("SELECT 1 FROM jobs LIMIT 1"):
            self.write(("DELETE FROM facts", [()]))

    def jobs(self, condition: str = "TRUE") -> list[Job]:
        """In the order that they were planned."""
        rows = self.read(f"SELECT {_JOB_COLUMNS} FROM jobs WHERE {condition} ORDER BY rowid")
        return [Job(*row[:4], json.loads(row[4]), *row[5:]) for row in rows]  # type: ignore[call-arg]

    def plan(self, digest: str, pubs: list[dict[str, Any]], entries: Sequence[Sequence[Entry]]) -> Job:
        """Record a job before it is sent, under a new tag or that of an attempt which never arrived."""
        earlier = self.read("SELECT tag FROM jobs WHERE digest = ? AND state = 'planned'", digest)
        tag = earlier[0][0] if earlier else f"qgnn-{uuid.uuid4().hex[:24]}"
        job = Job(tag, digest, "planned", None, pubs, time.time())
        row = tag, digest, job.state, json.dumps(pubs), job.sent_at
        insert = "INSERT OR REPLACE INTO jobs (tag, digest, state, pubs, sent_at) VALUES (?, ?, ?, ?, ?)"
        self.write((insert, [row]), _naming(tag, entries))
        return job

    def link(self, job: Job, entries: Sequence[Sequence[Entry]]) -> None:
        """Give their keys to the circuits of a job from format version 1, which is unlinked until then."""
        self.write(("UPDATE jobs SET is_unlinked = 0 WHERE tag = ?", [(job.tag,)]), _naming(job.tag, entries))

    def update(self, job: Job, state: State, job_id: str | None) -> None:
        job.state, job.job_id = state, job_id
        row = state, job_id, json.dumps(job.pubs), job.tag
        self.write(("UPDATE jobs SET state = ?, job_id = ?, pubs = ? WHERE tag = ?", [row]))

    def store(self, job: Job, readings: Sequence[Sequence[Reading]]) -> None:
        """Keep readings[pub][row], and count the job as done."""
        rows = (
            (job.tag, pub, row, each.kind, each.shots, schema.encoded(each.kind, each.data))
            for pub, of_pub in enumerate(readings)
            for row, each in enumerate(of_pub)
        )
        finish = "UPDATE jobs SET state = 'done', finished_at = ? WHERE tag = ?"
        self.write((schema.STORE_CIRCUIT, rows), (finish, [(time.time(), job.tag)]))
        job.state = "done"

    def circuits(self, keys: Iterable[str] | None = None) -> Iterator[Reading]:
        """The finished circuits with these keys, or all of them."""
        query = "SELECT tag, pub, key, kind, shots, data FROM circuits WHERE data IS NOT NULL"
        if keys is None:
            rows = self.read(f"{query} ORDER BY rowid")
        else:
            rows = self.read(f"{query} AND key IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))
        places: dict[str, list[tuple[Any, Origin]]] = {}
        for tag, pub, key, kind, shots, data in rows:
            if tag not in places:
                ((job_id, pubs),) = self.read("SELECT job_id, pubs FROM jobs WHERE tag = ?", tag)
                places[tag] = [
                    (np.array(each["readout_errors"]), origin_of(each, job_id or tag))
                    for each in json.loads(pubs)
                ]
            errors, origin = places[tag][pub]
            yield Reading(
                kind, schema.decoded(kind, data, len(errors)), errors, shots, origin._replace(key=key)
            )


def _naming(tag: str, entries: Sequence[Sequence[Entry]]) -> tuple[str, list[Any]]:
    rows = [
        (tag, pub, row, entry.key, entry.window and json.dumps(entry.window))
        for pub, of_pub in enumerate(entries)
        for row, entry in enumerate(of_pub)
    ]
    insert = "INSERT INTO circuits (tag, pub, row, key, window) VALUES (?, ?, ?, ?, ?)"
    return f"{insert} ON CONFLICT DO UPDATE SET key = excluded.key, window = excluded.window", rows
