"""What the log says: the emitters, and occupancy in the terms of ITU-R SM.1880."""

import math
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..io.text import Report
from ..units import iso_time
from .hours import (
    BAND,
    CHANNEL,
    EMITTER,
    NO_EMITTER,
    Summary,
    cells_of,
    channel_numbers,
    extremes_by,
    mean_by,
    summaries,
)
from .schema import HOUR

FORMAT_VERSION = 1
SEAM = 0.01  # of a band's width: a narrower gap to the next is a radio's rounding
DESCRIBED = ["frequency", "bandwidth", "low", "high", "hops", "label", "system", "confidence", "symbol_rate"]
DESCRIBED += ["duration", "snr_db", "period"]


@dataclass(frozen=True)
class Occupancy:
    """Of a channel or a band, for each of the report's hours."""

    low: float
    high: float
    busy: np.ndarray  # seconds; for a band, those of its average frequency
    watched: np.ndarray

    @property
    def frequency(self) -> float:
        return (self.low + self.high) / 2

    @property
    def overall(self) -> float:
        return float(self.busy.sum() / self.watched.sum())

    @property
    def hourly(self) -> np.ndarray:
        """NaN for an hour in which it was not watched."""
        return _share(self.busy, self.watched)

    def folded(self, columns: np.ndarray, count: int) -> np.ndarray:
        """As `hourly`, with each hour counted in one of so many columns."""
        return _share(np.bincount(columns, self.busy, count), np.bincount(columns, self.watched, count))


@dataclass(frozen=True)
class Findings:
    since: float | None
    start: float | None  # of the first watch since then; None if there was none
    end: float | None
    hours: np.ndarray  # the start of each in which anything was watched
    bands: list[Occupancy]
    channels: list[Occupancy]
    emitters: list[dict[str, Any]]
    signals: int = 0  # that began in those hours

    def busy_hour(self, occupancy: Occupancy) -> tuple[float, float]:
        """Its start and its occupancy. An hour that was hardly watched does not count."""
        hourly = np.where(
            occupancy.watched >= np.median(occupancy.watched[occupancy.watched > 0]) / 4, occupancy.hourly, -1
        )
        return float(self.hours[hourly.argmax()]), float(hourly.max())

    def as_json(self) -> dict[str, Any]:
        def figures(each: Occupancy) -> dict[str, Any]:
            hour, most = self.busy_hour(each)
            hourly = np.where(each.watched > 0, each.hourly.round(5), None).tolist()  # type: ignore[call-overload]
            overall = {"watched": float(each.watched.sum()), "occupancy": each.overall}
            return {**overall, "busy_hour": iso_time(hour), "busy_hour_occupancy": most, "hourly": hourly}

        times = {"since": self.since, "start": self.start, "end": self.end}
        return {
            "format_version": FORMAT_VERSION,
            **{key: None if time is None else iso_time(time) for key, time in times.items()},
            "emitters": self.emitters,
            "hours": [iso_time(hour) for hour in self.hours.tolist()],
            "bands": [{"low": each.low, "high": each.high, **figures(each)} for each in self.bands],
            "channels": [
                {"frequency": each.frequency, "bandwidth": each.high - each.low, **figures(each)}
                for each in self.channels
            ],
        }


def _share(busy: np.ndarray, watched: np.ndarray) -> np.ndarray:
    return busy / np.where(watched > 0, watched, np.nan)


