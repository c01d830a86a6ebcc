"""The waterfall's picture, worked out from the samples at the resolution that the view needs."""

import math
import time
from typing import NamedTuple

import numpy as np

from ..io.samples import Samples
from ..io.spectra import BINS, decibels, power_rows

ROWS, COLUMNS = 400, BINS  # over the whole view
WINDOW_STEPS = 4  # transforms that begin in the time of one, where that is longer than a row
LEAST_SIZE, LARGEST_SIZE, MOST_IN_ROW = 64, 1 << 20, 1 << 22  # samples
HANN_BINS = 1.5  # its noise bandwidth


class _Spectrum(NamedTuple):
    low: float  # Hz, where its first bin begins
    resolution: float
    density_db: np.ndarray

    def columns(self, edges: np.ndarray) -> np.ndarray:
        """The highest bin of each, so that no carrier is lost; NaN outside its band."""
        bins = np.floor((edges - self.low) / self.resolution).astype(np.int64)
        row = np.maximum.reduceat(self.density_db, bins.clip(0, len(self.density_db) - 1))[:-1]
        return np.where((bins[1:] >= 0) & (bins[:-1] < len(self.density_db)), row, np.nan)


class Picture(NamedTuple):
    rows: np.ndarray  # in dB of full scale in 1 Hz, the earliest first; NaN where nothing is known
    start: float
    end: float
    resolution: float  # Hz
    is_complete: bool


class Spectrogram:
    """For a view of so many `seconds`. A zoomed view shows coarse rows until it has had the time for fine ones."""

    def __init__(self, seconds: float) -> None:
        self._step, self._view = seconds / ROWS, (0.0, 0.0)
        self._coarse: dict[int, _Spectrum | None] = {}  # of the whole band; they outlast a stream's samples
        self._rows: dict[int, np.ndarray] = {}
        self._finished: set[int] = set()

    def _size(self, sample_rate: float, width: float) -> int:
        """A bin for each column, unless the window would then blur time more than the bins blur frequency."""
        columns = COLUMNS * max(sample_rate / width, 1)
        balanced = math.sqrt(WINDOW_STEPS * self._step * sample_rate * columns)
        return int(np.clip(2 ** round(math.log2(min(columns, balanced))), LEAST_SIZE, LARGEST_SIZE))

    def _spectrum(self, samples: Samples, middle: float, size: int) -> _Spectrum | None:
        rate = samples.timeline.at(middle).sample_rate
        # Half-overlapped, so that every sample counts alike.
        reach = max(min(self._step * rate, MOST_IN_ROW) + size // 2, size + 1) / rate / 2
        if not (read := samples.read(middle - reach, middle + reach, middle)):
            return None
        part = read.samples
        if len(part) < size:  # at the edge of the samples
            part = np.pad(
                part * np.sqrt(size / len(part), dtype=np.float32),
                ((size - len(part)) // 2, (size - len(part) + 1) // 2),
            )
        power = np.concatenate([power_rows(part[first:], size) for first in (0, size // 2)]).mean(axis=0)
        density_db = decibels(power * (size / HANN_BINS / rate)).astype(np.float32)
        return _Spectrum(read.center_freq - rate / 2 - rate / size / 2, rate / size, density_db)

    def _finish(self, samples: Samples, row: int, edges: np.ndarray) -> None:
        middle = (row + 0.5) * self._step
        rate = samples.timeline.at(middle).sample_rate
        size, coarse_size = self._size(rate, edges[-1] - edges[0]), self._size(rate, rate)
        if row not in self._coarse:
            self._coarse[row] = self._spectrum(samples, middle, coarse_size)
        spectrum, rows = self._coarse[row], range(row, row + 1)
        if size > coarse_size:
            stride = max(int(size / rate / self._step / WINDOW_STEPS), 1)
            first = row // stride * stride
            if row in self._finished or (
                samples.is_growing and (first + stride / 2) * self._step + size / rate / 2 > samples.end
            ):
                return
            if fine := self._spectrum(samples, min((first + stride / 2) * self._step, samples.end - 1 / rate), size):
                spectrum, rows = fine, range(first, first + stride)
        self._finished.update(rows)
        self._rows |= dict.fromkeys(rows, spectrum.columns(edges)) if spectrum else {}

    def picture(self, samples: Samples, start: float, end: float, low: float, high: float, budget: float) -> Picture:
        """It works for about `budget` seconds."""
        deadline, edges = time.monotonic() + budget, np.linspace(low, high, COLUMNS + 1)
        rows = range(math.floor(start / self._step), math.ceil(end / self._step - 1e-6))
        if self._view != (low, high):
            self._view, self._rows, self._finished = (low, high), {}, set()
        self._coarse = {row: self._coarse[row] for row in rows if row in self._coarse}
        self._rows, self._finished = (
            {row: self._rows[row] for row in rows if row in self._rows},
            self._finished & set(rows),
        )
        known = samples.end / self._step - (2 if samples.is_growing else 0.5)
        due = [row for row in rows if row <= known and not (row in self._finished and row in self._coarse)]
        # A stream's newest rows matter most. A compressed recording can only be read forwards.
        for row in reversed(due) if samples.is_growing else due:
            self._finish(samples, row, edges)
            if time.monotonic() > deadline:
                break
        picture = np.full((len(rows), COLUMNS), np.nan, np.float32)
        for index, row in enumerate(rows):
            if row not in self._rows and (coarse := self._coarse.get(row)):
                self._rows[row] = coarse.columns(edges)
            picture[index] = self._rows.get(row, np.nan)
        rate = samples.timeline.at(end).sample_rate
        is_complete = all(row in self._finished and row in self._coarse for row in due)
        return Picture(
            picture, rows.start * self._step, rows.stop * self._step, rate / self._size(rate, high - low), is_complete
        )
