"""The sweep rate of chirps, and LoRa's spreading factor."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from ..dsp.excerpt import Excerpt, power
from .lines import vertex
from .runs import smoothed

SPREADING_FACTORS = range(5, 13)
LEAST_COHERENCE = 0.45  # of the lag product with one tone; shifts and the sweep's return cost the rest


class Sweep(NamedTuple):
    slope: float  # Hz a second, of most sweeps
    spreading_factor: int | None  # if the sweeps are shifted to carry data

    @property
    def width(self) -> float:
        """Hz, given a spreading factor."""
        return (abs(self.slope) * 2 ** (self.spreading_factor or 0)) ** 0.5


def _slope(excerpt: Excerpt) -> float | None:
    """The frequency gains the same in every interval, but for the few that hold a jump."""
    found = None
    for cycles in (2, 8, 32, 128, 512):
        lag = round(cycles * excerpt.cycle)
        if len(excerpt.samples) < 6 * lag:
            break
        turns = excerpt.samples[lag:] * excerpt.samples[:-lag].conj()
        bends = (turns[lag:] * turns[:-lag].conj())[:: max(1, lag // 4)]
        mean = bends.sum() / (np.abs(bends).sum() + 1e-30)
        if abs(mean) < LEAST_COHERENCE:
            break
        if abs(np.angle(mean)) > 0.1:
            found = float(np.angle(mean)) / (2 * np.pi) * (excerpt.rate / lag) ** 2
            break
    return found


def dechirped(excerpt: Excerpt, slope: float, seconds: float, hop: float = 1.0) -> np.ndarray:
    """The power spectrum of each block of so many `seconds`, once the sweep is taken out. Each row sums to 1."""
    length = round(seconds * excerpt.rate)
    if not 0 < length <= len(excerpt.samples):
        return np.zeros((0, 1))
    starts = np.arange(0, len(excerpt.samples) - length + 1, hop * seconds * excerpt.rate).astype(int)
    times = (np.arange(length) - length / 2) / excerpt.rate
    blocks = excerpt.samples[starts[:, None] + np.arange(length)] * np.exp(-1j * np.pi * slope * times**2).astype("c8")
    spectra = power(fft.fft(blocks, fft.next_fast_len(2 * length)))
    return spectra / (spectra.sum(axis=1, keepdims=True) + 1e-30)


def _sharpened(excerpt: Excerpt, slope: float) -> tuple[float, float]:
    """From the tone in the product at a quarter of a sweep's lag; also the share of the power that is in it."""
    lag = max(1, round(excerpt.bandwidth / abs(slope) * excerpt.rate / 6))
    length = min(6 * lag, len(excerpt.samples) - lag)
    if length < 8:
        return slope, 0.0
    turns = excerpt.samples[lag:] * excerpt.samples[:-lag].conj()
    size = fft.next_fast_len(4 * length)
    spectrum = power(fft.fft(turns[: len(turns) // length * length].reshape(-1, length), size)).sum(axis=0)
    peak = int(spectrum.argmax())
    tone = ((vertex(np.sqrt(spectrum), peak) / size + 0.5) % 1 - 0.5) * excerpt.rate
    return tone * excerpt.rate / lag, float(spectrum[peak] / (spectrum.sum() + 1e-30) * size / length)


def find_sweep(excerpt: Excerpt) -> Sweep | None:
    if not (rough := _slope(excerpt)):
        return None
    slope, share = _sharpened(excerpt, rough)
    if share < 0.15 or not 0.6 < slope / rough < 1.6:
        return None
    lowest, highest = np.quantile(smoothed(excerpt.frequency, excerpt.cycle), [0.1, 0.9])
    factor = round(exact := np.log2(((highest - lowest) / 0.8) ** 2 / abs(slope)))
    if factor not in SPREADING_FACTORS or abs(exact - factor) > 0.35:
        return Sweep(slope, None)
    # A plain sawtooth has one sweep after another at the same frequency, or at one that drifts evenly.
    sweep = Sweep(slope, factor)
    spectra = dechirped(excerpt, slope, sweep.width / abs(slope))
    steps = np.diff(spectra.argmax(axis=1)) / spectra.shape[1] * excerpt.rate / sweep.width
    is_shifted = len(steps) >= 3 and np.mean(np.abs((np.diff(steps) + 0.5) % 1 - 0.5) > 0.04) > 0.15
    return sweep if is_shifted else Sweep(slope, None)
