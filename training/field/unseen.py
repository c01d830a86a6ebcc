"""Impairments and framings that the generator lacks. Only calibration sees them, to judge the unforeseen."""

import numpy as np
from scipy import fft, signal

from ..dataset import Dataset, complex_frames
from ..synth.draws import Rng, chance, mean_power, phasor, tone, wander

UNSEEN_SHARE = 0.6  # of the signals


def _group_delay(rng: Rng, samples: np.ndarray) -> np.ndarray:
    """An IF filter's, which rises towards the band's edges."""
    places = fft.fftfreq(len(samples)) / 0.2
    return fft.ifft(fft.fft(samples) * phasor(rng.normal(0, 0.5) * places**2 + rng.normal(0, 0.5) * places**3))


def _am_to_pm(rng: Rng, samples: np.ndarray) -> np.ndarray:
    """A travelling-wave tube turns the phase with the power."""
    return samples * phasor(rng.normal(0, 0.2) * np.abs(samples) ** 2)


def _notch(rng: Rng, samples: np.ndarray) -> np.ndarray:
    distance = (fft.fftfreq(len(samples)) - rng.uniform(-0.15, 0.15)) / rng.uniform(0.002, 0.03)
    return fft.ifft(fft.fft(samples) * (1 - rng.uniform(0.4, 1) / (1 + 1j * distance)))


def _clock_jitter(rng: Rng, samples: np.ndarray) -> np.ndarray:
    """A sound card's or a network stream's timing."""
    times = 4 * (np.arange(len(samples)) + rng.uniform(0.1, 1) * wander(rng, len(samples), rng.uniform(300, 3000)))
    return np.interp(times, np.arange(4 * len(samples)), signal.resample(samples, 4 * len(samples)))


def _retunes(rng: Rng, samples: np.ndarray) -> np.ndarray:
    """Doppler correction, which moves the frequency in steps."""
    steps = np.cumsum(rng.random(len(samples)) < 2 / len(samples))
    return samples * phasor(np.cumsum(steps * rng.normal(0, 0.02)))


def _misframed(rng: Rng, samples: np.ndarray) -> np.ndarray:
    """As if the detector had the bandwidth and the centre wrong."""
    resampled = signal.resample(samples, max(2, int(len(samples) * rng.uniform(0.7, 1.5))))
    return resampled * tone(len(resampled), rng.normal(0, 0.04))


IMPAIRMENTS = (_group_delay, _am_to_pm, _notch, _clock_jitter, _retunes, _misframed)


def with_unseen_impairments(data: Dataset, seed: int) -> Dataset:
    """All frames of one signal get the same."""
    frames, length = np.array(data.frames[:]), data.frames.shape[2]
    for row, samples in enumerate(complex_frames(frames)):
        rng = np.random.default_rng([seed, data.columns["signal"][row]])
        if chance(rng, UNSEEN_SHARE) and len(samples := np.trim_zeros(samples, "b")) > 1:
            samples = IMPAIRMENTS[rng.integers(len(IMPAIRMENTS))](rng, samples)[:length]
            samples = np.pad(samples / mean_power(samples) ** 0.5, (0, length - len(samples)))
            frames[row] = samples.real, samples.imag
    return Dataset(frames, data.classes, data.snr, data.labels, data.columns)
