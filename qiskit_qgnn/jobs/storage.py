"""Open a journal's SQLite file. A damaged one is refused in one line, and left as it is."""

import json
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from qiskit_qgnn.jobs import schema
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import check_version

FILE_NAME = "journal.sqlite"
_STATES = ("planned", "submitted", "empty", "done", "failed")
_DAMAGE = (sqlite3.Error, ValueError, TypeError, LookupError, EOFError, zlib.error, zipfile.BadZipFile)


@contextmanager
def reporting_damage(folder: Path | None) -> Iterator[None]:
    """For code that reads or writes a journal's content."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        cause = getattr(error, "sqlite_errorname", None) or ""
        if cause.startswith("SQLITE_BUSY"):
            raise InputError(
                f"{folder} is in use by another process; wait for it, or stop it first"
            ) from None
        if cause.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise InputError(
                f"{folder}: cannot write {FILE_NAME} ({error}); free space or allow writing"
            ) from None
        raise InputError(
            f"{folder}: {FILE_NAME} is damaged ({str(error)[:80]}) and was left as it is; "
            "restore a copy, or use a new folder"
        ) from None


def _check_content(database: sqlite3.Connection) -> None:
    """Read everything once, so that damage shows before anything is written or paid for."""
    if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise ValueError(verdict)
    facts = {name: json.loads(value) for name, value in database.execute("SELECT name, value FROM facts")}
    bits = {}
    for tag, state, pubs, sent_at in database.execute("SELECT tag, state, pubs, sent_at FROM jobs"):
        bits[tag] = [
            len([(float(up), float(down)) for up, down in pub["readout_errors"]]) for pub in json.loads(pubs)
        ]
        if state not in _STATES or not isinstance(sent_at, float):
            raise ValueError(f"a job is {state!r} since {sent_at!r}")
    if bits and not isinstance(facts["task"]["where"], dict):
        raise ValueError("it does not say where it ran")
    done = "SELECT tag, pub, kind, shots, data FROM jobs LEFT JOIN circuits USING (tag) WHERE state = 'done'"
    for tag, pub, kind, shots, data in database.execute(done):
        length = bits[tag][pub] if kind == "shares" else shots
        if len(schema.decoded(kind, data, bits[tag][pub])) != length and kind not in ("parities", "exact"):
            raise ValueError("a circuit has lost shots")
    charged = {name: seconds >= 0 for name, seconds in database.execute("SELECT name, seconds FROM charges")}
    sent = database.execute("SELECT tag FROM jobs WHERE state != 'planned'")
    if not all(charged.values()) or any(tag not in charged for (tag,) in sent):
        raise ValueError("a job has lost its bill")
    for vertices, details in database.execute("SELECT vertices, details FROM picks"):
        json.loads(f"[{vertices}, {details}]")


def _bring_up_to_date(database: sqlite3.Connection, folder: Path | None) -> None:
    """In one transaction, which is not committed if the content is damaged."""
    database.execute("BEGIN EXCLUSIVE")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    check_version(folder, version, schema.FORMAT_VERSION)
    if version == 0:
        schema.create(database)
    if version == 1:
        schema.migrate_version_1(database)
    if version in (1, 2):
        schema.migrate_version_2(database)
    _check_content(database)
    database.commit()


def open_database(folder: Path | None) -> sqlite3.Connection:
    """The folder's journal, held against other processes, or a new one in memory."""
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(folder / FILE_NAME if folder else ":memory:", timeout=0)
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"{folder}: cannot keep a journal there ({error}); choose another run folder"
        ) from None
    try:
        with reporting_damage(folder):
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            _bring_up_to_date(database, folder)
    except BaseException:
        database.close()
        raise
    return database


def copy_of_database(folder: Path) -> sqlite3.Connection:
    """A copy in memory. The folder may be read-only, or in use."""
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} holds no {FILE_NAME}; give the folder that the run printed")
    copy = sqlite3.connect(":memory:")
    with tempfile.TemporaryDirectory() as scratch, reporting_damage(folder):
        for path in folder.glob(f"{FILE_NAME}*"):  # with the rollback file of a write that was cut off
            shutil.copyfile(path, Path(scratch, path.name))
        with closing(sqlite3.connect(Path(scratch, FILE_NAME))) as database:
            database.backup(copy)
        _bring_up_to_date(copy, folder)
    return copy


def glance_at_facts(folder: Path) -> dict[str, Any]:
    """The task and the guide of a journal that has jobs, even one in use. Otherwise nothing."""
    address = f"{(folder / FILE_NAME).absolute().as_uri()}?immutable=1"
    if not (folder / FILE_NAME).is_file():
        return {}
    with suppress(*_DAMAGE), closing(sqlite3.connect(address, uri=True)) as database:
        if database.execute("SELECT 1 FROM jobs LIMIT 1").fetchone():
            rows = database.execute("SELECT name, value FROM facts WHERE name IN ('task', 'guide')")
            return {name: json.loads(value) for name, value in rows}
    return {}
