"""Power spectra for display."""

import numpy as np
from scipy import fft

BINS = 1024
QUIETEST = 1e-20
_WINDOW = np.hanning(BINS + 1)[:-1].astype(np.float32) / np.float32(BINS / 2)


def power_rows(samples: np.ndarray) -> np.ndarray:
    """One row of BINS for each whole block of samples, lowest frequency first. A full-scale tone gives 1."""
    with np.errstate(over="ignore", invalid="ignore"):
        spectra = fft.fft(samples[: len(samples) // BINS * BINS].reshape(-1, BINS) * _WINDOW)
        power = spectra.real**2 + spectra.imag**2
    return fft.fftshift(np.nan_to_num(power, copy=False, posinf=0), axes=1)


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + QUIETEST)


def colour_range(rows_db: np.ndarray) -> tuple[float, float]:
    """From the noise floor to the strongest signals."""
    heard = rows_db[rows_db > 10 * np.log10(2 * QUIETEST)]
    floor, peak = np.percentile(heard, [20, 99.9]) if len(heard) else (-100, 0)
    return float(floor), float(max(peak, floor + 20))
