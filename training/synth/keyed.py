"""Carriers that are switched: on-off keying and pulses."""

import numpy as np
from scipy.signal import lfilter

from . import messages
from .draws import Rng, chance, log_uniform, phasor, pick, wander
from .shaping import frequency_modulated, pulse_shaped, root_raised_cosine, side_lobe_room, smoothed_rectangle
from .waveform import Waveform

OVERSAMPLING = 4  # of a pulse's nominal bandwidth


def _settled(level: np.ndarray, samples: float) -> np.ndarray:
    pole = np.exp(-1 / samples)
    return lfilter(np.array([1 - pole], np.float32), np.array([1, -pole], np.float32), level)


def _cheap_oscillator(rng: Rng, samples: np.ndarray, sps: int) -> np.ndarray:
    """It is off frequency while each pulse begins, sinks as its supply does, and wanders."""
    level = np.abs(samples)
    unsettled = (level - _settled(level, sps * log_uniform(rng, 0.05, 1))).clip(0)
    frequency = unsettled * np.float32(chance(rng, 0.6) * rng.normal(0, 0.4))
    if chance(rng, 0.5):
        frequency += _settled(level, sps * log_uniform(rng, 1, 100)) * rng.normal() * log_uniform(rng, 0.1, 1.5)
    if chance(rng, 0.5):
        frequency += wander(rng, len(level), sps * log_uniform(rng, 5, 300)) * log_uniform(rng, 0.02, 0.6)
    frequency -= np.dot(frequency, level) / level.sum()
    return samples * (1 + rng.uniform(-0.5, 0.5) * unsettled) * frequency_modulated(frequency / sps)


def _replies(rng: Rng, count: int) -> np.ndarray:
    """Short pulse-position packets from near and far, at random times, as transponders send."""
    chips, length, idle = np.zeros(count), 2 * int(rng.integers(40, 130)), log_uniform(rng, 0.05, 60)
    first = 0
    while first < count:
        packet = np.r_[rng.random(16) < 0.3, messages.manchester(rng, length)][: count - first]
        chips[first : first + len(packet)] = packet * (log_uniform(rng, 0.15, 1) if first else 1)
        first += int(len(packet) * (1 + rng.exponential(idle))) + 1
    return chips


def ook(rng: Rng, cycles: float, are_replies: bool = False) -> Waveform:
    """On-off or amplitude keying, by an oscillator that may pull or restart as it is keyed."""
    # In symbol rates: slow, hard keying is as wide as its edges make it.
    width = 2 if are_replies else pick(rng, {2: 8, 6: 1.5, 25: 0.7})
    count = max(int(cycles / width), 24)
    sps = 4 * width * side_lobe_room(rng, 4 * width * count)
    code = _replies if are_replies else pick(rng, {messages.keying: 17, _replies: 2 * (width == 2), None: 0.7})
    chips = code(rng, count) if code else messages.symbols(rng, count, 4) / 3
    chips[0] = 1
    rest = pick(rng, {0.0: 6, rng.uniform(0.02, 0.5): code is not _replies})
    sent = (rest + (1 - rest) * chips).astype(np.complex64)
    if code is _replies:  # each from a transmitter with a frequency error of its own
        packets = np.cumsum(np.diff(np.maximum.accumulate(np.arange(count) * (chips > 0)), prepend=0) > 12)
        sent *= frequency_modulated(rng.normal(0, log_uniform(rng, 0.003, 0.08), packets[-1] + 1)[packets])
    elif chance(rng, 0.2):
        pulses = np.cumsum(np.diff(chips, prepend=0) > 0)
        sent *= phasor(rng.normal(0, log_uniform(rng, 0.1, 5), pulses[-1] + 1))[pulses]
    taps = smoothed_rectangle(sps, pick(rng, {0.0: 3, rng.uniform(0.05, 0.6): 3, 1.2: 0.6}))
    if width == 2 and chance(rng, 0.1):
        taps = root_raised_cosine(sps, rng.uniform(0.2, 0.6))
    samples = pulse_shaped(sent, taps, sps)
    if code is not _replies and chance(rng, 0.35):
        samples = _cheap_oscillator(rng, samples, sps)
    return Waveform(samples, width / sps, 1 / sps, {"sent": sent, "taps": taps})


