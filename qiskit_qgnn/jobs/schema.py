"""The journal's tables, and the migrations from earlier format versions."""

import io
import json
import sqlite3
import zlib
from typing import Any

import numpy as np

from qiskit_qgnn.jobs.readings import packed_states

FORMAT_VERSION = 3

_FACTS = "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)"
_CHARGES = "CREATE TABLE charges (name TEXT PRIMARY KEY, seconds REAL NOT NULL, cap REAL, job_id TEXT)"
_SINCE_VERSION_2 = (
    "ALTER TABLE charges ADD COLUMN resource_units REAL",
    """CREATE TABLE jobs (
        tag TEXT PRIMARY KEY, digest TEXT NOT NULL, state TEXT NOT NULL, job_id TEXT, pubs TEXT NOT NULL,
        sent_at REAL NOT NULL, finished_at REAL, is_unlinked INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE circuits (
        tag TEXT NOT NULL, pub INTEGER NOT NULL, row INTEGER NOT NULL, key TEXT, window TEXT,
        kind TEXT, shots INTEGER, data BLOB, PRIMARY KEY (tag, pub, row)
    )""",
    "CREATE INDEX circuits_by_key ON circuits (key)",
    "CREATE TABLE picks (graph INTEGER, key TEXT, vertices TEXT, details TEXT NOT NULL, UNIQUE (graph, key, vertices))",
)
_SINCE_VERSION_3 = (
    "ALTER TABLE charges ADD COLUMN shots INTEGER NOT NULL DEFAULT 0",
    "PRAGMA user_version = 3",
)

STORE_CIRCUIT = """
INSERT INTO circuits (tag, pub, row, kind, shots, data) VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT DO UPDATE SET kind = excluded.kind, shots = excluded.shots, data = excluded.data
"""
# A circuit that is still on its way has the run's usual shots.
_SHOTS_BY_PART = """
SELECT pub, total(coalesce(shots, (SELECT json_extract(value, '$.where.shots') FROM facts WHERE name = 'task')))
FROM circuits WHERE tag = ? GROUP BY pub
"""


def encoded(kind: str, data: Any) -> bytes:
    return zlib.compress(np.ascontiguousarray(data, np.uint8 if kind == "shots" else "<f8").tobytes(), 1)


def decoded(kind: str, blob: bytes, num_bits: int) -> Any:
    raw = zlib.decompress(blob)
    if kind == "shots":
        return np.frombuffer(raw, np.uint8).reshape(-1, (num_bits + 7) // 8)
    return np.frombuffer(raw, "<f8")


def create(database: sqlite3.Connection) -> None:
    for statement in (_FACTS, _CHARGES, *_SINCE_VERSION_2, *_SINCE_VERSION_3):
        database.execute(statement)


def migrate_version_1(database: sqlite3.Connection) -> None:
    """Version 1 kept one digest for each job, and no key for a circuit. So its jobs start out unlinked."""
    query = "SELECT tag, digest, state, job_id, readout_errors, sent_at, readings FROM jobs ORDER BY rowid"
    old_jobs = database.execute(query).fetchall()
    for statement in ("DROP TABLE jobs", *_SINCE_VERSION_2):
        database.execute(statement)
    for tag, digest, state, job_id, errors, sent_at, readings in old_jobs:
        pubs = [{"readout_errors": each} for each in json.loads(errors)]
        row = tag, digest, state, job_id, json.dumps(pubs), sent_at
        database.execute("INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, NULL, 1)", row)
        if state != "done":
            continue
        for name, rows in np.load(io.BytesIO(readings)).items():
            pub, _, kind = name.partition("-")
            if kind == "shots":
                rows = packed_states(rows, len(pubs[int(pub)]["readout_errors"]))
            shots = rows.shape[1] if kind == "shots" else 0
            circuits = [(tag, int(pub), at, kind, shots, encoded(kind, data)) for at, data in enumerate(rows)]
            database.executemany(STORE_CIRCUIT, circuits)


def migrate_version_2(database: sqlite3.Connection) -> None:
    """Version 2 did not count a job's shots. Windows that ran side by side shared those of the first."""
    for statement in _SINCE_VERSION_3:
        database.execute(statement)
    for tag, pubs in database.execute("SELECT tag, pubs FROM jobs").fetchall():
        parts = json.loads(pubs)
        by_part = database.execute(_SHOTS_BY_PART, [tag])
        shots = sum(count for part, count in by_part if not parts[part].get("first_bit"))
        database.execute("UPDATE charges SET shots = ? WHERE name = ?", [int(shots), tag])
