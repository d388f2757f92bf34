"""The run folder's SQLite file: what was asked, each job's tag, what it cost, and its raw counts."""

import io
import json
import sqlite3
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from qiskit_qgnn.execution.readings import Reading
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import check_version

FILE_NAME = "journal.sqlite"
FORMAT_VERSION = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE jobs (
    tag TEXT PRIMARY KEY, call INTEGER NOT NULL, part INTEGER NOT NULL, digest TEXT NOT NULL, state TEXT NOT NULL,
    job_id TEXT, readout_errors TEXT NOT NULL, sent_at REAL NOT NULL, readings BLOB
);
CREATE INDEX jobs_by_call ON jobs (call, part);
CREATE TABLE charges (name TEXT PRIMARY KEY, seconds REAL NOT NULL, cap REAL, job_id TEXT);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

# A planned job has a tag, and may or may not have reached the service.
State = Literal["planned", "submitted", "done", "failed"]


@dataclass
class Job:
    tag: str
    state: State
    job_id: str | None
    readout_errors: list[list[list[float]]]


class Journal:
    """Every write is on disk when it returns. One process holds the file, until it closes it or dies."""

    def __init__(self, folder: Path | None) -> None:
        """Open or create the journal in `folder`, or keep one in memory."""
        self.folder = folder
        try:
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(folder / FILE_NAME if folder else ":memory:", timeout=0)
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"{folder}: cannot keep a journal there ({error}); choose another run folder"
            ) from None
        try:
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version == 0:
                self._db.executescript(_SCHEMA)
        except sqlite3.Error as error:
            self.close()
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise InputError(
                    f"{folder} is in use by another process; wait for it, or stop it first"
                ) from None
            raise InputError(f"{folder}: cannot read {FILE_NAME}: {error}") from None
        if version > FORMAT_VERSION:
            self.close()
        check_version(folder, version, FORMAT_VERSION)

    def close(self) -> None:
        self._db.close()

    def _write(self, statement: str, *values: Any) -> None:
        with self._db:
            self._db.execute(statement, values)

    def fact(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_fact(self, name: str, value: Any) -> None:
        self._write("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def remember(self, name: str, decide: Callable[[], Any]) -> Any:
        """The fact as first decided, so that a resumed run keeps its seed and width on a recalibrated device."""
        if self.fact(name) is None:
            self.set_fact(name, decide())
        return self.fact(name)

    def forget_unsent_run(self) -> None:
        """Drop the facts of a run that never got as far as a job, so that a slip does not claim the folder."""
        if not self._db.execute("SELECT 1 FROM jobs LIMIT 1").fetchone():
            self._write("DELETE FROM facts")

    def latest(self, call: int, part: int, digest: str) -> Job | None:
        """The last attempt at this job, if any."""
        row = self._db.execute(
            "SELECT tag, state, job_id, readout_errors, digest FROM jobs "
            "WHERE call = ? AND part = ? ORDER BY rowid DESC",
            (call, part),
        ).fetchone()
        if row and row[4] != digest:
            raise InputError(
                f"{self.folder} holds other circuits at step {call}, so carrying on would pay twice; use a new folder"
            )
        return Job(row[0], row[1], row[2], json.loads(row[3])) if row else None

    def plan(
        self, call: int, part: int, digest: str, readout_errors: list[Any], tag: str | None = None
    ) -> Job:
        """Record a job before it is sent, under a new tag or that of an attempt which never arrived."""
        job = Job(tag or f"qgnn-{uuid.uuid4().hex[:24]}", "planned", None, readout_errors)
        row = job.tag, call, part, digest, job.state, None, json.dumps(readout_errors), time.time(), None
        self._write("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
        return job

    def update(self, job: Job, state: State, job_id: str | None) -> None:
        job.state, job.job_id = state, job_id
        self._write("UPDATE jobs SET state = ?, job_id = ? WHERE tag = ?", state, job_id, job.tag)

    def store(self, job: Job, readings: Sequence[Reading]) -> None:
        packed = io.BytesIO()
        arrays: dict[str, Any] = {f"{at}-{reading.kind}": reading.data for at, reading in enumerate(readings)}
        np.savez_compressed(packed, **arrays)
        job.state = "done"
        self._write("UPDATE jobs SET state = 'done', readings = ? WHERE tag = ?", packed.getvalue(), job.tag)

    def readings(self, job: Job) -> list[Reading]:
        (packed,) = self._db.execute("SELECT readings FROM jobs WHERE tag = ?", (job.tag,)).fetchone()
        arrays = np.load(io.BytesIO(packed))
        stored = zip(arrays.items(), job.readout_errors, strict=True)
        return [Reading(name.partition("-")[2], data, np.array(errors)) for (name, data), errors in stored]

    def reserve(self, name: str, estimate: float, cap: float) -> None:
        """Hold QPU time for a job whose bill is not in."""
        self._write("INSERT OR REPLACE INTO charges VALUES (?, ?, ?, NULL)", name, estimate, cap)

    def reserve_duplicate(self, job: Job, job_id: str) -> None:
        self._write(
            "INSERT OR IGNORE INTO charges SELECT ?1, seconds, coalesce(cap, seconds), ?1 FROM charges WHERE name = ?2",
            job_id,
            job.tag,
        )

    def charge(self, name: str, seconds: float) -> None:
        """Set the final cost of a job, a duplicate or a session's idle time."""
        self._write("INSERT OR REPLACE INTO charges VALUES (?, ?, NULL, NULL)", name, seconds)

    def drop_charge(self, name: str) -> None:
        self._write("DELETE FROM charges WHERE name = ?", name)

    def unbilled(self) -> list[tuple[str, str]]:
        """The name and the id of each job that has ended without a bill so far."""
        return self._db.execute(
            "SELECT name, coalesce(charges.job_id, jobs.job_id) FROM charges LEFT JOIN jobs ON name = tag "
            "WHERE cap IS NOT NULL AND (state IN ('done', 'failed') OR charges.job_id IS NOT NULL)"
        ).fetchall()

    def committed(self) -> float:
        """The most that may have been spent: a job counts at its cap until its bill is in."""
        return float(self._db.execute("SELECT total(coalesce(cap, seconds)) FROM charges").fetchone()[0])

    def spent(self) -> float:
        """The bills, and the estimates of jobs that have none yet."""
        return float(self._db.execute("SELECT total(seconds) FROM charges").fetchone()[0])

    def jobs_done(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM jobs WHERE state = 'done'").fetchone()[0])

    def sent_times(self, count: int) -> list[float]:
        """When the last few jobs were sent, the latest first."""
        return [
            at for (at,) in self._db.execute("SELECT sent_at FROM jobs ORDER BY rowid DESC LIMIT ?", (count,))
        ]
