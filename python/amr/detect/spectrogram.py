"""The spectrogram of one tile of the pyramid. Times are in samples, frequencies in cycles a sample.

Level 0 is one tile over the whole band. Each further level has tiles ZOOM times narrower, which overlap by half, so
any signal is from 8 to 64 columns wide in the middle of some tile.
"""

from collections import deque
from dataclasses import dataclass
from functools import cache, cached_property, reduce

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy import fft

from .history import GUARD_BINS, History

COLUMNS, ZOOM = 256, 8
WINDOW = 512  # frames that the network sees at a time
LEAST_POOL = 2  # bins in a column; with one, the window's leakage would blur neighbouring channels together


@cache
def hann(size: int) -> np.ndarray:
    """Periodic, and scaled so that white noise reads its power in every bin."""
    return (np.sin(np.pi * np.arange(size) / size) ** 2 / np.sqrt(0.375 * size)).astype(np.float32)


def short_spectra(samples: np.ndarray, size: int, hop: int) -> np.ndarray:
    """frames × size of power, with DC first."""
    count, stride = (len(samples) - size) // hop + 1, samples.strides[0]
    bins = fft.fft(as_strided(samples, (count, size), (hop * stride, stride)) * hann(size), overwrite_x=True)
    return bins.real**2 + bins.imag**2


@dataclass(frozen=True)
class Geometry:
    """Where a tile lies. Frame n covers `size` samples from n × size / 2."""

    level: int
    index: int  # of the tile on its level; tile 0 is centred on DC
    size: int

    @classmethod
    def of(cls, level: int, index: int, least_size: int) -> "Geometry":
        return cls(level, index, max(least_size, LEAST_POOL * COLUMNS * ZOOM**level))

    @cached_property
    def span(self) -> float:
        return float(ZOOM**-self.level)

    @cached_property
    def centre(self) -> float:
        return self.index * self.span / 2

    @cached_property
    def column_width(self) -> float:
        return self.span / COLUMNS

    @cached_property
    def pool(self) -> int:
        return self.size // (COLUMNS * ZOOM**self.level)

    @cached_property
    def hop(self) -> int:
        return self.size // 2

    def frequency(self, column: float) -> float:
        """Whole numbers are the edges of columns."""
        return self.centre + (column - COLUMNS / 2) * self.column_width - 0.5 / self.size

    def column(self, frequency: float) -> float:
        return (frequency + 0.5 / self.size - self.centre) / self.column_width + COLUMNS / 2

    def time(self, frame: float) -> float:
        """Whole numbers are halfway between the middles of two frames."""
        return (frame + 0.5) * self.hop


class Spectrogram:
    """The last WINDOW frames of a tile, as power in frames × COLUMNS."""

    def __init__(self, history: History, geometry: Geometry) -> None:
        self._history, self.geometry = history, geometry
        self._parts: deque[tuple[np.ndarray, np.ndarray]] = deque()  # frames, and each bin's total over them
        self._joined: np.ndarray | None = None
        self.end = self.length = 0  # the frame after the last, and the frames that are held

    @property
    def first(self) -> int:
        return self.end - self.length

    @property
    def waiting(self) -> int:
        """The frames that `advance` would add."""
        history, hop = self._history, self.geometry.hop
        is_pooled = self.geometry.size == history.bins
        return max(0, (history.stft.sample_count if is_pooled else history.end) // hop - 1 - self.end)

    def advance(self) -> np.ndarray:
        """Adds the frames that have come, and returns them."""
        end = self.end + self.waiting
        first = max(self.end, end - WINDOW, -(-self._history.start // self.geometry.hop))
        if first >= end:
            return np.zeros((0, COLUMNS), np.float32)
        if first > self.end:
            self._parts, self.length = deque(), 0
        self._parts.append(self._computed(first, end))
        self._joined, self.end, self.length = None, end, self.length + end - first
        while self.length - len(self._parts[0][0]) >= WINDOW - WINDOW // 8:
            self.length -= len(self._parts.popleft()[0])
        return self._parts[-1][0]

    def power(self) -> np.ndarray:
        if self._joined is None:
            self._joined = np.concatenate([frames for frames, _ in self._parts])
        return self._joined

    def spectrum(self) -> np.ndarray:
        """The mean over the frames, as COLUMNS × the bins in each."""
        return np.sum([totals for _, totals in self._parts], axis=0).reshape(COLUMNS, -1) / np.float32(self.length)

    def _computed(self, first: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        history, place = self._history, self.geometry
        count = COLUMNS * place.pool
        if place.size == history.bins:
            lowest = round(place.centre * place.size) - count // 2
            return history.stft.power(first + 1, end + 1, lowest, COLUMNS, place.pool)
        # Frames of another length come from the tile's own samples.
        wanted = place.span * history.bins
        size = min(
            history.bins, int(1.25 * wanted) if wanted >= 32 else 8 if wanted < 2 else int(wanted) + 2 * GUARD_BINS + 2
        )
        low, high = place.centre - place.span / 2, place.centre + place.span / 2
        channel = history.channel(low, high, first * place.hop, (end + 1) * place.hop, size)
        length = place.size * size // history.bins
        lowest = round((place.centre - channel.centre) * place.size) - count // 2
        bins = (lowest + np.arange(count)) % length
        power = short_spectra(channel.samples * np.float32(channel.step**0.5), length, length // 2).take(bins, axis=1)
        pooled = reduce(np.add, (power[:, part :: place.pool] for part in range(place.pool)))
        return pooled * np.float32(1 / place.pool), power.sum(axis=0)