def replies(rng: Rng, cycles: float) -> Waveform:
    return ook(rng, cycles, are_replies=True)


def slow_keying(rng: Rng, cycles: float) -> Waveform:
    """A time code or Morse. The carrier may only drop, and carry a faint code in its phase between the drops."""
    width = pick(rng, {2: 1, 6: 2, 25: 1})
    sps, code = 16 * width, pick(rng, {messages.time_code: 2, messages.morse: 1})
    chips = code(rng, max(int(cycles / width), 40) + 10)[rng.integers(10) :]
    rest = pick(rng, {0.0: 1, rng.uniform(0.05, 0.35): 2 * (code is messages.time_code)})
    sent, taps = (rest + (1 - rest) * chips).astype(np.complex64), smoothed_rectangle(sps, rng.uniform(0, 0.4))
    samples = pulse_shaped(sent, taps, sps)
    if chance(rng, 0.3):
        samples *= phasor(log_uniform(rng, 0.03, 0.3) * wander(rng, len(samples), log_uniform(rng, 2, 12)))
    return Waveform(samples, width / sps, 1 / sps, {"sent": sent, "taps": taps})


def _one_pulse(rng: Rng) -> np.ndarray:
    """Plain, bell-shaped, swept or coded in phase."""
    kind, chips = pick(rng, {"plain": 2, "bell": 3, "swept": 3, "coded": 1.5}), int(log_uniform(rng, 7, 100))
    if kind == "plain":
        return smoothed_rectangle(2 * OVERSAMPLING, rng.uniform(0, 0.6))
    if kind == "bell":
        return np.hanning(4 * OVERSAMPLING) * np.exp(-np.linspace(0, rng.uniform(0, 3), 4 * OVERSAMPLING))
    if kind == "coded":
        return np.repeat(1j ** (rng.integers(4, size=chips // 2) * pick(rng, {2: 2, 1: 1})), 2 * OVERSAMPLING)
    times, bend = np.linspace(-1, 1, 2 * chips * OVERSAMPLING), pick(rng, {0.01: 3, rng.uniform(0.5, 1.3): 1})
    return frequency_modulated(np.tan(bend * times) / np.tan(bend) * pick(rng, {1: 1, -1: 1}) / OVERSAMPLING / 2)


def pulses(rng: Rng, cycles: float) -> Waveform:
    """Radar and navigation pulses: evenly spaced, staggered, in pairs or in groups, with long gaps."""
    pulse = _one_pulse(rng)
    group, inner = pick(rng, {1: 5, 2: 2, 8: 2}), int(len(pulse) * rng.uniform(1.5, 6))
    period = group * inner + len(pulse) * group * log_uniform(rng, 4, 25 if len(pulse) > 100 else 60)
    count = int(max(cycles * OVERSAMPLING, 2.2 * period))
    gaps = period * (1 + pick(rng, {0.0: 3, 0.1: 1, 0.45: 1}) * rng.uniform(-1, 1, int(count / period) + 1))
    starts = np.add.outer(np.cumsum(gaps).astype(int) - int(gaps[0]), inner * np.arange(group))
    levels = np.exp(rng.normal(0, pick(rng, {0.0: 2, 0.5: 1}), (len(starts), 1))) * np.ones(group)
    levels = levels * phasor(np.pi * rng.integers(2, size=starts.shape) * pick(rng, {0: 1, 1: 1, 0.7: 1}))
    samples, inside = np.zeros(count + len(pulse), np.complex64), starts < count
    samples[starts[inside][:, None] + np.arange(len(pulse))] = levels[inside][:, None] * pulse
    return Waveform(samples, 1 / OVERSAMPLING, None, {"pulse": pulse, "starts": starts[inside]})
