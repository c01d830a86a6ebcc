"""A stretch of one signal's samples, and narrower or faster views of it. Frequencies are in Hz."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import fft

SLOPE = 0.2  # the outer share of a band, over which its filter falls to zero
PADDING_CYCLES = 8  # of silence after the samples, so that a filter does not wrap their end round to their start

Response = Callable[[np.ndarray], np.ndarray]  # a filter's gain at each distance from its centre


def power(values: np.ndarray) -> np.ndarray:
    return values.real**2 + values.imag**2


def flat_top(distance: np.ndarray, width: float) -> np.ndarray:
    """The gain of a filter that has fallen smoothly to zero at half of `width` from its centre."""
    ramp = ((1 - np.abs(distance) * (2 / width)) / SLOPE).clip(0, 1)
    return ramp * ramp * (3 - 2 * ramp)


@dataclass(frozen=True)
class Excerpt:
    """Unbroken samples of about unit power that hold a signal of `bandwidth`, at `snr` within that while it is on."""

    samples: np.ndarray
    rate: float
    bandwidth: float
    snr: float  # a ratio of powers
    centre: float = 0.0  # what is at zero in `samples`, counted from the signal's own frequency
    start: float = 0.0  # seconds
    room: tuple[float, float] = (-1e15, 1e15)  # on the scale of `centre`; beyond it are the signal's neighbours

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    @property
    def cycle(self) -> float:
        """Samples in 1 ÷ bandwidth, which is the signal's own unit of time."""
        return self.rate / self.bandwidth

    @property
    def cycles(self) -> float:
        return self.duration * self.bandwidth

    @cached_property
    def spectrum(self) -> np.ndarray:
        padding = min(len(self.samples), int(PADDING_CYCLES * self.cycle))
        return fft.fft(self.samples, fft.next_fast_len(len(self.samples) + padding + 1, real=True))

    @cached_property
    def power(self) -> np.ndarray:
        return power(self.samples)

    @cached_property
    def frequency(self) -> np.ndarray:
        """From each sample to the next."""
        return np.angle(self.samples[1:] * self.samples[:-1].conj()) * np.float32(self.rate / (2 * np.pi))

    @cached_property
    def turns(self) -> np.ndarray:
        """The unwrapped phase of each sample."""
        return np.concatenate([[0], np.cumsum(self.frequency, dtype=float)]) / self.rate

    def part(self, first: int, end: int) -> "Excerpt":
        first = max(0, first)
        return replace(self, samples=self.samples[first:end], start=self.start + first / self.rate)

    def during(self, start: float, end: float) -> "Excerpt":
        return self.part(round((start - self.start) * self.rate), max(0, round((end - self.start) * self.rate)))

    def band(self, width: float, rate: float, centre: float = 0.0, response: Response | None = None) -> "Excerpt":
        """What lies within `width` round `centre`, at `rate` or a little more."""
        length = len(self.spectrum)
        step, size = self.rate / length, fft.next_fast_len(int(max(rate, width) / self.rate * length) + 2, real=True)
        shift, reach = round((centre - self.centre) / step), int(width / 2 / step)
        low, high = (int((edge - self.centre) / step) for edge in self.room)
        low, high = max(low, -(length // 2)) - shift, min(high, (length - 1) // 2) - shift
        offsets = np.arange(max(-reach, low), min(reach, high) + 1)
        distance = offsets.astype(np.float32) * np.float32(step)
        gains = response(np.abs(distance)) if response else flat_top(distance, width)
        bins = np.zeros(size, np.complex64)
        bins[offsets] = self.spectrum[offsets + shift] * (gains * np.float32(size / length))
        samples = fft.ifft(bins, overwrite_x=True)[: max(1, len(self.samples) * size // length)]
        return replace(self, samples=samples, rate=size * step, centre=self.centre + shift * step)

    def at(self, instants: np.ndarray) -> np.ndarray:
        return interpolated(self.samples, instants)


class Probe(NamedTuple):
    """A signal whose samples can be read where they are needed, from the detector's history or from a cut."""

    read: Callable[[float, float, float], Excerpt]  # from a start to an end, and at least this wide round its centre
    start: float  # seconds; all from here to `end` can be read
    end: float
    bandwidth: float
    frequency: float  # of the signal, on the air


def interpolated(values: np.ndarray, instants: np.ndarray) -> np.ndarray:
    """Between samples, linearly. Beyond the ends, the end's value."""
    index = np.floor(instants).astype(np.intp)
    first = values.take(index, mode="clip")
    return first + (values.take(index + 1, mode="clip") - first) * (instants - index).astype(values.real.dtype)
