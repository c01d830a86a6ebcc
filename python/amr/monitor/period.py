"""Whether signals come at regular times, though some were missed and the band was not always watched."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from .signal import Signal

TOLERANCES = np.array([0.002, 0.01, 0.04, 0.15])  # of an interval, in periods
MOST_PERIODS = 12  # in one interval; a longer one says nothing, since the phase may have wandered
GUESSES, DIVISORS = 8, (1, 2, 3)  # intervals that are tried as the period, and as so many periods
LEAST_FIT = 0.7  # the share of the intervals that must be whole periods
STEADY = 0.8  # the share of the watched intervals that are one period, where hardly a signal was missed
CHANCE = 0.02  # with which random times would fit as well
PROOF = 1e-4  # in its place, before signals are regrouped: that is considered again and again
LEAST_JUDGED = 0.2  # the share of the watched intervals that a period must speak for
SCHEDULE_MARGIN, EDGE_SECONDS = 8, 0.05
FEWEST_IN_TRAIN, MOST_BETWEEN, TRAIN_TOLERANCE, TRAINS_TRIED = 4, 6, 0.01, 8


class Period(NamedTuple):
    seconds: float
    jitter: float  # seconds by which an interval typically differs from it
    is_steady: bool

    @property
    def deviation(self) -> float:
        """The standard deviation of one interval, in periods."""
        return max(1.5 * self.jitter / self.seconds, TOLERANCES[0])

    def holds(self, times: Sequence[float]) -> np.ndarray:
        """Which of the times are one to three periods from another."""
        periods = np.abs(np.subtract.outer(times, times)) / self.seconds
        return ((np.abs(periods - periods.round().clip(1, 3))) < 4 * self.deviation).any(axis=1)

    def matches(self, other: "Period | None") -> bool:
        return (
            other is not None and abs(other.seconds / self.seconds - 1) < TRAIN_TOLERANCE + self.jitter / self.seconds
        )


def in_time(signals: Iterable[Signal]) -> list[Signal]:
    """Each transmission once, earliest first."""
    return sorted((signal for signal in signals if signal.twin_of is None), key=lambda signal: signal.time)


def _timing(signals: Iterable[Signal]) -> tuple[np.ndarray, np.ndarray]:
    """The intervals between starts, and for how long the band had been watched at the end of each."""
    times, ages = np.array([(signal.time, signal.watched_for) for signal in in_time(signals)]).reshape(-1, 2).T
    return np.diff(times), ages[1:]


def _multiples(intervals: np.ndarray, periods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each period and interval: how many periods it holds, and by what part of one it is off."""
    ratios = intervals / periods[:, None]
    counts = ratios.round()
    return counts, np.where((counts > 0) & (counts <= MOST_PERIODS), np.abs(ratios - counts), np.inf)


