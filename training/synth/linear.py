"""Constellations through a pulse-shaping filter."""

import numpy as np

from ...models.constellations import pam, rings
from . import messages
from .draws import Rng, chance, log_uniform, pick, tone
from .shaping import SPAN, pulse_shaped, raised_cosine, root_raised_cosine, side_lobe_room, smoothed_rectangle
from .waveform import Waveform

SPS = 4  # samples a symbol, which leaves room for an amplifier's distortion


def _pulse(rng: Rng, cycles: float, unshaped: float, bells: float = 0.05) -> tuple[np.ndarray, int, float]:
    """Taps, their samples a symbol, and their bandwidth in symbol rates."""
    if chance(rng, unshaped):
        sps = 8 * side_lobe_room(rng, 4 * cycles)
        return smoothed_rectangle(sps, pick(rng, {0.0: 2, rng.uniform(0.2, 1.2): 1})), sps, 2.0
    if chance(rng, bells):  # bells that overlap little, as in PSK31 and simulcast P25
        length = pick(rng, {2.0: 1, rng.uniform(1.3, 2.2): 2})
        return np.hanning(int(8 * length) + 1) ** pick(rng, {1.0: 1, rng.uniform(0.5, 1): 1}), 8, 1.7
    roll_off = pick(rng, {0.35: 2, rng.uniform(0.15, 0.5): 6, rng.uniform(0.5, 1): 1.5, rng.uniform(0.05, 0.2): 1.5})
    if chance(rng, 0.1):
        return raised_cosine(SPS, roll_off), SPS, 1 + roll_off
    return root_raised_cosine(SPS, roll_off, 2 * SPAN if roll_off < 0.25 else SPAN), SPS, 1 + roll_off


def shaped(rng: Rng, cycles: float, points: np.ndarray, turn: float = 0.0, unshaped: float = 0.05) -> Waveform:
    """Symbols from `points`, each rotated `turn` radians further than the one before."""
    taps, sps, width = _pulse(rng, cycles, unshaped, 0.15 if len(points) == 2 else 0.05 * (len(points) <= 8))
    count, order = int(cycles / width) + 2, len(points)
    if order == 2 and chance(rng, 0.14):
        indices = pick(rng, {messages.manchester: 4, messages.spread: 3})(rng, count)
    else:
        indices = messages.symbols(rng, count, order)
    if order <= 8 and chance(rng, 0.1):  # a burst opens with a bare carrier, and probes the channel in BPSK
        place, period = np.arange(count), int(log_uniform(rng, 40, 400))
        indices = np.where(place % period < period * rng.uniform(0, 0.3), indices % 2 * (order // 2), indices)
        indices[: int(min(count, 1500) * rng.uniform(0.03, 0.3))] = 0
    if turn:
        indices = np.cumsum(indices) % order  # the data are in the phase steps
    sent = points.astype(np.complex64)[indices]
    if turn:
        sent *= tone(count, turn / (2 * np.pi))
    elif order >= 8 and chance(rng, 0.15):  # headers and pilots in a sturdier constellation, as in DVB-S2
        period = int(rng.integers(200, 2000))
        header = (np.arange(count) + rng.integers(period)) % period < period * rng.uniform(0.01, 0.06)
        sent[header] = np.std(points) * np.exp(0.25j * np.pi) * 1j ** rng.integers(4, size=header.sum())
    return Waveform(pulse_shaped(sent, taps, sps), width / sps, 1 / sps, {"sent": sent, "taps": taps})


def apsk16(rng: Rng, cycles: float) -> Waveform:
    """The ring ratios span those of DVB-S2."""
    return shaped(rng, cycles, rings([4, 12], [1, rng.uniform(2.55, 3.2)]), unshaped=0)


def apsk32(rng: Rng, cycles: float) -> Waveform:
    share = rng.random()
    points = rings([4, 12, 16], [1, 2.5 + 0.4 * share, 4.25 + 1.1 * share])
    points[16:] *= np.exp(1j * np.pi / 16) if chance(rng, 0.75) else 1
    return shaped(rng, cycles, points, unshaped=0)


def oqpsk(rng: Rng, cycles: float) -> Waveform:
    """I and Q take turns, half a symbol apart."""
    taps, sps, width = _pulse(rng, cycles, 0.04, bells=0)  # with bells it would be MSK
    if chance(rng, 0.35):  # satellites favour gentle filters, which keep the envelope even
        roll_off = pick(rng, {1.0: 1, rng.uniform(0.5, 1): 1})
        taps, sps, width = root_raised_cosine(SPS, roll_off), SPS, 1 + roll_off
    count = 2 * (int(cycles / width) + 2)
    halves = (2 * rng.integers(2, size=count) - 1) * np.resize(np.array([1, 1j], np.complex64), count)
    return Waveform(pulse_shaped(halves, taps, sps // 2), width / sps, 1 / sps, {"sent": halves, "taps": taps})


def vsb(rng: Rng, cycles: float) -> Waveform:
    """Eight real levels with one sideband cut away, and a pilot at the edge that the carrier is on."""
    roll_off, count = pick(rng, {0.115: 3, rng.uniform(0.08, 0.25): 1}), int(2 * cycles) + 2
    levels = pam(8).real[rng.integers(8, size=count)] + pick(rng, {1.25: 4, rng.uniform(0.7, 2): 1})
    taps = root_raised_cosine(SPS, roll_off, 2 * SPAN)  # as wide as half the symbol rate
    sent = levels.astype(np.float32) * tone(count, pick(rng, {0.25: 1, -0.25: 1}))
    return Waveform(pulse_shaped(sent, taps, SPS // 2), (1 + roll_off) / SPS, 2 / SPS, {"sent": sent, "taps": taps})
