"""Power spectra for display."""

from functools import lru_cache

import numpy as np
from scipy import fft

BINS = 1024
QUIETEST = 1e-20


@lru_cache(maxsize=4)
def _window(size: int) -> np.ndarray:
    return np.hanning(size + 1)[:-1].astype(np.float32) / np.float32(size / 2)


def power_rows(samples: np.ndarray, size: int = BINS) -> np.ndarray:
    """One row of `size` bins for each whole block of samples, lowest frequency first. A full-scale tone gives 1."""
    with np.errstate(over="ignore", invalid="ignore"):
        spectra = fft.fft(samples[: len(samples) // size * size].reshape(-1, size) * _window(size))
        power = spectra.real**2 + spectra.imag**2
    return fft.fftshift(np.nan_to_num(power, copy=False, posinf=0), axes=1)


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + QUIETEST)


def colour_range(rows_db: np.ndarray) -> tuple[float, float]:
    """From the noise floor to the strongest signals."""
    heard = rows_db[rows_db > 10 * np.log10(2 * QUIETEST)]
    floor, peak = np.percentile(heard, [20, 99.9]) if len(heard) else (-100, 0)
    return float(floor), float(max(peak, floor + 20))