def _fit(intervals: np.ndarray, ages: np.ndarray, chance: float) -> Period | None:
    if len(positive := np.sort(intervals[intervals > 0])) < 2:
        return None
    guesses = np.unique(positive[np.arange(GUESSES) * len(positive) // GUESSES])
    periods = np.concatenate([guesses / divisor for divisor in DIVISORS])
    for _ in range(2):  # each guess moves to the mean of the intervals near it
        counts, errors = _multiples(intervals, periods)
        near = errors < 2 * TOLERANCES[-1]
        near &= errors <= 3 * np.take_along_axis(np.sort(errors), near.sum(1, keepdims=True) // 2 % len(intervals), 1)
        periods = np.where(near.any(1), (near @ intervals) / (near * counts).sum(1).clip(1), periods)
    counts, errors = _multiples(intervals, periods)
    judged, fitting = (counts <= MOST_PERIODS).sum(1), (errors <= TOLERANCES[:, None, None]).sum(2)
    # One interval is used up in choosing the period, and the more there are, the more periods were tried.
    chances = bdtrc(fitting - 2, (judged - 1).clip(1), 2 * TOLERANCES[:, None]) * min(len(intervals) ** 2, 200)
    watched = ages >= intervals
    fitting *= (fitting >= LEAST_FIT * judged) & (judged >= LEAST_JUDGED * watched.sum()) & (chances < chance)
    if not fitting.any():
        return None
    # Half a period fits as well as a whole one.
    best = int(np.argmax(periods * (fitting.max(0) >= 0.85 * fitting.max())))
    fits = errors[best] <= TOLERANCES[np.flatnonzero(fitting[:, best] >= 0.9 * fitting[:, best].max())[0]]
    seconds = float(intervals[fits].sum() / counts[best, fits].sum())
    jitter = float(np.median(np.abs(intervals - counts[best] * seconds)[fits]))
    # Signals that keep their place in each of a sweep's visits, or of a series of recordings, show only its schedule.
    keeps_its_place = np.ptp(ages[fits]) < max(SCHEDULE_MARGIN * jitter, EDGE_SECONDS) or np.ptp(counts[best]) == 0
    if keeps_its_place and not watched[fits].any():
        return None
    single = (fits & watched & (counts[best] == 1)).sum()
    return Period(seconds, jitter, bool(single >= max(STEADY * watched.sum(), 2)))


def grid(signals: Iterable[Signal], chance: float = CHANCE) -> Period | None:
    """The longest time of which most intervals between their starts are a whole multiple."""
    return _fit(*_timing(signals), chance)


def cycle(signals: Iterable[Signal]) -> Period | None:
    """Of signals that come in regular clusters, as a sensor's repeats of one message do."""
    intervals, ages = _timing(signals)
    if len(intervals) < 5:
        return None
    firsts = np.flatnonzero((intervals > 2 * np.percentile(intervals, 25)) & (ages >= intervals))
    if not 3 <= len(firsts) <= 0.6 * len(intervals):
        return None
    found = _fit(np.diff(intervals.cumsum()[firsts]), ages[firsts[1:]], CHANCE)
    return found if found and found.is_steady else None


def _steady(signals: Iterable[Signal]) -> Period | None:
    return found if (found := grid(signals, PROOF)) and found.is_steady else None


def _has_neighbour(times: np.ndarray, interval: float) -> np.ndarray:
    """Which times are `interval` before or after another. Of two that would do, only the nearer is."""
    errors = np.abs(times - times[:, None] - interval)
    linked = (errors <= TRAIN_TOLERANCE * interval) & (errors == errors.min(0)) & (errors == errors.min(1)[:, None])
    return linked.any(0) | linked.any(1)


def trains(signals: Iterable[Signal], depth: int = 2) -> list[list[Signal]] | None:
    """The signals as two or more steady trains with their own periods, if they are that."""
    ordered = in_time(signals)
    if len(ordered) < 2 * FEWEST_IN_TRAIN:
        return None
    times = np.array([signal.time for signal in ordered])
    lags = np.sort(np.concatenate([times[step:] - times[:-step] for step in range(1, MOST_BETWEEN + 1)]))
    ends = np.searchsorted(lags, lags * (1 + TRAIN_TOLERANCE))
    common, passed = np.flatnonzero(ends - np.arange(len(lags)) >= max(FEWEST_IN_TRAIN - 1, len(times) // 6)), 0.0
    for _ in range(TRAINS_TRIED):
        if not len(common := common[lags[common] > passed]):
            break
        passed = lags[common[0]] * (1 + 2 * TRAIN_TOLERANCE)
        inside = _has_neighbour(times, float(np.median(lags[common[0] : np.searchsorted(lags, passed)])))
        train, rest = ([ordered[index] for index in np.flatnonzero(side)] for side in (inside, ~inside))
        if min(len(train), len(rest)) >= FEWEST_IN_TRAIN and (own := _steady(train)):
            if own.matches(grid(ordered)):  # the rest are those that came between two that were missed
                return None
            if _steady(rest):
                return [train, rest]
            if depth and (others := trains(rest, depth - 1)):
                return [train, *others]
    return None
