"""Appending to the log. Any number of processes on one machine may do so at once."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from ..io.text import Report
from . import hours
from .emitter import MEMORY, frequency_reach
from .emitters import Emitters
from .schema import HOUR, open_for_writing, reporting_errors, transaction
from .signal import SETTLED_SECONDS, Signal

TWIN_SECONDS = 0.5  # by which two receivers' clocks may differ
SEAM_SECONDS = 1.5  # between recordings that follow each other; a name gives its time only to the second
MEASURED = ["start", "duration", "frequency", "bandwidth", "bandwidth_3db", "power_db", "snr_db", "symbol_rate"]
MEASURED += ["label", "confidence", "uncertainty", "path", "system", "final", "signal_id"]
_RENEWED = ["time", "cut", "details", *MEASURED]
_ADD = f"INSERT INTO signals (source_id, watched_for, {', '.join(_RENEWED)}) VALUES (?, ?{', ?' * len(_RENEWED)})"
_RENEW = f"UPDATE signals SET {', '.join(f'{column} = ?' for column in _RENEWED)} WHERE id = ?"
_IS_SETTLED = f"(final OR duration >= {SETTLED_SECONDS})"
_GROUPED = ["emitter_id", "second_emitter_id", "twin_of", "bursts", "duty", "second_duration"]
_ASSIGN = f"UPDATE signals SET {', '.join(f'{column} = ?' for column in _GROUPED)} WHERE id = ?"
_CHANGED = "SELECT revision, id, frequency, hops, merged_into FROM emitters WHERE revision > ? ORDER BY revision"
# The same samples are another recording if they have another name and frequency, or are said to be of another time.
_SAME_RECORDING = """FROM sources WHERE fingerprint = :fingerprint AND (name = :name OR frequency = :frequency)
    AND (:stated_time IS NULL OR NOT states_time OR abs(start - :stated_time) < 0.001)"""
_TWIN = f"""
    SELECT heard.id, emitter_id
    FROM signals AS heard INDEXED BY signals_by_time CROSS JOIN sources AS other CROSS JOIN sources AS own
    WHERE time BETWEEN :time - {TWIN_SECONDS} AND :time + {TWIN_SECONDS} AND source_id != :source
        AND twin_of IS NULL AND {_IS_SETTLED}
        AND abs(heard.frequency - :frequency) < :reach AND bandwidth BETWEEN :bandwidth / 4 AND :bandwidth * 4
        AND other.id = source_id AND :time + 0.001 BETWEEN other.start AND other.end
        AND own.id = :source AND time + 0.001 BETWEEN own.start AND own.end
        AND NOT EXISTS (SELECT 1 FROM signals WHERE twin_of = heard.id AND source_id = :source)
    ORDER BY abs(time - :time), abs(heard.frequency - :frequency) LIMIT 1"""


class Origin(NamedTuple):
    """A recording, or one run of a radio or a stream."""

    name: str
    settings: str
    frequency: float
    fingerprint: str | None = None  # of a recording's samples
    stated_time: float | None = None  # the start that a recording itself gives
    seconds: float = 0.0  # of a recording


class Watch(NamedTuple):
    start: float  # UTC in seconds since 1970
    end: float
    low: float  # Hz
    high: float
    unbroken_since: float


def _storable(value: Any) -> Any:
    """A file's name or a stranger's label need not be valid Unicode."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


