"""One emitter as its latest signals show it, and how well another signal fits it."""

import math
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from statistics import fmean, median
from typing import Any

import numpy as np

from ..io.text import is_undecided
from ..results import CARRIER
from .period import MOST_PERIODS, cycle, grid, in_time
from .signal import FREQUENCY, LENGTH, POWER, STRENGTH, WIDTH, Signal

MEMORY, RECENT = 128, 16  # signals that describe it, and those that say where it has drifted to
# How far a signal may be from it in one respect, if it agrees in all others.
REACH_BANDWIDTHS, REACH_PPM, REACH_WIDTH, REACH_DB, REACH_SPREADS = 0.5, 2.0, math.log(3.5), 10.0, 3.5
OFF_BEAT_DB = 4.0  # in place of REACH_DB, for a signal that comes when a steady emitter was not due
OTHER_FAMILY, OTHER_SYMBOL_RATE = 0.7, 0.3  # the shares of the reach that those differences use up
HOP_WIDTH, HOP_DB, HOP_LENGTH = math.log(1.6), 6.0, math.log(1.25)  # the same for a hop, in each respect
HOP_MARGIN, HOP_END = 0.15, 0.3  # of a hopper's range that a hop may lie beyond it, and of a hop that it may end late
HOP_SLOT = 0.1  # periods by which a hop may be off the beat, where no other hop has taken its turn
EXACT_BEAT = 0.02  # periods of jitter, below which a stranger seldom falls on the beat
# The spread of each feature before there is any to measure, and the least that is believed. The first is in bandwidths.
FIRST_SPREADS, LEAST_SHARE = np.array([0.05, 0.2, 2.0, 2.0, 0.4]), 0.1
OFF_BEAT_SHARE = 0.05  # of a periodic emitter's signals
PAUSE_PERIODS = 3.5  # after which a hopper may start again on another beat


