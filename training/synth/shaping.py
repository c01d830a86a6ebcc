"""Pulse shapes and interpolation. `sps` is samples a symbol."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from .draws import Rng, phasor, pick

SPAN = 12  # symbols in a shaping filter
MOST_SAMPLES = 120_000  # of a waveform that is oversampled further for the sake of its side lobes


def smoothed_rectangle(length: int, edge: float) -> np.ndarray:
    """A pulse of `length` samples whose edges take the share `edge` of it."""
    window = np.hanning(round(edge * length) + 3)[1:-1]
    return np.convolve(np.ones(length), window / window.sum())


def _times(sps: int, span: int) -> np.ndarray:
    """In symbols, a hair off the points where the formulas below divide zero by zero."""
    return np.arange(-span * sps // 2, span * sps // 2 + 1) / sps + 1e-6


def root_raised_cosine(sps: int, roll_off: float, span: int = SPAN) -> np.ndarray:
    times = _times(sps, span)
    swing = np.sin(np.pi * times * (1 - roll_off)) + 4 * roll_off * times * np.cos(np.pi * times * (1 + roll_off))
    return swing / (np.pi * times * (1 - (4 * roll_off * times) ** 2))


def raised_cosine(sps: int, roll_off: float) -> np.ndarray:
    times = _times(sps, SPAN)
    return np.sinc(times) * np.cos(np.pi * roll_off * times) / (1 - (2 * roll_off * times) ** 2)


def gaussian(sps: int, bandwidth_time: float) -> np.ndarray:
    """A rectangle of one symbol through a Gaussian filter, as in GMSK."""
    bell = np.exp(-2 * (np.pi * bandwidth_time * _times(sps, 4)) ** 2 / np.log(2))
    return np.convolve(bell / bell.sum(), np.ones(sps))


def side_lobe_room(rng: Rng, samples: float) -> int:
    """By how much to oversample a hard-keyed waveform of this length further, so that its side lobes reach far."""
    return int(max(1, min(pick(rng, {1: 2, 3: 1, 8: 1}), MOST_SAMPLES // samples)))


def pulse_shaped(symbols: np.ndarray, taps: np.ndarray, sps: int) -> np.ndarray:
    """`sps` samples for each symbol. The peak of the first symbol's pulse is within its own samples."""
    span, kind = -(-len(taps) // sps), np.complex64 if np.iscomplexobj(symbols) else np.float32
    phases, padded = np.zeros(span * sps, kind), np.zeros(len(symbols) + span - 1, kind)
    phases[: len(taps)] = taps
    padded[span // 2 : span // 2 + len(symbols)] = symbols
    return np.dot(sliding_window_view(padded, span), phases.reshape(span, sps)[::-1]).ravel()


def interpolated(samples: np.ndarray, factor: int) -> np.ndarray:
    """Real or complex `samples` at `factor` times their rate."""
    if factor == 1:
        return samples
    times = _times(factor, 2 * SPAN)
    return pulse_shaped(samples, np.sinc(times) * np.kaiser(len(times), 7), factor)


def analytic(samples: np.ndarray) -> np.ndarray:
    """Real `samples` less their negative frequencies."""
    size = fft.next_fast_len(len(samples))
    return fft.ifft(2 * fft.rfft(samples, size), size)[: len(samples)]


def frequency_modulated(frequency: np.ndarray) -> np.ndarray:
    """A carrier that follows `frequency`, in cycles a sample."""
    return phasor(2 * np.pi * np.cumsum(frequency, dtype=float))
