"""Whether signals on one channel are of one emitter or of several."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations

import numpy as np

from ..results import CARRIER
from .emitter import Emitter
from .period import PROOF, grid, in_time, trains
from .signal import FREQUENCY, LENGTH, POWER, STRENGTH, WIDTH, Signal

FEWEST, FEWEST_TURNS = 4, 3  # signals of an emitter that is split off, and times that the two have taken turns
LEAST_DB, LEAST_BANDWIDTHS, LEAST_RATIO = 3.0, 0.1, math.log(1.2)  # differences that are worth a split
CLEAR, CLEAR_WHEN_FEW = 4.5, 40  # standard deviations between two groups: the first, and the second ÷ their signals
CONFIDENT, LEAST_FAMILY_SHARE = 0.8, 0.15  # a rarer family is taken for the classifier's mistakes
JOINED = 1.1  # times the usual duration

Group = list[Signal]


def _separation(values: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray]:
    """For each place at which the values can be cut in two: the place, and the deviations between the sides' means."""
    values = values - values[0]
    sizes, sums, squares = np.arange(1, len(values)), values.cumsum(), (values**2).cumsum()
    below, above = sums[:-1] / sizes, (sums[-1] - sums[:-1]) / sizes[::-1]
    variance = np.maximum(squares[:-1] / sizes - below**2, (squares[-1] - squares[:-1]) / sizes[::-1] - above**2)
    apart = np.abs(above - below)
    return sizes, apart * (apart >= least) / np.sqrt(variance.clip(0) + (least / 100) ** 2)


def _threshold(values: np.ndarray, least: float) -> float | None:
    """A value that clearly parts the others. Each end is tried alone too, since three groups blur any one cut."""
    ordered = np.sort(values[~np.isnan(values)])
    third = len(ordered) // 3
    for part in (ordered, ordered[third:], ordered[: len(ordered) - third]):
        if len(part) >= 2 * FEWEST and part[-1] - part[0] >= least:
            sizes, scores = (each[FEWEST - 1 : len(part) - FEWEST] for each in _separation(part, least))
            if scores.max() >= CLEAR + CLEAR_WHEN_FEW / len(part):
                return float(part[sizes[scores.argmax()] - 1 :][:2].mean())
    return None


def _traits(signals: Sequence[Signal], emitter: Emitter) -> Iterator[tuple[np.ndarray, float, bool]]:
    """Each as its values, NaN where unknown; the least difference; and whether it alone tells emitters apart."""
    features = np.array([signal.features for signal in signals])
    features[[emitter.is_scrap(signal) or signal.duty < 1 for signal in signals]] = np.nan
    if all(signal.twin_of is None for signal in signals):  # each receiver has levels of its own
        power, strength = (features[:, each] - emitter.centre[each] for each in (POWER, STRENGTH))
        yield np.where(np.abs(power) < np.abs(strength), power, strength), LEAST_DB, True
    is_named = np.array([signal.confidence >= CONFIDENT and signal.label != CARRIER for signal in signals])
    is_other = np.array([signal.family != emitter.family for signal in signals])
    if (is_named & is_other).mean() >= LEAST_FAMILY_SHARE:
        yield np.where(is_named, is_other, np.nan), 0.5, True
    yield features[:, FREQUENCY], LEAST_BANDWIDTHS * emitter.bandwidth, False
    yield features[:, WIDTH], LEAST_RATIO, False
    yield features[:, LENGTH], LEAST_RATIO, False
    yield np.log([signal.symbol_rate or np.nan for signal in signals]), LEAST_RATIO / 4, False


def _keep_their_own_time(first: Group, second: Group) -> bool | None:
    """False if they are on one beat, and None if their times say nothing."""
    together, own = grid(first + second), [grid(first, PROOF), grid(second, PROOF)]
    if together and any(map(together.matches, own)):
        return False
    return True if any(own) and not (together and together.is_steady) else None


def _take_turns(first: Group, second: Group) -> bool:
    """One emitter that has changed does not."""
    sides = [signal in first for signal in in_time(first + second)]
    return sum(before != after for before, after in pairwise(sides)) >= FEWEST_TURNS


def parts(emitter: Emitter) -> list[Group] | None:
    """Its signals as those of several emitters, if they are that."""
    signals = list(emitter.members.values())
    if len(signals) < 2 * FEWEST:
        return None
    for values, least, is_telling in _traits(signals, emitter):
        if (threshold := _threshold(values, least)) is None:
            continue
        is_above = np.where(np.isnan(values), np.nanmedian(values), values) > threshold
        first, second = ([signals[index] for index in np.flatnonzero(side)] for side in (is_above, ~is_above))
        by_time = _keep_their_own_time(first, second)
        if (is_telling if by_time is None else by_time) and _take_turns(first, second):
            return [first, second]
    return None if emitter.is_steady else trains(signals)


def _lie_apart(first: np.ndarray, second: np.ndarray, least: float) -> bool:
    """By medians, which a few signals in the wrong group do not move."""
    sides = [values[~np.isnan(values)] for values in (first, second)]
    if not all(map(len, sides)):
        return False
    deviation = 1.5 * max(np.median(np.abs(values - np.median(values))) for values in sides)
    return bool(abs(np.median(sides[0]) - np.median(sides[1])) >= max(least, (CLEAR - 1) * deviation))


def are_alike(first: Emitter, second: Emitter) -> bool:
    """Whether nothing but their timing could tell two emitters on one channel apart, and that has yet to."""
    if first.grid and first.is_steady and second.is_steady and not first.grid.matches(second.grid):
        return False
    ours, theirs = list(first.members.values()), list(second.members.values())
    if not any(map(first.accepts, theirs[-3:])) and not any(map(second.accepts, ours[-3:])):
        return False
    has_other_period = bool(first.grid and second.grid and not first.grid.matches(second.grid))
    for values, least, is_telling in _traits(ours + theirs, first):
        if (is_telling or has_other_period) and _lie_apart(values[: len(ours)], values[len(ours) :], least):
            return False
    return first.family == second.family or min(first.confidence, second.confidence) < CONFIDENT


def joined_beacons(signal: Signal, near: Sequence[Emitter]) -> tuple[Emitter, Emitter] | None:
    """The two whose bursts came so close that they are this one signal: one due at its start, and one at its end."""
    end = signal.time + signal.duration
    beacons = [each for each in near if each.grid and signal.duration > JOINED * each.duration]
    pairs = permutations(beacons, 2)
    return next(((one, two) for one, two in pairs if one.is_due(signal.time) and two.is_due(end - two.duration)), None)


def are_one(first: Emitter, second: Emitter) -> bool:
    """Of two that are alike."""
    return not _keep_their_own_time(list(first.members.values()), list(second.members.values()))
