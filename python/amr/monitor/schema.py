"""The log's tables, and opening it. docs/monitoring.md describes them."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ..errors import AmrError

SUFFIXES = (".db", ".sqlite", ".sqlite3")
APPLICATION_ID, VERSION = int.from_bytes(b"gAMR", "big"), 1
HOUR = 3600
LONG_SECONDS = 60  # a longer signal is found by its end, since it may have begun any time ago
LOCK_SECONDS = 60.0  # for which another writer may hold this one up

_TABLES = f"""
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, settings TEXT NOT NULL, fingerprint TEXT, frequency REAL NOT NULL,
    states_time INTEGER NOT NULL, start REAL, end REAL, seconds REAL NOT NULL DEFAULT 0,
    finished INTEGER NOT NULL DEFAULT 0);
CREATE INDEX sources_by_fingerprint ON sources (fingerprint);
CREATE TABLE watches (
    id INTEGER PRIMARY KEY, source_id INTEGER NOT NULL REFERENCES sources, start REAL NOT NULL, end REAL NOT NULL,
    low REAL NOT NULL, high REAL NOT NULL, unbroken_since REAL NOT NULL);
CREATE INDEX watches_by_start ON watches (start);
CREATE TABLE emitters (
    id INTEGER PRIMARY KEY, merged_into INTEGER REFERENCES emitters, revision INTEGER NOT NULL,
    frequency REAL NOT NULL, bandwidth REAL NOT NULL, low REAL NOT NULL, high REAL NOT NULL, hops INTEGER NOT NULL,
    label TEXT NOT NULL, system TEXT, confidence REAL, symbol_rate REAL, duration REAL, snr_db REAL, period REAL);
CREATE INDEX emitters_by_revision ON emitters (revision);
CREATE TABLE signals (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source_id INTEGER NOT NULL REFERENCES sources,
    emitter_id INTEGER REFERENCES emitters, twin_of INTEGER REFERENCES signals,
    time REAL NOT NULL, watched_for REAL NOT NULL, cut INTEGER NOT NULL, signal_id INTEGER, start REAL,
    duration REAL NOT NULL, frequency REAL NOT NULL, bandwidth REAL NOT NULL, bandwidth_3db REAL, power_db REAL,
    snr_db REAL, symbol_rate REAL, label TEXT NOT NULL, confidence REAL, uncertainty REAL, path TEXT, system TEXT,
    details TEXT, final INTEGER NOT NULL, bursts INTEGER NOT NULL DEFAULT 1, duty REAL NOT NULL DEFAULT 1,
    second_emitter_id INTEGER REFERENCES emitters, second_duration REAL);
CREATE INDEX signals_by_time ON signals (time);
CREATE INDEX long_signals_by_end ON signals (time + duration) WHERE duration > {LONG_SECONDS};
CREATE INDEX signals_by_emitter ON signals (emitter_id);
CREATE INDEX signals_by_second ON signals (second_emitter_id) WHERE second_emitter_id IS NOT NULL;
CREATE INDEX twins ON signals (twin_of) WHERE twin_of IS NOT NULL;
CREATE TABLE hours (start INTEGER PRIMARY KEY, emitters BLOB, channels BLOB, bands BLOB);
CREATE INDEX stale_hours ON hours (start) WHERE bands IS NULL;
"""


def _stale(first: str, last: str) -> str:
    """A statement that drops the summaries of the hours from one time to another."""
    return f"""UPDATE hours SET emitters = NULL, channels = NULL, bands = NULL
        WHERE start > {first} - {HOUR} AND start <= {last} AND bands IS NOT NULL;"""


_OLD_END, _NEW_END = "old.time + old.duration", "new.time + new.duration"
_TRIGGERS = {
    "signal_added": f"INSERT ON signals BEGIN {_stale('new.time', _NEW_END)}",
    "signal_grown": f"UPDATE ON signals BEGIN {_stale(f'min({_OLD_END}, {_NEW_END})', f'max({_OLD_END}, {_NEW_END})')}",
    "signal_regrouped": f"UPDATE OF emitter_id, twin_of, duty ON signals BEGIN {_stale('new.time', _NEW_END)}",
    "signal_deleted": f"""DELETE ON signals BEGIN {_stale("old.time", _OLD_END)}
        UPDATE signals SET twin_of = nullif((SELECT min(id) FROM signals WHERE twin_of = old.id), id)
        WHERE twin_of = old.id;""",
    "watch_added": f"""INSERT ON watches BEGIN {_stale("new.start", "new.start")}
        INSERT OR IGNORE INTO hours (start) VALUES (CAST(new.start / {HOUR} AS INTEGER) * {HOUR});""",
    "watch_grown": f"UPDATE ON watches BEGIN {_stale('new.start', 'new.start')}",
    "watch_deleted": f"DELETE ON watches BEGIN {_stale('old.start', 'old.start')}",
}


def is_log(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


@contextmanager
def reporting_errors(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        # SQLite says "disk I/O error" of a quota, and of a disk that is too full for its index of the journal.
        hint = "; is the disk full?" if "I/O" in str(error) else ""
        raise AmrError(f"cannot {verb} the log {path}: {error}{hint}") from error


@contextmanager
def transaction(database: sqlite3.Connection, kind: str = "IMMEDIATE") -> Iterator[None]:
    database.execute(f"BEGIN {kind}")
    with database:
        yield


def _is_empty(database: sqlite3.Connection, path: Path) -> bool:
    """Refuses what is neither that nor a log of a known version."""
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise AmrError(f"{path} is another program's database, not a gr-amr log")
    if version > VERSION:
        raise AmrError(f"{path} is a log of version {version}, and this gr-amr knows {VERSION}; upgrade gr-amr")
    return not tables


def _use_write_ahead_log(database: sqlite3.Connection) -> None:
    """SQLite does not wait for a lock here, and two receivers may be started together."""
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def open_for_writing(path: Path) -> sqlite3.Connection:
    with reporting_errors(path, "write to"), ExitStack() as stack:
        database = stack.enter_context(closing(sqlite3.connect(path.absolute(), LOCK_SECONDS, isolation_level=None)))
        _is_empty(database, path)
        _use_write_ahead_log(database)
        database.execute(
            "PRAGMA synchronous = NORMAL"
        )  # a commit then outlives the process, without waiting for the disk
        database.execute(f"PRAGMA journal_size_limit = {1 << 24}")
        with transaction(database):
            if _is_empty(database, path):
                triggers = [f"CREATE TRIGGER {name} AFTER {body} END" for name, body in _TRIGGERS.items()]
                for statement in [*_TABLES.split(";"), *triggers]:
                    database.execute(statement)
                database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {VERSION}")
        stack.pop_all()
    return database


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """The log as it is at one moment, whatever is written meanwhile."""
    if not path.is_file():
        raise AmrError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    # A reader needs files beside the log. Where it cannot make them and no writer has, nothing is changing the log.
    is_sealed = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    address = f"{path.absolute().as_uri()}?{'immutable=1' if is_sealed else 'mode=rw'}"
    with (
        reporting_errors(path, "read"),
        closing(sqlite3.connect(address, LOCK_SECONDS, isolation_level=None, uri=True)) as database,
    ):
        database.execute("PRAGMA query_only = ON")
        with transaction(database, "DEFERRED"):
            if _is_empty(database, path):
                raise AmrError(f"{path} is empty; `scan` and `live` write a log with -o {path.name}")
            yield database
