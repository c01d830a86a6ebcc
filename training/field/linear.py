"""Constellations through a pulse-shaping filter, on-off keying and OFDM."""

import numpy as np
from scipy import fft
from scipy.signal import lfilter

from gnuradio import blocks, digital
from gnuradio.filter import firdes, interp_fir_filter_ccf

from ..constellations import psk, qam
from . import messages
from .draws import Rng, chance, log_uniform, pick
from .waveform import Waveform

SPS = 8  # samples a symbol
SPAN = 12  # symbols in a shaping filter


def smoothed_rectangle(length: int, edge: float) -> np.ndarray:
    """A pulse of `length` samples whose edges take the share `edge` of it."""
    window = np.hanning(round(edge * length) + 3)[1:-1]
    return np.convolve(np.ones(length), window / window.sum())


def raised_cosine(sps: int, roll_off: float) -> np.ndarray:
    root = firdes.root_raised_cosine(1, sps, 1, roll_off, SPAN * sps + 1)
    taps = np.convolve(root, root)[SPAN * sps // 2 : -SPAN * sps // 2]
    return taps / taps.max()


def _pulse(rng: Rng, unshaped: float, bells: float = 0.05) -> tuple[np.ndarray, float]:
    """Taps, and their bandwidth in symbol rates."""
    if chance(rng, unshaped):
        return smoothed_rectangle(SPS, pick(rng, {0.0: 2, rng.uniform(0.2, 1.2): 1})), 2.0
    if chance(rng, bells):  # bells that overlap little, as in PSK31 and simulcast P25
        return np.hanning(int(SPS * rng.uniform(1.3, 2.2)) + 2) ** rng.uniform(0.5, 1), 1.7
    roll_off = pick(rng, {0.35: 2, rng.uniform(0.15, 0.5): 6, rng.uniform(0.5, 1): 1.5, rng.uniform(0.08, 0.15): 0.4})
    if chance(rng, 0.12):
        return raised_cosine(SPS, roll_off), 1 + roll_off
    return np.array(firdes.root_raised_cosine(1, SPS, 1, roll_off, SPAN * SPS + 1)), 1 + roll_off


def shaped(rng: Rng, cycles: float, points: np.ndarray, turn: float = 0.0, unshaped: float = 0.06) -> Waveform:
    """Symbols from `points`, each rotated `turn` radians further than the one before."""
    taps, width = _pulse(rng, unshaped)
    count, order = int(cycles / width) + SPAN, len(points)
    indices = (
        messages.manchester(rng, count) if order == 2 and chance(rng, 0.08) else messages.symbols(rng, count, order)
    )
    if turn:
        indices = np.cumsum(indices) % order  # the data are in the phase steps
    sent = (points[indices] * np.exp(1j * turn * np.arange(count))).astype(np.complex64)
    return Waveform(sent, [interp_fir_filter_ccf(SPS, taps)], width / SPS, 1 / SPS, {"sent": sent, "taps": taps})


def oqpsk(rng: Rng, cycles: float) -> Waveform:
    """I and Q take turns, half a symbol apart."""
    taps, width = _pulse(rng, 0.04, bells=0)  # with bells it would be MSK
    count = 2 * (int(cycles / width) + SPAN)
    halves = (rng.choice([-1, 1], count) * np.resize([1, 1j], count)).astype(np.complex64)
    return Waveform(
        halves, [interp_fir_filter_ccf(SPS // 2, taps)], width / SPS, 1 / SPS, {"sent": halves, "taps": taps}
    )


def ook(rng: Rng, cycles: float) -> Waveform:
    """On-off or amplitude keying, by an oscillator that may pull or restart as it is keyed."""
    sps = pick(rng, {8: 5, 16: 3, 48: 1.5, 200: 0.7})
    width = max(2, sps / 8)  # slow, hard keying is as wide as its edges make it
    count = max(int(cycles / width), 24)
    chips = messages.keying(rng, count) if chance(rng, 0.93) else messages.symbols(rng, count, 4) / 3
    chips[0] = chips[-1] = 1
    rest = pick(rng, {0.0: 6, rng.uniform(0.02, 0.5): 1})
    sent = (rest + (1 - rest) * chips).astype(np.complex64)
    if chance(rng, 0.2):
        pulses = np.cumsum(np.diff(chips, prepend=0) > 0)
        sent *= np.exp(1j * rng.normal(0, log_uniform(rng, 0.1, 5), pulses[-1] + 1)[pulses]).astype(np.complex64)
    taps = smoothed_rectangle(sps, pick(rng, {0.0: 3, rng.uniform(0.05, 0.6): 3, 1.2: 0.6}))
    if sps == 8 and chance(rng, 0.2):
        taps = np.array(firdes.root_raised_cosine(sps, sps, 1, rng.uniform(0.2, 0.6), SPAN * sps + 1))
    details = {"sent": sent, "taps": taps}
    if not chance(rng, 0.3):
        return Waveform(sent, [interp_fir_filter_ccf(sps, taps)], width / sps, 1 / sps, details)
    # The oscillator is off frequency, and perhaps overshoots, while each pulse begins.
    level = np.repeat(np.abs(sent), sps)
    settled = lfilter(*_settling(sps * log_uniform(rng, 0.05, 1)), level)
    unsettled = (level - settled).clip(0)
    pulled = np.repeat(sent, sps) * (1 + rng.uniform(-0.5, 0.5) * unsettled)
    pulled = pulled * np.exp(1j * np.cumsum(unsettled) * rng.normal(0, 2.5) / sps)
    edges = interp_fir_filter_ccf(1, smoothed_rectangle(1, 1))
    return Waveform(pulled.astype(np.complex64), [edges], width / sps, 1 / sps, {"sent": sent, "taps": np.ones(sps)})


def _settling(samples: float) -> tuple[list[float], list[float]]:
    pole = np.exp(-1 / samples)
    return [1 - pole], [1, -pole]


def ofdm(rng: Rng, cycles: float) -> Waveform:
    """Subcarriers with pilots, training symbols and unused resource blocks, behind a cyclic prefix."""
    used = 2 * int(min(pick(rng, {52: 1, log_uniform(rng, 16, 700): 4}), max(cycles / 4, 24)) / 2)
    size = 1 << (4 * used).bit_length()
    prefix = int(size * pick(rng, {1 / 4: 4, 1 / 8: 3, 1 / 14: 2 if used < 400 else 0.5, rng.uniform(0.06, 0.3): 2}))
    count = int(cycles / used * size / (size + prefix)) + 2
    points = qam(pick(rng, {4: 3, 16: 2, 64: 2})) if chance(rng, 0.88) else psk(2)
    grid = rng.choice(points, (count, used)) / np.sqrt(np.mean(np.abs(points) ** 2))
    if chance(rng, 0.6):
        spacing, stagger = int(rng.integers(4, 24)), int(rng.integers(0, 4))
        pilots = (np.arange(used) + stagger * np.arange(count)[:, None]) % spacing == 0
        grid = np.where(pilots, rng.choice([-1, 1], used) * rng.uniform(1, 1.5), grid)
    if used > 70 and chance(rng, 0.2):
        loaded = rng.random((count // 7 + 1, used // 12 + 1)) < rng.uniform(0.3, 0.9)
        grid *= np.maximum(np.kron(loaded, np.ones((7, 12)))[:count, :used], rng.random((count, used)) < 0.1)
    if count > 10 and chance(rng, 0.45):  # packets from near and far, each opening with repeating patterns
        packet, place = np.divmod(np.arange(count) + rng.integers(8), int(log_uniform(rng, 8, 80)))
        gap = pick(rng, {0: 1, int(rng.integers(1, 5)): 2})
        grid[place < 4] = grid[0]
        grid[place < 2] = 2 * grid[0] * (np.arange(used) % 4 == 2)
        levels = np.exp(rng.normal(0, 0.7 * rng.random(), packet[-1] + 1))
        grid = np.roll(grid * (levels[packet] * (place <= place.max() - gap))[:, None], 1, axis=0)
    bins = np.arange(used) - used // 2
    spectrum = np.zeros((count, size), np.complex64)
    spectrum[:, bins + (bins >= 0) * chance(rng, 0.7)] = grid  # most leave the centre unused
    taper = int(prefix * pick(rng, {0.0: 2, 0.25: 1}))
    chain = [blocks.stream_to_vector(8, size), digital.ofdm_cyclic_prefixer(size, size + prefix, taper)]
    details = {"sent": spectrum, "prefix": prefix}
    return Waveform(fft.ifft(spectrum).astype(np.complex64).ravel(), chain, (used + 1) / size, None, details)
