"""Random choices that the generator makes everywhere."""

from collections.abc import Mapping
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
    totals = np.cumsum(list(weights.values()))
    return list(weights)[int(np.searchsorted(totals, rng.random() * totals[-1]))]


def white_noise(rng: Rng, count: int) -> np.ndarray:
    """Complex Gaussian noise of unit power."""
    return rng.standard_normal(2 * count, np.float32).view(np.complex64) * np.float32(0.5**0.5)


def wander(rng: Rng, count: int, period: float) -> np.ndarray:
    """A real random curve of about unit variance that changes over `period` samples."""
    knots = rng.standard_normal(int(count / period) + 2)
    return np.interp(np.arange(count) / period + rng.random(), np.arange(len(knots)), knots) * 1.2


def phasor(phase: np.ndarray) -> np.ndarray:
    """exp(j × phase) as complex64; several times faster than the complex exponential."""
    turns = phase / (2 * np.pi)
    wrapped = ((turns - np.rint(turns)) * (2 * np.pi)).astype(np.float32)
    return np.stack([np.cos(wrapped), np.sin(wrapped)], axis=-1).view(np.complex64)[..., 0]


def frequencies(count: int) -> np.ndarray:
    """The frequency of each bin, in cycles a sample, of the transform that `filtered` uses."""
    return fft.fftfreq(fft.next_fast_len(count)).astype(np.float32)


def filtered(samples: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """`samples` through a filter given at `frequencies(len(samples))`."""
    return fft.ifft(fft.fft(samples, len(gains)) * gains.astype(np.complex64))[: len(samples)]
