"""Carrier, bandwidths, power and SNR from a Welch spectrum. Frequencies are in cycles a sample."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

SEGMENTS = 16  # that a frame is divided into, before overlap
FEWEST_BINS = 32
OCCUPIED_SHARE = 0.99
TINY = 1e-300


@dataclass
class SpectralEstimates:
    """One value per frame."""

    carrier: np.ndarray  # the centroid of the power above the noise
    bandwidth: np.ndarray  # holds 99% of that power
    bandwidth_3db: np.ndarray
    power_db: np.ndarray  # of the signal alone
    snr_db: np.ndarray  # within `bandwidth`


def welch(frames: np.ndarray) -> tuple[np.ndarray, int]:
    """Each frame's power in each bin, lowest frequency first, and the number of segments averaged."""
    bins = min(frames.shape[1], max(FEWEST_BINS, frames.shape[1] // SEGMENTS))
    window = np.hanning(bins + 2)[1:-1]
    segments = np.lib.stride_tricks.sliding_window_view(frames, bins, axis=1)[:, :: max(1, bins // 2)]
    spectra = fft.fft(segments * window.astype(np.float32))
    power = np.square(np.abs(spectra), dtype=np.float64).mean(axis=1) / (bins * np.sum(window**2))
    return fft.fftshift(power, axes=1), segments.shape[1]


def _smoothed(power: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """A moving mean along each row, over that row's odd width."""
    total = np.pad(power.cumsum(axis=1), ((0, 0), (1, 0)))
    bins, reach = np.arange(power.shape[1]), widths[:, None] // 2
    low, high = np.maximum(bins - reach, 0), np.minimum(bins + reach + 1, power.shape[1])
    return (np.take_along_axis(total, high, 1) - np.take_along_axis(total, low, 1)) / (high - low)


def _span(chosen: np.ndarray) -> np.ndarray:
    """Bins from the first to the last that is chosen in each row."""
    return chosen.shape[1] - chosen[:, ::-1].argmax(axis=1) - chosen.argmax(axis=1)


def _occupied_bins(power: np.ndarray) -> np.ndarray:
    total = power.cumsum(axis=1)
    tail = total[:, -1:] * (1 - OCCUPIED_SHARE) / 2
    return _span((total >= tail) & (total - power <= total[:, -1:] - tail))


def half_power_width(power: np.ndarray) -> np.ndarray:
    """The −3 dB bandwidth of each row, smoothed in proportion so that a chance peak does not set the level."""
    level = _smoothed(power, _occupied_bins(power * (power > power.max(axis=1, keepdims=True) / 8)) // 5)
    return _span(level >= level.max(axis=1, keepdims=True) / 2) / power.shape[1]


def estimate_spectrum(frames: np.ndarray) -> SpectralEstimates:
    """Estimates for the one signal in each complex frame. A fifth of the band must hold only noise."""
    power, segments = welch(frames)
    bins, rows = power.shape[1], np.ones(len(power), int)
    spread = 1.2 / np.sqrt(segments)  # of one bin of noise, relative to its mean
    # First a level that is surely noise, then the mean of all that is near it.
    level = _smoothed(power, 5 * rows)
    lowest = np.quantile(level, 0.1, axis=1, keepdims=True)
    quiet = level <= lowest * (1 + 3.5 * spread)
    noise = (power * quiet).sum(axis=1, keepdims=True) / quiet.sum(axis=1, keepdims=True)
    excess = np.maximum(power - noise, 0) * (level > noise * (1 + 3 * spread))
    excess = np.where(excess.any(axis=1, keepdims=True), excess, TINY)  # noise alone: the whole band, with no power

    signal, occupied = excess.sum(axis=1), _occupied_bins(excess)
    least = np.maximum(noise[:, 0] * occupied * 1e-3, 1e-30)
    return SpectralEstimates(
        carrier=excess @ fft.fftshift(fft.fftfreq(bins)) / signal,
        bandwidth=occupied / bins,
        bandwidth_3db=half_power_width(excess),
        power_db=10 * np.log10(np.maximum(signal, least)),
        snr_db=10 * np.log10(np.maximum(signal, least) / (least * 1e3)),
    )