def _joined(tables: list[np.ndarray], dtype: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """Their rows, and the index of the table that each came from."""
    rows = np.frombuffer(b"".join(table.tobytes() for table in tables), dtype)
    return rows, np.repeat(np.arange(len(tables)), [len(table) for table in tables])


class _Coverage:
    """For how long each frequency was watched in each hour."""

    def __init__(self, hours: list[Summary]) -> None:
        self.rows, hour_of = _joined([summary.bands for summary in hours], BAND)
        self.edges = np.unique([self.rows["low"], self.rows["high"]])
        rows, cells = cells_of(self.edges, self.rows["low"], self.rows["high"])
        self.seconds = np.zeros((len(self.edges) - 1, len(hours)))
        self.seconds[cells, hour_of[rows]] = self.rows["watched"][rows]
        self.used = np.unique(cells)

    def cell_of(self, frequencies: np.ndarray) -> np.ndarray:
        """The nearest that was watched, since a signal's middle may lie just outside."""
        return self.used[np.searchsorted((self.edges[self.used[:-1] + 1] + self.edges[self.used[1:]]) / 2, frequencies)]


def _channels(hours: list[Summary], coverage: _Coverage) -> list[Occupancy]:
    rows, hour_of = _joined([summary.channels for summary in hours], CHANNEL)
    if not len(rows):
        return []
    numbers = channel_numbers(rows["frequency"], rows["bandwidth"], rows["busy"])
    middles, widths = (mean_by(numbers, rows[key], rows["busy"]) for key in ("frequency", "bandwidth"))
    watched = coverage.seconds[coverage.cell_of(middles)]
    busy = np.minimum(
        np.bincount(numbers * len(hours) + hour_of, rows["busy"], watched.size).reshape(watched.shape), watched
    )
    lows, highs = (middles - widths / 2).tolist(), (middles + widths / 2).tolist()
    return [Occupancy(lows[each], highs[each], busy[each], watched[each]) for each in np.argsort(middles)]


def _bands(channels: list[Occupancy], coverage: _Coverage) -> list[Occupancy]:
    lows, highs = coverage.edges[coverage.used], coverage.edges[coverage.used + 1]
    widest = (coverage.rows["high"] - coverage.rows["low"]).max()
    bands = []
    for cells in np.split(
        np.arange(len(lows)), np.flatnonzero(lows[1:] - highs[:-1] > SEAM * np.minimum(widest, highs - lows)[1:]) + 1
    ):
        low, high = float(lows[cells[0]]), float(highs[cells[-1]])
        watched = (highs - lows)[cells] @ coverage.seconds[coverage.used[cells]] / (high - low)
        inside = [each for each in channels if low <= each.frequency <= high]
        busy = sum((each.busy * (min(each.high, high) - max(each.low, low)) for each in inside), 0 * watched)
        bands.append(Occupancy(low, high, np.minimum(busy / (high - low), watched), watched))
    return bands


def _emitters(
    database: sqlite3.Connection, every: list[Summary], first: int, coverage: _Coverage, since: float | None
) -> list[dict[str, Any]]:
    """Those that were heard from the summary `first` on."""
    rows, hour_of = _joined([summary.emitters for summary in every], EMITTER)
    if not len(rows):
        return []
    ids, groups = np.unique(rows["id"].astype(np.int64), return_inverse=True)
    is_counted = hour_of >= first
    counts = np.bincount(groups, is_counted * rows["count"] + (hour_of == first) * rows["carried"])
    watched = coverage.seconds.sum(axis=1)[coverage.cell_of(rows["frequency"])]
    shares = np.bincount(groups, is_counted * rows["busy"] / watched).clip(0, 1)
    figures = zip(
        counts.tolist(),
        shares.tolist(),
        *(each.tolist() for each in extremes_by(groups, rows["first"], rows["last"])),
        strict=True,
    )
    heard = {
        number: each for number, each in zip(ids.tolist(), figures, strict=True) if number != NO_EMITTER and each[1] > 0
    }
    emitters = []
    for number, *values in database.execute(
        f"SELECT id, {', '.join(DESCRIBED)} FROM emitters WHERE merged_into IS NULL"
    ):
        if number in heard:
            count, share, first_seen, last_seen = heard[number]
            emitter = {"emitter_id": number, **dict(zip(DESCRIBED, values, strict=True))}
            emitter |= {"hops": bool(emitter["hops"]), "count": max(round(count), 1), "occupancy": share}
            emitter |= {"first_seen": iso_time(first_seen), "last_seen": iso_time(last_seen)}
            emitters.append({**emitter, "new": since is not None and first_seen >= since})
    return sorted(emitters, key=lambda emitter: (not emitter["new"], emitter["frequency"]))


def findings(
    database: sqlite3.Connection, since: float | None, rule: Callable[[Report], bool] | None = None
) -> Findings:
    """`rule` selects among the emitters, and with them among the channels."""
    starts_and_summaries = summaries(database, -math.inf if since is None else since)
    starts, every = np.array([start for start, _ in starts_and_summaries]), [each for _, each in starts_and_summaries]
    first = 0 if since is None else int(np.searchsorted(starts, since))
    if not every[first:]:
        return Findings(since, None, None, np.zeros(0), [], [], [])
    coverage = _Coverage(every[first:])
    channels, emitters = _channels(every[first:], coverage), _emitters(database, every, first, coverage, since)
    bands = _bands(channels, coverage)
    if rule:
        emitters = list(filter(rule, emitters))
        lows, highs = (np.array([each[key] for each in emitters]) for key in ("low", "high"))
        channels = [each for each in channels if ((lows <= each.high) & (highs >= each.low)).any()]
    signals = int(sum(summary.emitters["count"].sum() for summary in every[first:]))
    start, end = float(coverage.rows["first"].min()), float(coverage.rows["last"].max())
    return Findings(since, start, end, starts[first:] // HOUR * HOUR, bands, channels, emitters, signals)
