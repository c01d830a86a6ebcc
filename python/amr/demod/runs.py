"""Two-level signals as runs of on and off: bursts, and the symbol rate of keying that has no steady clock."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..dsp.excerpt import Excerpt

BURST_CYCLES = 24  # that the power is averaged over; a shorter gap does not end a burst
FEWEST_RUNS = 14
LONGEST_RUN = 10.5  # units; the rest are pauses, whose length says nothing
RUN_TOLERANCE, LARGEST_BIAS = 0.2, 0.3  # units: of each run, and of how much longer all marks are than the spaces
LEAST_FITTING = 0.85  # of the runs


class Runs(NamedTuple):
    edges: np.ndarray  # times in samples, of rises and falls in turn
    is_on: np.ndarray  # for each run, which lies between two edges

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.edges)

    @classmethod
    def of(cls, trace: np.ndarray, threshold: float, hysteresis: float = 0.0) -> "Runs":
        """The whole runs, without those that the ends of `trace` cut short."""
        is_high = trace > threshold
        crossed = np.flatnonzero(is_high[1:] != is_high[:-1])
        if len(crossed) and hysteresis:
            excursions = np.maximum.reduceat(np.abs(trace - threshold), np.append(0, crossed + 1))
            firm = np.flatnonzero(excursions > hysteresis)  # runs, counted from the cut one at the start
            changes = np.flatnonzero(np.diff(firm) % 2)
            crossed = crossed[firm[changes] + (np.diff(firm)[changes] - 1) // 4 * 2]
        before, after = trace[crossed], trace[crossed + 1]
        return cls(crossed + (threshold - before) / (after - before), (after > threshold)[:-1])


def smoothed(values: np.ndarray, length: float) -> np.ndarray:
    """The moving mean over an odd number of samples near `length`."""
    return uniform_filter1d(values, int(length) | 1, mode="reflect") if length >= 2 else values


def typical_level(level: np.ndarray) -> float:
    """While it is on, however seldom that is."""
    return float(np.dot(level, level) / (level.sum() + 1e-30))


def two_levels(values: np.ndarray) -> tuple[float, float, float]:
    """The low and the high level by Otsu's method, and the share of the variance that they explain."""
    ordered = np.sort(values[:: len(values) // 2000 + 1]).astype(float)
    if len(ordered) < 4 or ordered[0] == ordered[-1]:
        return 0.0, 0.0, 0.0
    below, sums = np.arange(1, len(ordered)), np.cumsum(ordered - ordered.mean())[:-1]
    split = int((between := sums**2 / (below * below[::-1])).argmax()) + 1
    low, high = ordered[split // 2], ordered[(split + len(ordered)) // 2]
    return float(low), float(high), float(between[split - 1] / ordered.var())


def bursts(excerpt: Excerpt, on_power: float | None = None) -> np.ndarray:
    """Rows of the first sample and the end of each time that the signal is on. Unless told, it must be on somewhere."""
    level = smoothed(excerpt.power, BURST_CYCLES * excerpt.cycle)
    is_on = level > (on_power or typical_level(level)) * min(0.45, max(0.02, 2.5 / (1 + excerpt.snr)))
    return np.flatnonzero(np.diff(is_on, prepend=False, append=False)).reshape(-1, 2)


class Timing(NamedTuple):
    unit: float  # samples in the shortest element
    bias: float  # samples by which marks are longer, and spaces shorter, than whole units

    def units(self, runs: Runs) -> np.ndarray:
        return (runs.lengths - np.where(runs.is_on, self.bias, -self.bias)) / self.unit

    def symbols(self, runs: Runs) -> tuple[np.ndarray, np.ndarray]:
        """The middle of each symbol, and whether it is on. A stop bit and a half counts as one."""
        counts = np.maximum(1, (self.units(runs) + 0.4).astype(int))
        run = np.repeat(np.arange(len(counts)), counts)
        place = np.arange(len(run)) - (np.cumsum(counts) - counts)[run] + 0.5
        return runs.edges[run] + place * (runs.lengths / counts)[run], runs.is_on[run]


def _rough_timing(runs: Runs) -> Timing:
    lengths, is_on = runs.lengths, runs.is_on
    shortest = sorted(np.quantile(lengths[kind], 0.1) for kind in (is_on, ~is_on))
    units = shortest[0] * np.geomspace(0.8, 1.5, 128)
    short = np.flatnonzero(lengths < LONGEST_RUN * shortest[0])[:300]
    turns = np.outer(1 / units, np.where(is_on, lengths, -lengths)[short]).astype(np.float32) * np.float32(2 * np.pi)
    sums = np.cos(turns).sum(axis=1) + 1j * np.sin(turns).sum(axis=1)
    bias = np.angle(sums) / (2 * np.pi)
    best = int((np.abs(sums) * (1 - bias**2) * (np.abs(bias) < LARGEST_BIAS)).argmax())
    return Timing(units[best], bias[best] * units[best])


def timing_of(runs: Runs, has_half_units: bool = False) -> Timing | None:
    """The unit of which runs are whole multiples, if they are, and are not all alike.

    With `has_half_units`, one level may also last half a unit longer, as a teleprinter's stop bit makes it.
    """
    if len(runs.is_on) < FEWEST_RUNS:
        return None
    timing, sign = _rough_timing(runs), np.where(runs.is_on, 1, -1)
    for _ in range(3):
        units = timing.units(runs)
        whole, is_short = np.maximum(1, units.round()), units < LONGEST_RUN
        fits = is_short & (np.abs(units - whole) < RUN_TOLERANCE)
        if has_half_units:
            halves = is_short & (units > 1) & (np.abs(units % 1 - 0.5) < RUN_TOLERANCE)
            halves &= runs.is_on == (2 * np.count_nonzero(halves & runs.is_on) > np.count_nonzero(halves))
            whole, fits = np.where(halves, units // 1 + 0.5, whole), fits | halves
        if min(np.count_nonzero(fits & kind) for kind in (runs.is_on, ~runs.is_on)) < FEWEST_RUNS // 2:
            return None
        # A mark and a space together are free of the bias, and along a packet the errors of their edges cancel.
        means = [[values[fits & (sign == side)].mean() for side in (1, -1)] for values in (runs.lengths, whole)]
        paired = np.flatnonzero(fits[:-1] & fits[1:])
        unit = (runs.lengths[paired] + runs.lengths[paired + 1]).sum() / (
            (whole[paired] + whole[paired + 1]).sum() or 1
        )
        if not unit:
            return None
        timing = Timing(unit, (means[0][0] - means[0][1] - unit * (means[1][0] - means[1][1])) / 2)
    usual = [np.median(whole[fits & kind]) for kind in (runs.is_on, ~runs.is_on)]
    is_varied = np.count_nonzero(fits & (whole != np.where(runs.is_on, *usual))) >= max(3, 0.02 * fits.sum())
    is_regular = fits.sum() >= LEAST_FITTING * is_short.sum() + 1 and 2 * is_short.sum() > len(units)
    marks, spaces = (whole[fits & kind] for kind in (runs.is_on, ~runs.is_on))
    least = np.quantile(marks, 0.1), np.quantile(spaces, 0.1)
    if np.mean(whole[fits] % 2 == 1) > 0.95 and min(marks.std(), spaces.std()) > 0.5 and least[0] != least[1]:
        # Marks of 1 and 3 with spaces of 3 and 5 are those of 1 and 2, from a transmitter that is slow to start.
        timing = Timing(2 * unit, timing.bias + unit * np.sign(least[0] - least[1]))
        return timing if is_varied and is_regular else None
    has_unit = np.count_nonzero(fits & (whole == 1)) >= 0.08 * fits.sum() and abs(timing.bias) < LARGEST_BIAS * unit
    return timing if is_varied and is_regular and has_unit else None
