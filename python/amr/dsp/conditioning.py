"""Bringing a signal to the centre, the rate and the noise that a model was trained on. Rates are per sample."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import fft

LINE_SIGNIFICANCE = 16.0  # a line's power over its surroundings'; noise reaches it once in ten million bins
SURROUNDINGS = 256  # bins
EDGE_SAMPLES = 12  # at each end of a resampled stretch, in the input's samples, that wrapping round spoils
NOISE_SAMPLES = 1 << 16


class Form(NamedTuple):
    """What to do to a signal."""

    carrier: float  # goes to zero
    step: float  # input samples to each output sample
    noise: float  # the input's own density, which is continued beyond its band
    added_noise: float  # density, for a signal that is cleaner than any in training
    passed: float = 0.5  # how far from the carrier the input has its noise


@cache
def _noise() -> np.ndarray:
    """Always the same, so that results repeat."""
    return np.random.default_rng(0).normal(0, 0.5**0.5, 2 * NOISE_SAMPLES).astype(np.float32).view(np.complex64)


def dither(count: int, density: float) -> np.ndarray:
    return np.resize(_noise()[:count], count) * np.float32(density**0.5)


def shifted(samples: np.ndarray, frequency: float) -> np.ndarray:
    """With `frequency` moved to zero."""
    turns = (frequency * np.arange(len(samples)) % 1).astype(np.float32) * np.float32(-2 * np.pi)
    return samples * (np.cos(turns) + 1j * np.sin(turns))


def conditioned(samples: np.ndarray, form: Form) -> np.ndarray:
    """All of `samples` but their very ends."""
    padded = fft.next_fast_len(len(samples) + EDGE_SAMPLES)
    bins, size = fft.fft(shifted(samples, form.carrier), padded, norm="ortho"), max(2, round(padded / form.step))
    reach = min(size // 2, int(form.passed * padded))
    kept = np.arange(-reach, reach)
    spectrum = dither(size, form.noise + form.added_noise)
    spectrum[kept] = bins[kept] + spectrum[kept] * np.float32(
        (form.added_noise / (form.noise + form.added_noise)) ** 0.5
    )
    edge = int(EDGE_SAMPLES / form.step) * (form.step != 1)
    return fft.ifft(spectrum, overwrite_x=True)[edge : int(len(samples) / form.step) - edge]


def carrier_line(samples: np.ndarray, reach: float, orders: tuple[int, ...]) -> float | None:
    """The carrier within `reach` of zero, from the line that it leaves in the first of these powers that has one."""
    samples = samples / np.float32(np.sqrt(np.mean(np.abs(samples) ** 2)) + 1e-30)
    size = fft.next_fast_len(4 * len(samples))
    for order in orders:
        raised = samples**order / (np.abs(samples) ** max(0, order - 4) + 1e-9)
        power, near = np.abs(fft.fft(raised, size)) ** 2, max(4, int(min(order * reach, 0.5) * size))
        peak = int(power.take(np.arange(-near, near), mode="wrap").argmax()) - near
        around = power.take(np.arange(peak - 2 * SURROUNDINGS, peak + 2 * SURROUNDINGS), mode="wrap")
        if power[peak] > LINE_SIGNIFICANCE * np.quantile(around, 0.7):
            return peak / size / order
    return None


def has_spreading_code(samples: np.ndarray, chip_rate: float) -> bool:
    """Whether the steps from chip to chip repeat, as a code's do whatever the data."""
    lag = max(1, round(1 / chip_rate))
    steps = samples[lag:] * samples[:-lag].conj()
    echo = np.abs(fft.ifft(np.abs(fft.fft(steps - steps.mean())) ** 2))[4 * lag : len(steps) // 2] ** 2
    return bool(len(echo) and echo.max() > LINE_SIGNIFICANCE * np.quantile(echo, 0.8))
