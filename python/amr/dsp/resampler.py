"""Tuning, filtering and resampling a stream of any length, in bounded memory."""

from fractions import Fraction

import numpy as np
from scipy import fft

from .conditioning import shifted
from .excerpt import SLOPE, flat_top

STAGE_FACTOR = 64  # a larger decimation is done in stages, which keeps every transform short
LARGEST_DENOMINATOR = 4096  # of a stage's ratio; it comes within a few parts in a million of most others
GUARD_CYCLES = 8  # of 1 ÷ the width of the filter's slope, on each side of a block: its response has died by then
LEAST_BLOCK = 1 << 13  # samples


class _Stage:
    """Overlap-save: the wanted bins of each block go through an inverse transform of another size."""

    def __init__(self, ratio: Fraction, centre: float, width: float) -> None:
        """Frequencies are in cycles an input sample."""
        self._ratio, down = ratio, ratio.denominator
        self._guard = down * int(GUARD_CYCLES / (SLOPE * width / 2) / down + 1)
        self._block = down * fft.next_fast_len(
            max(8 * self._guard, int(LEAST_BLOCK / max(1, float(ratio)))) // down + 1
        )
        self._shift, reach = round(centre * self._block), int(width / 2 * self._block - 0.5)
        self.residue = centre - self._shift / self._block  # of `centre`, for a later stage to remove
        self._offsets = np.arange(-reach, reach + 1)
        distance = self._offsets / self._block
        # A stream that keeps its whole band needs no filter, and one at the band's edge would only take signal away.
        self._gains = (float(ratio) * (flat_top(distance, width) if width < 1 else 1 + 0 * distance)).astype(np.float32)
        self._waiting, self._taken = np.zeros(self._guard, np.complex64), -self._guard

    def push(self, samples: np.ndarray, is_last: bool) -> np.ndarray:
        waiting, guard, parts = np.concatenate([self._waiting, samples]), self._guard, [np.zeros(0, np.complex64)]
        while len(waiting) >= (guard + 1 if is_last else self._block):
            bins = np.zeros(int(self._block * self._ratio), np.complex64)
            spectrum = fft.fft(waiting[: self._block], self._block)
            turn = np.complex64(np.exp(-2j * np.pi * (self._shift * self._taken % self._block) / self._block))
            bins[self._offsets] = spectrum.take(self._offsets + self._shift, mode="wrap") * (self._gains * turn)
            end = min(len(waiting), self._block - guard)
            parts.append(fft.ifft(bins, overwrite_x=True)[int(guard * self._ratio) : int(end * self._ratio)])
            waiting, self._taken = waiting[self._block - 2 * guard :], self._taken + self._block - 2 * guard
        self._waiting = waiting
        return np.concatenate(parts)


class Resampler:
    """Brings `centre` to zero and keeps `width` round it, with no delay and no change of level. All are in Hz.

    `rate` is the true rate of the output, which is `out_rate` unless that is a very awkward fraction of the input's.
    """

    def __init__(self, in_rate: float, out_rate: float, centre: float, width: float) -> None:
        self._stages: list[_Stage] = []
        self.rate, self._count = in_rate, 0
        while self.rate > 2 * STAGE_FACTOR * min(out_rate, 2 * width):
            centre = self._add(Fraction(1, STAGE_FACTOR), centre, self.rate / STAGE_FACTOR)
        ratio = Fraction(out_rate / self.rate).limit_denominator(LARGEST_DENOMINATOR)
        self._residue = self._add(ratio, centre, min(width, self.rate * min(float(ratio), 1))) / self.rate

    def _add(self, ratio: Fraction, centre: float, width: float) -> float:
        self._stages.append(_Stage(ratio, centre / self.rate, width / self.rate))
        residue, self.rate = self._stages[-1].residue * self.rate, self.rate * float(ratio)
        return residue

    def push(self, samples: np.ndarray, is_last: bool = False) -> np.ndarray:
        """The output that `samples` complete; after the last, all that is left."""
        for stage in self._stages:
            samples = stage.push(samples, is_last)
        turn = np.complex64(np.exp(-2j * np.pi * self._residue * self._count))
        self._count += len(samples)
        return shifted(samples, self._residue) * turn
