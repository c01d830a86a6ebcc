"""Random choices that the generator makes everywhere."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import accumulate
from typing import TypeVar

import numpy as np
from scipy import fft

Rng = np.random.Generator
T = TypeVar("T")


def chance(rng: Rng, probability: float) -> bool:
    return bool(rng.random() < probability)


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def pick(rng: Rng, weights: Mapping[T, float]) -> T:
    """One key, in proportion to its weight."""
    totals = list(accumulate(weights.values()))
    return list(weights)[bisect_left(totals, rng.random() * totals[-1])]


def _polar(radius: np.ndarray | float, angle: np.ndarray) -> np.ndarray:
    values = np.empty(angle.shape, np.complex64)
    values.real, values.imag = radius * np.cos(angle), radius * np.sin(angle)
    return values


def white_noise(rng: Rng, count: int) -> np.ndarray:
    """Complex Gaussian noise of unit power."""
    # Box and Muller's method, since NumPy vectorises it and so is three times as fast as at drawing normal values.
    uniform = rng.random((2, count), np.float32)
    return _polar(np.sqrt(-np.log(1 - uniform[0])), uniform[1] * np.float32(2 * np.pi))


def wander(rng: Rng, count: int, period: float) -> np.ndarray:
    """A real random curve of about unit variance that changes over `period` samples."""
    knots = rng.standard_normal(int(count / period) + 2)
    return (np.interp(np.arange(count) / period + rng.random(), np.arange(len(knots)), knots) * 1.2).astype(np.float32)


def phasor(phase: np.ndarray) -> np.ndarray:
    """exp(j × phase) as complex64; several times faster than the complex exponential."""
    turns = phase / (2 * np.pi)
    return _polar(1.0, (turns - np.rint(turns)).astype(np.float32) * np.float32(2 * np.pi))


def tone(count: int, frequency: float, phase: float = 0.0) -> np.ndarray:
    """A complex exponential, as the outer product of two short ones."""
    side = int(count**0.5) + 1
    steps = 2 * np.pi * frequency * np.arange(side)
    return (phasor(side * steps + phase)[:, None] * phasor(steps)).ravel()[:count]


def mean_power(samples: np.ndarray) -> float:
    return float(np.vdot(samples, samples).real) / max(len(samples), 1)


def frequencies(count: int) -> np.ndarray:
    """The frequency of each bin, in cycles a sample, of the transform that `filtered` uses."""
    return fft.fftfreq(fft.next_fast_len(count)).astype(np.float32)


def filtered(samples: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """`samples` through a filter given at `frequencies(len(samples))`."""
    return fft.ifft(fft.fft(samples, len(gains)) * gains.astype(np.complex64))[: len(samples)]