class Emitter:
    """`refresh` works out its description from `members`."""

    def __init__(self, number: int, members: Iterable[Signal], hops: bool = False, is_new: bool = False) -> None:
        self.id, self.hops = number, hops
        self.is_new = is_new  # nobody has been told of it yet
        self.members = {signal.id: signal for signal in members}
        self.count, self.unreviewed = len(self.members), 0  # the first is of the signals since it was loaded
        self.refresh()

    def take(self, signal: Signal) -> None:
        signal.emitter_id, self.members[signal.id] = self.id, signal
        self.count_bursts(signal)
        self.count, self.unreviewed = self.count + signal.bursts, self.unreviewed + 1
        if signal.twin_of is None:
            insort(self._times, signal.time)

    def count_bursts(self, signal: Signal) -> None:
        """A signal's power is a mean over its pauses too, and its SNR is not, so the two give the time it was on."""
        signal.bursts, signal.duty = 1, 1.0
        if self.hops and signal.duration > 1.5 * self.duration:
            pauses_db = signal.features[POWER] - self.centre[POWER] - signal.features[STRENGTH] + self.centre[STRENGTH]
            signal.bursts = max(round(signal.duration * 10 ** (min(pauses_db, 0) / 10) / self.duration), 2)
            signal.duty = min(signal.bursts * self.duration / signal.duration, 1.0)

    def refresh(self) -> None:
        vars(self).pop("description", None)
        self.members = dict(sorted(self.members.items())[-MEMORY:])
        members = list(self.members.values())
        self._times = [signal.time for signal in in_time(members)]
        self._typical = [signal for signal in members if not signal.cut] or members
        features = np.array([signal.features for signal in self._typical])
        centre = np.median(features, axis=0)
        self.bandwidth = math.exp(centre[WIDTH])
        self.low, self.high = min(each.frequency for each in members), max(each.frequency for each in members)
        centre[FREQUENCY] = (self.low + self.high) / 2 if self.hops else median(features[-RECENT:, FREQUENCY])
        first, count = FIRST_SPREADS * [self.bandwidth, 1, 1, 1, 1], len(features)
        measured = 1.25 * np.abs(features - centre).mean(axis=0)  # the standard deviation, were they Gaussian
        spread = np.sqrt((first**2 + (count - 1) * measured**2) / count)
        self.centre, self.spread = centre.tolist(), np.maximum(spread, LEAST_SHARE * first).tolist()

        self._families, votes = Counter(signal.family for signal in self._typical), defaultdict[str, float](float)
        for signal in self._typical:
            votes[signal.label] += signal.confidence
        self.label = max(votes, key=votes.__getitem__)
        named = [signal for signal in self._typical if signal.label == self.label]
        self.family, self.confidence = named[0].family, fmean(signal.confidence for signal in named)
        rates = sorted(signal.symbol_rate for signal in named if signal.symbol_rate)
        self.symbol_rate = rates[len(rates) // 2] if rates else None
        systems = Counter(signal.system for signal in members if signal.system)
        self.system = systems.most_common(1)[0][0] if systems else None
        self.duration = median(signal.duration for signal in self._typical)
        self.grid = grid(members) if len(members) > 2 else None
        if self.grid and not self.hops and median(signal.duration for signal in members) > 0.95 * self.grid.seconds:
            self.grid = None  # it is always on, and was cut at regular times

    @property
    def frequency(self) -> float:
        return self.centre[FREQUENCY]

    @property
    def is_steady(self) -> bool:
        return bool(self.grid and self.grid.is_steady)

    @cached_property
    def description(self) -> dict[str, Any]:
        """As the log and the report give it."""
        clusters = None if self.hops or len(self.members) < 6 else cycle(self.members.values())
        period = clusters or self.grid
        return {
            **{key: getattr(self, key) for key in ("frequency", "bandwidth", "low", "high", "hops", "label", "system")},
            **{key: getattr(self, key) for key in ("confidence", "symbol_rate", "duration")},
            "snr_db": median(signal.snr_db for signal in self._typical),
            "period": period.seconds if period else None,
        }

    def lateness(self, time: float) -> float | None:
        """How far a start is from when one was due, in standard deviations. None if that is not known."""
        if not self.grid:
            return None
        period, at, errors = self.grid.seconds, bisect_left(self._times, time), []
        for other in self._times[max(at - 3, 0) : at + 3]:
            periods = abs(time - other) / period
            if periods < 0.5 and self.hops:  # it sends on one frequency at a time
                return math.inf
            if 0.5 < periods <= (PAUSE_PERIODS if self.hops else MOST_PERIODS):
                errors.append(abs(periods - round(periods)) / (self.grid.deviation * math.sqrt(round(periods))))
        return min(errors, default=None)

    def is_due(self, time: float) -> bool | None:
        if (lateness := self.lateness(time)) is None or not self.grid:
            return None
        return lateness < REACH_SPREADS or (self.hops and lateness * self.grid.deviation < HOP_SLOT)

    def is_scrap(self, signal: Signal) -> bool:
        """Whether the samples held only a part of it."""
        return signal.cut and signal.duration < 0.8 * self.duration

    def accepts(self, signal: Signal) -> bool:
        """Whether the signal could be its own."""
        if self.system and signal.system and self.system != signal.system:
            return False
        offsets = [abs(own - centre) for own, centre in zip(signal.features, self.centre, strict=True)]
        return (self._could_hop if self.hops else self._could_send)(signal, offsets, self.is_due(signal.time))

    def _level_share(self, offsets: list[float], reach_db: float) -> float:
        """Of that reach, or of its own fading if that is more, by which a signal's level is off."""
        usual_db = REACH_SPREADS * min(self.spread[POWER], self.spread[STRENGTH])
        return min(offsets[POWER], offsets[STRENGTH]) / max(reach_db, usual_db)

    def _could_hop(self, signal: Signal, offsets: list[float], is_due: bool | None) -> bool:
        margin = self.bandwidth + (self.high - self.low) * (1 if is_due else HOP_MARGIN)
        if not self.low - margin <= signal.frequency <= self.high + margin or self._level_share(offsets, HOP_DB) > 1:
            return False
        if self.is_scrap(signal):
            return offsets[WIDTH] < REACH_WIDTH
        if offsets[WIDTH] > HOP_WIDTH:
            return False
        if is_due and self.grid:  # it may be several hops, of which the last must end on time too
            periods = (signal.duration - self.duration) / self.grid.seconds
            return signal.cut or abs(periods - round(periods)) * self.grid.seconds < HOP_END * self.duration
        return is_due is None and offsets[LENGTH] < HOP_LENGTH

    def _could_send(self, signal: Signal, offsets: list[float], is_due: bool | None) -> bool:
        reach = min(REACH_BANDWIDTHS * math.sqrt(self.bandwidth * signal.bandwidth), frequency_reach(signal))
        distance = (offsets[FREQUENCY] / max(reach, REACH_PPM * 1e-6 * abs(signal.frequency))) ** 2
        is_on_beat = is_due and self.grid and self.grid.deviation < EXACT_BEAT
        # Little can be measured of a scrap, and what comes on an exact beat is the beacon however it looks.
        if self.is_scrap(signal) or is_undecided(signal.label, signal.confidence) or is_on_beat:
            return distance <= 1
        distance += self._level_share(offsets, OFF_BEAT_DB if is_due is False and self.is_steady else REACH_DB) ** 2
        if CARRIER not in (signal.label, self.label):  # as AM and FM are in a pause
            distance += (offsets[WIDTH] / max(REACH_WIDTH, REACH_SPREADS * self.spread[WIDTH])) ** 2
            distance += OTHER_FAMILY * min(signal.confidence, self.confidence) * (signal.family not in self._families)
            distance += OTHER_SYMBOL_RATE * self._has_other_symbol_rate(signal)
        return distance <= 1

    def _has_other_symbol_rate(self, signal: Signal) -> bool:
        """A clock's harmonic is the same one."""
        if not (self.symbol_rate and signal.symbol_rate):
            return False
        ratio = max(signal.symbol_rate / self.symbol_rate, self.symbol_rate / signal.symbol_rate)
        return abs(ratio / round(ratio) - 1) > 0.03

    def surprise(self, signal: Signal) -> float:
        """The negative log likelihood of the signal being this emitter's, but for a constant."""
        costs = [
            math.log(spread) + 2.5 * math.log1p(((own - centre) / spread) ** 2 / 4)  # Student's t, for its long tails
            for own, centre, spread in zip(signal.features, self.centre, self.spread, strict=True)
        ]
        if self.hops:
            costs[FREQUENCY] = math.log(FIRST_SPREADS[FREQUENCY] * (self.high - self.low + self.bandwidth))
        total = costs[FREQUENCY] + costs[WIDTH] + min(costs[POWER], costs[STRENGTH]) + costs[LENGTH] * (not signal.cut)
        total += 2 * self._has_other_symbol_rate(signal)
        total -= math.log(self._families[signal.family] + 0.1)  # which also favours an emitter that is often heard
        if self.grid and (lateness := self.lateness(signal.time)) is not None:
            total -= math.log(OFF_BEAT_SHARE + math.exp(-(min(lateness, 30) ** 2) / 2) / (2.5 * self.grid.deviation))
        return total


def frequency_reach(signal: Signal) -> float:
    """The farthest that its emitter can be from it, unless that hops."""
    return max(signal.bandwidth, REACH_PPM * 1e-6 * abs(signal.frequency))