class Log:
    """Call its methods within `writing`, and `begin` first."""

    def __init__(self, path: Path) -> None:
        self.path, self._database = path, open_for_writing(path)
        self.emitters, self._revision = Emitters(self._latest_signals), 0
        self._source, self._origin = 0, dict[str, Any]()
        self._watch: tuple[int, Watch] | None = None  # the row that is growing

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of it is kept or none. `emitters` is brought up to date before, and saved after."""
        with reporting_errors(self.path, "write to"), transaction(self._database):
            for revision, *emitter in self._database.execute(_CHANGED, (self._revision,)).fetchall():
                self.emitters.learn_of(*emitter)
                self._revision = revision
            yield
            self._save_emitters()

    def _latest_signals(self, emitter_id: int) -> list[Signal]:
        columns = ", ".join(each.name for each in fields(Signal) if each.init)
        query = f"SELECT {columns} FROM signals WHERE emitter_id = ? AND {_IS_SETTLED} ORDER BY id DESC LIMIT {MEMORY}"
        return [Signal(*row) for row in self._database.execute(query, (emitter_id,))]

    def _save_emitters(self) -> None:
        changes = self.emitters.take_changes()
        self._revision += bool(changes.emitters)
        for signal in changes.moved:
            self.assign(signal)
        for number, emitter in changes.emitters.items():
            heir = self.emitters.current(number)
            row = {"id": number, "merged_into": None if heir == number else heir, "revision": self._revision}
            row |= {key: _storable(value) for key, value in emitter.description.items()}
            self._database.execute(f"REPLACE INTO emitters ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
            for column in _GROUPED[:2] if heir != number else []:
                self._database.execute(f"UPDATE signals SET {column} = ? WHERE {column} = ?", (heir, number))

    def begin(self, origin: Origin, guessed_start: float) -> float:
        """Returns the start to give a recording that has no time: that of an earlier scan of it, or else the guess."""
        self._origin = {key: _storable(value) for key, value in origin._asdict().items()}
        add = """INSERT INTO sources (name, settings, fingerprint, frequency, states_time)
            VALUES (:name, :settings, :fingerprint, :frequency, :stated_time IS NOT NULL)"""
        self._source, self._watch = self._database.execute(add, self._origin).lastrowid or 0, None
        (start,) = self._database.execute(f"SELECT min(start) {_SAME_RECORDING}", self._origin).fetchone()
        return start or self._free_start(origin, guessed_start)

    def _free_start(self, origin: Origin, start: float) -> float:
        """Files that were copied together have one date, and would pass for receivers that heard the same signals."""
        others = "SELECT start, end FROM sources WHERE NOT states_time AND frequency = ? AND end > ? ORDER BY start"
        for first, last in self._database.execute(others, (origin.frequency, start)).fetchall():
            if first < start + origin.seconds and last > start:
                start = last + 2 * SEAM_SECONDS
        return start

    def end(self) -> None:
        """Of the scans of one recording, the latest stays, unless it was cut short."""
        self._save_emitters()
        earlier = dict(self._database.execute(f"SELECT id, seconds {_SAME_RECORDING} AND finished", self._origin))
        self._database.execute("UPDATE sources SET finished = 1 WHERE id = ?", (self._source,))
        (seconds,) = self._database.execute("SELECT seconds FROM sources WHERE id = ?", (self._source,)).fetchone()
        for number in earlier if seconds >= 0.999 * max(earlier.values(), default=0) else [self._source]:
            times = "SELECT :id, min(start) - 1, max(end) + 1 FROM sources WHERE id = :id"  # which the indexes are on
            span = self._database.execute(times, {"id": number}).fetchone()
            self._database.execute("DELETE FROM signals WHERE source_id = ? AND time BETWEEN ? AND ?", span)
            self._database.execute("DELETE FROM watches WHERE source_id = ? AND start BETWEEN ? AND ?", span)
            self._database.execute("DELETE FROM sources WHERE id = ?", (number,))
            self.emitters.unload()

    def unbroken_since(self, watch: Watch) -> float:
        """Of a source's first watch, which may carry on from an earlier recording's last."""
        query = f"""SELECT min(unbroken_since) FROM watches WHERE abs(end - :start) < {SEAM_SECONDS}
            AND start BETWEEN :start - {HOUR + SEAM_SECONDS} AND :start AND low = :low AND high = :high"""
        return self._database.execute(query, watch._asdict()).fetchone()[0] or watch.start

    def watched(self, watch: Watch) -> None:
        """A row ends where the hour does."""
        grown = """UPDATE sources SET seconds = seconds + :end - :start,
            start = min(coalesce(start, :start), :start), end = max(coalesce(end, :end), :end) WHERE id = :id"""
        self._database.execute(grown, {**watch._asdict(), "id": self._source})
        for hour in range(int(watch.start // HOUR) * HOUR, math.ceil(watch.end), HOUR):
            piece = watch._replace(start=max(watch.start, hour), end=min(watch.end, hour + HOUR))
            if self._watch and self._watch[1][2:] == piece[2:] and self._watch[1].start // HOUR * HOUR == hour:
                self._database.execute("UPDATE watches SET end = ? WHERE id = ?", (piece.end, self._watch[0]))
            else:
                add = f"INSERT INTO watches (source_id, {', '.join(Watch._fields)}) VALUES (?, ?, ?, ?, ?, ?)"
                self._watch = self._database.execute(add, (self._source, *piece)).lastrowid or 0, piece

    def put(self, signal: Signal, result: Report, is_first: bool) -> None:
        """A signal has one row, which its later results renew. The first sets its `id`."""
        values = [
            signal.time,
            signal.cut,
            json.dumps(result["details"] or {}),
            *(_storable(result[key]) for key in MEASURED),
        ]
        if is_first:
            signal.id = self._database.execute(_ADD, (self._source, signal.watched_for, *values)).lastrowid or 0
        else:
            self._database.execute(_RENEW, (*values, signal.id))

    def assign(self, signal: Signal) -> None:
        values = [getattr(signal, column) for column in _GROUPED]
        self._database.execute(_ASSIGN, (*map(self.emitters.current, values[:2]), *values[2:], signal.id))

    def twin(self, signal: Signal) -> tuple[int | None, int | None]:
        """The row and the emitter of the same transmission, if another source that was watching then has it."""
        values = {"source": self._source, "time": signal.time, "frequency": signal.frequency}
        values |= {"bandwidth": signal.bandwidth, "reach": frequency_reach(signal) / 2}
        return self._database.execute(_TWIN, values).fetchone() or (None, None)

    def summarise_an_hour(self, before: float = math.inf) -> bool:
        """One that ended before that time, and has changed since its last summary. Returns whether there was one."""
        query = f"SELECT start FROM hours WHERE bands IS NULL AND start + {HOUR} < ? LIMIT 1"
        if stale := self._database.execute(query, (before,)).fetchone():
            hours.store(self._database, stale[0])
        return bool(stale)

    def close(self) -> None:
        self._database.close()
