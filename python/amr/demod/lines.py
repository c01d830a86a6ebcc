"""Spectral lines, and following their phase: how clocks and carriers are found."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import fft

from .. import amr_python
from ..detect.history import power_of_two_from
from ..dsp.conditioning import shifted
from ..dsp.excerpt import power

SIGNIFICANT = 17.0  # a line's power over its background's, which noise reaches in one bin of 20 million
FEWEST_PERIODS = 8  # of a line that is to be told from a trend
BLOCK_PERIODS = 8  # of a clock, that are summed before its phase is smoothed
TRACKING_SNR = 60.0  # that the smoothing aims at, which leaves 0.09 radians of jitter


class Line(NamedTuple):
    frequency: float
    height: float  # over the background


def vertex(values: np.ndarray, peak: int) -> float:
    """The place of a peak, between samples."""
    below, top, above = (float(values[(peak + side) % len(values)]) for side in (-1, 0, 1))
    return peak + min(0.5, max(-0.5, (above - below) / (4 * top - 2 * (below + above) + 1e-30)))


def peaks(values: np.ndarray, least: float, most: int) -> np.ndarray:
    """The places of the highest local maxima above `least`, highest first."""
    places = np.flatnonzero(values[1:-1] > least) + 1
    places = places[(values[places] >= values[places - 1]) & (values[places] > values[places + 1])]
    return places[np.argsort(-values[places], kind="stable")[:most]]


def distinct(rates: Iterable[float], tolerance: float) -> Iterator[float]:
    """Without those that are within the share `tolerance` of an earlier one."""
    seen = list[float]()
    for rate in rates:
        if all(abs(rate / other - 1) > tolerance for other in seen):
            seen.append(rate)
            yield rate


class Lines:
    """The spectrum of a real or complex series over its own background."""

    def __init__(self, series: np.ndarray, rate: float) -> None:
        size, self._is_real = power_of_two_from(max(64, 1.6 * len(series))), not np.iscomplexobj(series)
        self._ratio = amr_python.spectral_lines(series.astype("f4" if self._is_real else "c8", copy=False), size)
        self._series, self._step, self.resolution = series, rate / size, rate / len(series)

    def _between(self, low: float, high: float) -> tuple[int, np.ndarray]:
        low = max(low, FEWEST_PERIODS * self.resolution) if self._is_real else low
        first, end = int(low // self._step) - 1, int(high // self._step) + 3
        return first, self._ratio[first:end] if self._is_real else self._ratio.take(np.arange(first, end), mode="wrap")

    def strongest(self, low: float, high: float, most: int = 1, least: float = SIGNIFICANT) -> list[Line]:
        """Those from `low` to `high`, without each other's side lobes."""
        (first, ratio), found = self._between(low, high), list[Line]()
        for peak in peaks(ratio, least, 6 * most).tolist():
            line = Line((first + peak - 1 + vertex(np.sqrt(ratio[peak - 1 : peak + 2]), 1)) * self._step, ratio[peak])
            if all(abs(line.frequency - other.frequency) > 6 * self.resolution for other in found):
                found.append(line)
            if len(found) == most:
                break
        return found

    def most_powerful(self, low: float, high: float) -> list[float]:
        """The frequency of the highest peak of a real series, whatever its background, if that is a line at all."""
        first = int(max(low, FEWEST_PERIODS * self.resolution) / self._step)
        spectrum = np.abs(fft.rfft(self._series, 2 * len(self._ratio))[first : int(high / self._step)])
        peak = (first + vertex(spectrum, int(spectrum.argmax()))) * self._step if len(spectrum) else 0
        return [peak] if peak and self.height(peak) > 8 else []

    def height(self, frequency: float, tolerance: float = 0.0) -> float:
        """Of the highest bin within the share `tolerance` of `frequency`."""
        reach = abs(frequency) * tolerance
        return float(self._between(frequency - reach, frequency + reach)[1][1:-1].max(initial=0))


def followed_phase(series: np.ndarray, frequency: float, block: float) -> tuple[np.ndarray, np.ndarray]:
    """Some times from before `series` to after it, and at each the turns that its line near `frequency` has made.

    Times are in samples. The phase is smoothed over as few blocks as the line's strength allows.
    """
    starts = np.arange(0, max(1, len(series) - block / 2), block).astype(int)
    sums = np.add.reduceat(shifted(series, frequency), starts)
    steady, chance = abs(sums.mean()) ** 2, 1.5 * power(sums).mean() * len(sums) ** 0.5
    strength = max(steady, (abs(np.vdot(sums[:-1], sums[1:])) - chance) / len(sums), 1e-30)
    reach = int(min(TRACKING_SNR * max(0, power(sums).mean() - strength) / strength * 0.7 + 1, 2 * len(sums)))
    window = np.hanning(2 * reach + 3)[1:-1]
    phase = np.unwrap(np.angle(np.convolve(sums, window)[reach:-reach])) / (2 * np.pi)
    times = np.concatenate([[-block], starts + block / 2, [len(series) + block]])
    return times, frequency * times + np.concatenate([phase[:1], phase, phase[-1:]])


def crossings(times: np.ndarray, turns: np.ndarray, length: int) -> np.ndarray:
    """The times within `length` samples at which a clock has made whole turns."""
    instants = np.interp(np.arange(np.ceil(turns[0]), turns[-1]), turns, times)
    return instants[(instants >= 0) & (instants <= length - 1)]


def swells(series: np.ndarray, period: float) -> np.ndarray:
    """The times, in samples, at which a real series swells about once a `period`."""
    return crossings(*followed_phase(series - series.mean(), 1 / period, BLOCK_PERIODS * period), len(series))
