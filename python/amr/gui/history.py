"""The recent past of a band: spectra and signals, added by a flowgraph's threads and read by the window's."""

import math
import threading
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..io.spectra import BINS, decibels, power_rows
from ..io.text import Report

ROWS = 400  # over the whole time shown
MOST_STRIPS, MOST_ENDED = 200, 200


@dataclass
class Strip:
    """Spectra in dB at one tuning, the last of which ends at `end`."""

    center_freq: float
    sample_rate: float
    row_samples: int
    end: float
    rows: deque[np.ndarray] = field(default_factory=lambda: deque(maxlen=2 * ROWS))

    @property
    def start(self) -> float:
        return self.end - len(self.rows) * self.row_samples / self.sample_rate


@dataclass(frozen=True)
class Snapshot:
    now: float  # seconds from the start of the stream, as in results
    strips: list[Strip]
    signals: list[Report]  # those on the air by frequency, then those that have ended, latest first


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


class History:
    def __init__(self, sample_rate: float, center_freq: float, seconds: float) -> None:
        self.seconds, self.changes = seconds, 0
        self._lock = threading.Lock()
        self._now, self._clock_offset = 0.0, math.inf  # the radio's clock less ours, once it is known
        self._strips: deque[Strip] = deque(maxlen=MOST_STRIPS)
        self._open: dict[int, Report] = {}
        self._ended: deque[Report] = deque(maxlen=MOST_ENDED)
        self._begin(center_freq, sample_rate)

    def _begin(self, center_freq: float, sample_rate: float) -> None:
        if self._strips and not self._strips[-1].rows:
            self._strips.pop()
        row_samples = max(round(self.seconds / ROWS * sample_rate / BINS), 1) * BINS
        self._strips.append(Strip(center_freq, sample_rate, row_samples, self._now))
        self._waiting, self._sum, self._summed = np.zeros(0, np.complex64), np.zeros(BINS), 0

    def retune(self, center_freq: Any = None, sample_rate: Any = None, radio_time: Any = None) -> None:
        """Takes the values of rx_freq, rx_rate and rx_time tags, and keeps time as the detector does."""
        with self._lock:
            strip, gap = self._strips[-1], 0.0
            if isinstance(radio_time, tuple) and len(radio_time) == 2 and all(map(_is_number, radio_time)):
                self._clock_offset = min(self._clock_offset, sum(radio_time) - self._now)
                gap = sum(radio_time) - self._now - self._clock_offset
            tuning = (
                center_freq if _is_number(center_freq) else strip.center_freq,
                sample_rate if _is_number(sample_rate) and sample_rate > 0 else strip.sample_rate,
            )
            self._now += gap
            if tuning != (strip.center_freq, strip.sample_rate) or self._now - strip.end > 3 * self.seconds / ROWS:
                self._begin(*tuning)

    def add_samples(self, samples: np.ndarray) -> None:
        with self._lock:
            strip = self._strips[-1]
            self._now += len(samples) / strip.sample_rate
            waiting = np.concatenate([self._waiting, samples]) if len(self._waiting) else samples
            spectra, self._waiting = power_rows(waiting), waiting[len(waiting) // BINS * BINS :].copy()
            while len(spectra):
                taken, spectra = np.split(spectra, [(strip.row_samples - self._summed) // BINS])
                self._sum, self._summed = self._sum + taken.sum(axis=0), self._summed + taken.size
                if self._summed == strip.row_samples:
                    strip.rows.append(decibels(self._sum * BINS / self._summed).astype(np.float32))
                    strip.end = self._now - (spectra.size + len(self._waiting)) / strip.sample_rate
                    self._sum, self._summed, self.changes = np.zeros(BINS), 0, self.changes + 1
            while self._strips[0] is not strip and self._strips[0].end < self._now - self.seconds:
                self._strips.popleft()

    def add_result(self, result: Report) -> None:
        result = {"label": "", "confidence": None, **result}  # param_extract gives neither
        with self._lock:
            self._open[result["signal_id"]] = result
            if result["final"]:
                self._ended.appendleft(self._open.pop(result["signal_id"]))
            self.changes += 1

    def snapshot(self) -> Snapshot:
        with self._lock:
            strips = [replace(strip, rows=strip.rows.copy()) for strip in self._strips if strip.rows]
            on_air = sorted(self._open.values(), key=lambda result: result["frequency"])
            return Snapshot(self._now, strips, [*on_air, *self._ended])
