"""Summaries of the log by the hour, so that a report need not read every signal."""

import math
import sqlite3
from bisect import bisect_left, insort
from typing import NamedTuple

import numpy as np

from .emitter import REACH_PPM
from .schema import HOUR, LONG_SECONDS

# `count` is of the signals that began in the hour and `carried` of those that were on the air already.
EMITTER = np.dtype([(name, "<f8") for name in ("id", "frequency", "count", "carried", "busy", "first", "last")])
CHANNEL = np.dtype([(name, "<f8") for name in ("frequency", "bandwidth", "busy")])
BAND = np.dtype([(name, "<f8") for name in ("low", "high", "watched", "first", "last")])
NO_EMITTER = -1
CELLS_PER_BANDWIDTH = 8

SIGNALS_BETWEEN = f"""
    SELECT {{columns}} FROM signals
    WHERE time >= :start - {LONG_SECONDS} AND time < :end AND duration <= {LONG_SECONDS} AND time + duration > :start
    UNION ALL SELECT {{columns}} FROM signals INDEXED BY long_signals_by_end
    WHERE duration > {LONG_SECONDS} AND time + duration > :start AND time < :end"""
WATCHES_BETWEEN = f"""
    SELECT max(start, :start), min(end, :end), low, high FROM watches
    WHERE start > :start - {HOUR} AND start < :end AND end > :start"""


class Summary(NamedTuple):
    emitters: np.ndarray  # a row for each channel that each used
    channels: np.ndarray
    bands: np.ndarray  # that do not overlap

    @classmethod
    def stored(cls, *blobs: bytes) -> "Summary":
        return cls(*(np.frombuffer(blob, dtype) for blob, dtype in zip(blobs, (EMITTER, CHANNEL, BAND), strict=True)))


