"""The recent past of a band: spectra and signals, added by a flowgraph's threads and read by the window's."""

import threading
from collections import deque
from dataclasses import dataclass, field, replace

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


class History:
    def __init__(self, seconds: float) -> None:
        self.seconds, self.changes, self._now = seconds, 0, 0.0
        self._lock = threading.Lock()
        self._strips: deque[Strip] = deque(maxlen=MOST_STRIPS)
        self._open: dict[int, Report] = {}
        self._ended: deque[Report] = deque(maxlen=MOST_ENDED)

    def _strip_for(self, start: float, sample_rate: float, center_freq: float) -> Strip:
        """The latest, unless the radio has been retuned or enough samples were lost to show."""
        if self._strips:
            latest = self._strips[-1]
            is_joined = abs(start - self._now) < self.seconds / ROWS
            if is_joined and (latest.sample_rate, latest.center_freq) == (sample_rate, center_freq):
                return latest
        row_samples = max(round(self.seconds / ROWS * sample_rate / BINS), 1) * BINS
        self._strips.append(Strip(center_freq, sample_rate, row_samples, start))
        self._waiting, self._sum, self._summed = np.zeros(0, np.complex64), np.zeros(BINS), 0
        return self._strips[-1]

    def add_samples(self, samples: np.ndarray, start: float, sample_rate: float, center_freq: float) -> None:
        with self._lock:
            strip = self._strip_for(start, sample_rate, center_freq)
            self._now = start + len(samples) / sample_rate
            waiting = np.concatenate([self._waiting, samples]) if len(self._waiting) else samples
            spectra, self._waiting = power_rows(waiting), waiting[len(waiting) // BINS * BINS :].copy()
            while len(spectra):
                taken, spectra = np.split(spectra, [(strip.row_samples - self._summed) // BINS])
                self._sum, self._summed = self._sum + taken.sum(axis=0, dtype=float), self._summed + taken.size
                if self._summed == strip.row_samples:
                    strip.rows.append(decibels(self._sum * BINS / self._summed).astype(np.float32))
                    strip.end = self._now - (spectra.size + len(self._waiting)) / sample_rate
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
