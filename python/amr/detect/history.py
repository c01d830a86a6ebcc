"""The STFT history of a stream, and bands of it as samples. Times are in samples, frequencies in cycles a sample."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft

from .. import amr_python

FEWEST_BINS, MOST_BINS, WIDEST_BIN_HZ = 512, 8192, 3200
MOST_CELLS, FEWEST_CELLS, KEPT_SECONDS = 1 << 25, 1 << 20, 30  # of the history, which takes four bytes a cell
GUARD_BINS = 3  # on each side of a channel: cutting a band out of Hann-windowed frames spoils its edges


def power_of_two_from(least: float) -> int:
    return 1 << max(0, math.ceil(math.log2(max(least, 1))))


def bins_for(sample_rate: float) -> int:
    return max(FEWEST_BINS, power_of_two_from(min(MOST_BINS, sample_rate / WIDEST_BIN_HZ)))


@dataclass
class Channel:
    """A band of the stream, shifted to zero and decimated."""

    samples: np.ndarray
    start: float  # the time of its first sample
    step: float  # samples of the stream to one of its own
    centre: float  # the frequency that is now at zero
    phase: float  # turns that the shift had made by its first sample


class History:
    def __init__(self, bins: int, sample_rate: float = 0.0) -> None:
        cells = min(max(power_of_two_from(min(2 * KEPT_SECONDS * sample_rate, MOST_CELLS)), FEWEST_CELLS), MOST_CELLS)
        self.stft, self.bins, self.hop = amr_python.stft(bins, cells // bins), bins, bins // 2
        self.length = cells // 2  # samples that are kept

    @property
    def start(self) -> int:
        """The time of the oldest sample that can be cut."""
        return self.stft.first_frame * self.hop

    @property
    def end(self) -> int:
        return max(0, min((self.stft.end_frame - 1) * self.hop, self.stft.sample_count))

    def _frames(self, start: float, end: float) -> tuple[int, int]:
        first = min(max(int(start // self.hop), self.stft.first_frame), self.stft.end_frame - 1)
        return first, max(min(math.ceil(end / self.hop) + 1, self.stft.end_frame), first + 1)

    def broken_share(self, start: float, end: float) -> float:
        return self.stft.broken_share(*self._frames(start, end))

    def channel(self, low: float, high: float, start: float, end: float, size: int = 0) -> Channel:
        """The band from `low` to `high`, for as much of the time as is held. Its sample rate spans `size` bins."""
        lowest, end_bin = math.floor(low * self.bins) - GUARD_BINS + 1, math.ceil(high * self.bins) + GUARD_BINS
        centre = (lowest + end_bin) // 4 * 2
        size = size or min(2 * fft.next_fast_len((end_bin - lowest) // 2 + 2, real=True), self.bins)
        if end_bin - lowest > min(size, self.bins):
            lowest, end_bin = centre - min(size, self.bins) // 2, centre + min(size, self.bins) // 2
        (first, last), step = self._frames(start, end), self.bins / size
        samples = self.stft.channelize(first, last, lowest, end_bin, centre, size)
        skipped = max(0, round((start - first * self.hop) / step))
        samples = samples[skipped : max(0, round((min(end, self.end) - first * self.hop) / step))]
        return Channel(samples, first * self.hop + skipped * step, step, centre / self.bins, centre * skipped / size)