def newly_covered(groups: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each interval: the seconds that no earlier one of its group covers, and whether it begins clear of them."""
    order = np.lexsort((starts, groups))
    shifts = np.unique(groups[order], return_inverse=True)[1] * (ends.max(initial=0) - starts.min(initial=0) + 1)
    first, last = starts[order] + shifts, ends[order] + shifts
    reached = np.maximum.accumulate(np.concatenate([[-np.inf], last]))[:-1]
    seconds, is_clear = np.empty(len(order)), np.empty(len(order), bool)
    seconds[order], is_clear[order] = (last - np.maximum(first, reached)).clip(0), first >= reached - 1e-5
    return seconds, is_clear


def mean_by(groups: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values * (weights + 1e-9)) / np.bincount(groups, weights + 1e-9)


def extremes_by(groups: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every group from 0 up must have a value."""
    order = np.argsort(groups, kind="stable")
    firsts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    return np.minimum.reduceat(lows[order], firsts), np.maximum.reduceat(highs[order], firsts)


def channel_numbers(frequencies: np.ndarray, bandwidths: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From 0 up. Two signals are on one channel if each one's band holds the other's middle; the busier places it."""
    reaches = np.maximum(bandwidths / 2, np.abs(frequencies) * REACH_PPM * 1e-6).clip(1e-3)
    octaves = np.log2(reaches).round().astype(np.int64)
    cells = (frequencies / 2.0**octaves * CELLS_PER_BANDWIDTH / 2).round().astype(np.int64) * 128 + octaves % 128
    cell_of = np.unique(cells, return_inverse=True)[1]
    places = np.stack([mean_by(cell_of, values, weights) for values in (frequencies, reaches)], axis=1).tolist()
    channels: list[tuple[float, float, int]] = []
    numbers = np.zeros(len(places), np.int64)
    for cell in np.argsort(-np.bincount(cell_of, weights)).tolist():
        frequency, reach = places[cell]
        near = channels[
            bisect_left(channels, (frequency - reach,)) : bisect_left(channels, (frequency + reach, math.inf))
        ]
        holding = [(abs(middle - frequency), number) for middle, own, number in near if abs(middle - frequency) <= own]
        numbers[cell] = min(holding)[1] if holding else len(channels)
        if not holding:
            insort(channels, (frequency, reach, len(channels)))
    return numbers[cell_of]


def cells_of(edges: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a band's index and of each cell between `edges` that it covers."""
    firsts, ends = np.searchsorted(edges, lows), np.searchsorted(edges, highs)
    bands = np.repeat(np.arange(len(lows)), ends - firsts)
    return bands, firsts[bands] + np.arange(len(bands)) - np.searchsorted(bands, bands)


def _table(dtype: np.dtype, *columns: np.ndarray) -> np.ndarray:
    return np.stack(columns, axis=1).astype("<f8").view(dtype).ravel()


def _bands(database: sqlite3.Connection, start: float, end: float) -> np.ndarray:
    if not (rows := database.execute(WATCHES_BETWEEN, {"start": start, "end": end}).fetchall()):
        return np.zeros(0, BAND)
    starts, ends, lows, highs = np.array(rows, float).T
    edges = np.unique([lows, highs])
    watches, cells = cells_of(edges, lows, highs)
    used, groups = np.unique(cells, return_inverse=True)
    seconds = np.bincount(groups, newly_covered(groups, starts[watches] - start, ends[watches] - start)[0])
    return _table(BAND, edges[used], edges[used + 1], seconds, *extremes_by(groups, starts[watches], ends[watches]))


def _transmissions(database: sqlite3.Connection, start: float, end: float) -> np.ndarray:
    """Rows of emitter, time, seconds on the air, frequency, bandwidth and bursts."""
    # Two clocks may disagree by more than a burst lasts, so a short twin is left out. A long one may outlast the other.
    columns = f"""twin_of IS NULL OR duration > 1, coalesce(emitter_id, {NO_EMITTER}), time, duration, frequency,
        bandwidth, bursts, duty, coalesce(second_emitter_id, {NO_EMITTER}), coalesce(second_duration, 0)"""
    rows = database.execute(SIGNALS_BETWEEN.format(columns=columns), {"start": start, "end": end}).fetchall()
    table = np.array(rows, float).reshape(-1, 10)
    ids, times, durations, frequencies, bandwidths, bursts, duties, others, lengths = table[table[:, 0] > 0, 1:].T
    first = np.stack([ids, times, durations * duties, frequencies, bandwidths, bursts], axis=1)
    second = np.stack([others, times + durations - lengths, lengths, frequencies, bandwidths, bursts], axis=1)
    both = np.concatenate([first, second[others != NO_EMITTER]])
    return both[(both[:, 1] < end) & (both[:, 1] + both[:, 2] > start)]


def summarise(database: sqlite3.Connection, start: float, end: float) -> Summary:
    """What two receivers both heard or watched counts once."""
    signals = _transmissions(database, start, end)
    if not len(signals):
        return Summary(np.zeros(0, EMITTER), np.zeros(0, CHANNEL), _bands(database, start, end))
    ids, times, durations, frequencies, bandwidths, bursts = signals.T
    firsts, lasts = (times - start).clip(0), (times + durations - start).clip(0, end - start)
    channels = channel_numbers(frequencies, bandwidths, lasts - firsts)
    middles, widths = (mean_by(channels, values, lasts - firsts) for values in (frequencies, bandwidths))
    busy = np.bincount(channels, newly_covered(channels, firsts, lasts)[0])
    _, leaders, uses = np.unique(ids * len(busy) + channels, return_index=True, return_inverse=True)
    seconds, is_clear = newly_covered(uses, firsts, lasts)
    counts = is_clear * bursts
    sums = (np.bincount(uses, values) for values in (counts * (times >= start), counts * (times < start), seconds))
    place, seen = mean_by(uses, frequencies, lasts - firsts), extremes_by(uses, times, start + lasts)
    emitters = _table(EMITTER, ids[leaders], place, *sums, *seen)
    return Summary(emitters, _table(CHANNEL, middles, widths, busy), _bands(database, start, end))


def store(database: sqlite3.Connection, hour: int) -> None:
    blobs = [table.tobytes() for table in summarise(database, hour, hour + HOUR)]
    database.execute("UPDATE hours SET emitters = ?, channels = ?, bands = ? WHERE start = ?", (*blobs, hour))


def summaries(database: sqlite3.Connection, since: float) -> list[tuple[float, Summary]]:
    """Of every hour in which anything was watched, each after its start. The hour that holds `since` is cut there."""
    found = []
    for hour, *blobs in database.execute(
        "SELECT start, emitters, channels, bands FROM hours ORDER BY start"
    ).fetchall():
        if hour < since < hour + HOUR:
            found += [(hour, summarise(database, hour, since)), (since, summarise(database, since, hour + HOUR))]
        else:
            found.append((hour, summarise(database, hour, hour + HOUR) if None in blobs else Summary.stored(*blobs)))
    return [(start, summary) for start, summary in found if len(summary.bands)]
