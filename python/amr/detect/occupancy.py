"""The occupied band of a power spectrum. It defines bandwidth, both in results and in the scene network's truth."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from .spectrogram import short_spectra

BINS_IN_BAND = 96  # the resolution, so that what counts as a line does not depend on a signal's length or rate
MOST_SPECTRA = 96
LINE_REACH = 2  # bins on each side that a Hann window spreads a line over
FAINTEST_SIDEBANDS = 1e-3  # relative to their carrier; above the window's leakage
WIDEST_SKIRTS = 3
_SHARES = np.array([0.005, 0.05, 0.95, 0.995])


class Occupancy(NamedTuple):
    """In cycles a sample."""

    low: float
    high: float
    centre: float  # a dominant carrier if there is one near the middle, otherwise midway

    @property
    def width(self) -> float:
        return self.high - self.low


def spectrum(samples: np.ndarray, bandwidth: float) -> np.ndarray:
    """Welch's estimate, with DC in the middle, for a signal about `bandwidth` wide. White noise reads its power."""
    size = 2 * fft.next_fast_len(int(max(8, min(BINS_IN_BAND / bandwidth, len(samples), 1 << 15) / 2)), real=True)
    padded = np.zeros(len(samples) + size, np.complex64)  # so that the window does not hide a short burst's ends
    padded[size // 2 : size // 2 + len(samples)] = samples
    hop = max(size // 3, len(samples) // MOST_SPECTRA)
    return fft.fftshift(short_spectra(padded, size, hop).sum(axis=0)) * np.float32(hop / len(samples))


def line_at_peak(power: np.ndarray) -> slice:
    top = int(power.argmax())
    return slice(max(0, top - LINE_REACH), top + LINE_REACH + 1)


def _balanced_power(power: np.ndarray, line: slice, axis: float) -> float:
    """The power outside `line` that has a twin on the other side of `axis`."""
    rest = power.copy()
    rest[line] = 0
    twice = round(2 * axis)
    rest = np.convolve(rest, np.full(5, 0.2), "same")[max(0, twice - len(rest) + 1) : twice + 1]
    return float(np.minimum(rest, rest[::-1]).sum())


def occupied(excess: np.ndarray) -> Occupancy:
    """The band that holds 99% of a `spectrum` less its noise, with two changes that keep it on the modulation.

    A dominant carrier counts for no more than its sidebands. The band is at most three times the one that holds 90%,
    so that keying clicks and clipping do not set it.
    """
    power, size = np.maximum(excess, 0, dtype=float), len(excess)
    line = line_at_peak(power)
    carrier = power[line].sum() + 1e-300
    sidebands, carrier_at = power.sum() - carrier, line.start + power[line] @ np.arange(len(power[line])) / carrier
    has_carrier = carrier > sidebands
    if (
        has_carrier
        and sidebands > FAINTEST_SIDEBANDS * carrier
        and _balanced_power(power, line, carrier_at) > 0.4 * sidebands
    ):
        power[line] *= sidebands / carrier
    total = np.concatenate([[0], np.cumsum(power)])
    lowest, low, high, highest = np.interp(_SHARES * total[-1], total, np.arange(size + 1) - 0.5).tolist()
    reach = (high - low) * (WIDEST_SKIRTS - 1) / 2
    low, high = max(lowest, low - reach), min(highest, high + reach)
    # One tone of an FSK signal, or a spur on the flank, can dominate too; a carrier sits near the middle.
    centre = (
        float(carrier_at) if has_carrier and abs(carrier_at - (low + high) / 2) < (high - low) / 5 else (low + high) / 2
    )
    return Occupancy(*((place - size // 2) / size for place in (low, high, centre)))
