"""Knowing a hopper: like signals on many frequencies, whose times show that one transmitter sent them."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from .emitter import HOP_DB, HOP_LENGTH, HOP_WIDTH, Emitter
from .period import FEWEST_IN_TRAIN, grid, in_time
from .signal import FREQUENCY, LENGTH, POWER, STRENGTH, WIDTH, Signal

FEWEST_HOPS, MOST_JUDGED, FEWEST_CHANNELS = 8, 48, 4
CHANCE = 1e-4  # with which separate transmitters would keep such time; it is tried at every young emitter's signal
FEWEST_SAME, SAME_DB, SAME_LENGTH = 5, 1.5, math.log(1.1)  # channels that are too alike for separate transmitters


def _are_alike(first: Sequence[float], second: Sequence[float], db: float, length: float) -> bool:
    return (
        abs(first[LENGTH] - second[LENGTH]) < length
        and abs(first[WIDTH] - second[WIDTH]) < HOP_WIDTH
        and min(abs(first[POWER] - second[POWER]), abs(first[STRENGTH] - second[STRENGTH])) < db
    )


def channels(signals: Iterable[Signal], bandwidth: float) -> list[list[Signal]]:
    groups: list[list[Signal]] = []
    for signal in sorted(signals, key=lambda signal: signal.frequency):
        if not groups or signal.frequency - groups[-1][0].frequency > bandwidth / 2:
            groups.append([])
        groups[-1].append(signal)
    return groups


def hops_up_to(latest: Signal, recent: Iterable[Signal]) -> list[Signal] | None:
    """The signals like `latest`, if they keep one beat across frequencies, or crowd each other and never overlap."""
    features, longest = latest.features, math.exp(HOP_LENGTH) * latest.duration
    like = (
        each for each in recent if each.duration < longest and _are_alike(features, each.features, HOP_DB, HOP_LENGTH)
    )
    hops = in_time(like)[-MOST_JUDGED:]
    if len(hops) < FEWEST_HOPS or (used := len(channels(hops, latest.bandwidth))) < FEWEST_CHANNELS:
        return None
    steps = np.diff([hop.frequency for hop in hops])
    steps = steps[np.abs(steps) > latest.bandwidth / 2]
    # Separate beacons that were started one after another step through their frequencies too, but not again and again.
    is_one_pass = abs(np.sign(steps).sum()) > 0.6 * len(steps) and len(hops) < 2.5 * used
    if len(steps) < 0.6 * len(hops) or is_one_pass:
        return None
    if period := grid(hops, CHANCE):
        on_beat = [hop for hop, is_on in zip(hops, period.holds([hop.time for hop in hops]), strict=True) if is_on]
        return on_beat if len(on_beat) >= FEWEST_HOPS else None
    duty = sum(hop.duration for hop in hops) / (hops[-1].time + hops[-1].duration - hops[0].time)
    overlap = any(later.time < earlier.time + 0.9 * earlier.duration for earlier, later in pairwise(hops))
    return hops if not overlap and (1 - min(duty, 1)) ** (len(hops) - 1) < CHANCE else None


def hopper_for(hops: list[Signal], hoppers: Iterable[Emitter]) -> Emitter | None:
    """The known hopper that is like them and uses the same band."""
    features = np.median([hop.features for hop in hops], axis=0).tolist()
    like = (each for each in hoppers if _are_alike(features, each.centre, HOP_DB, HOP_LENGTH))
    return next((each for each in like if each.low <= features[FREQUENCY] <= each.high), None)


def _keeps_its_length(emitter: Emitter) -> bool:
    lengths = (signal.features[LENGTH] for signal in emitter.members.values() if not signal.cut)
    return all(abs(length - emitter.centre[LENGTH]) < HOP_LENGTH for length in lengths)


def channels_of_one(emitter: Emitter, others: Callable[[], Iterable[Emitter]]) -> list[Emitter] | None:
    """The emitters that are channels of one slow hopper with this one: many, nearly the same, and with no period."""
    if emitter.grid or len(emitter.members) < FEWEST_IN_TRAIN:
        return None
    like = [
        other
        for other in others()
        if not (other.hops or other.grid)
        and other.family == emitter.family
        and other.duration < 1
        and _are_alike(emitter.centre, other.centre, SAME_DB, SAME_LENGTH)
    ]
    proven = [each for each in like if len(each.members) >= FEWEST_IN_TRAIN and _keeps_its_length(each)]
    return like if len(proven) >= FEWEST_SAME else None


def beacons_in(hopper: Emitter) -> list[list[Signal]]:
    """The signals on each of its frequencies that have a period of their own, and so were wrongly taken for hops."""
    groups = channels(hopper.members.values(), hopper.bandwidth)
    periods = [(group, grid(group)) for group in groups if len(group) > 2]
    steady = [(group, period) for group, period in periods if period and period.is_steady]
    # A hopper with a fixed sequence comes back to each frequency after the same time.
    own = [group for group, period in steady if sum(period.matches(other) for _, other in steady) <= len(periods) / 2]
    if len(groups) < FEWEST_CHANNELS or len(own) >= max(FEWEST_CHANNELS, 0.75 * len(periods)):
        return groups
    return [group for group in own if len(group) >= FEWEST_HOPS]
