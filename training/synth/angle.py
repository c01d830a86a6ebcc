"""Modulations of constant envelope: frequency-shift keying, phase modulation, chirps and the bare carrier."""

import numpy as np

from . import messages
from .draws import Rng, chance, log_uniform, phasor, pick, tone
from .shaping import (
    frequency_modulated,
    gaussian,
    pulse_shaped,
    raised_cosine,
    root_raised_cosine,
    side_lobe_room,
    smoothed_rectangle,
)
from .waveform import Waveform

OVERSAMPLING = 4  # of the nominal bandwidth
KEYED_SHAPES = {"rectangle": 5, "gaussian": 3, "root": 0.5}


def _frequency_pulse(rng: Rng, sps: int, shape: str) -> np.ndarray:
    if shape == "gaussian":
        taps = gaussian(sps, pick(rng, {0.3: 1, 0.5: 2, rng.uniform(0.25, 1): 2, 2.0: 0.5}))
    elif shape == "smooth":  # as the weak-signal modes are
        taps = gaussian(sps, pick(rng, {1.0: 1, 2.0: 2}))
    elif shape == "root":
        taps = root_raised_cosine(sps, pick(rng, {0.2: 2, rng.uniform(0.2, 0.7): 1}))
    elif shape == "nyquist":
        taps = raised_cosine(sps, rng.uniform(0.2, 1))
        if chance(rng, 0.5):  # pre-emphasised for an integrating receiver, as C4FM is
            taps = 1.4 * taps - 0.2 * (np.roll(taps, sps // 2) + np.roll(taps, -(sps // 2)))
    else:
        taps = smoothed_rectangle(sps, pick(rng, {0.0: 3, rng.uniform(0.1, 0.6): 1}))
    return taps * sps / taps.sum()


def _data(rng: Rng, count: int, order: int, index: float) -> np.ndarray:
    if order > 2:
        values, period = messages.symbols(rng, count, order), int(log_uniform(rng, 100, 3000))
        if order == 4 and chance(rng, 0.1):  # headers on the outer tones alone, as pagers send
            return np.where(np.arange(count) % period < period * rng.uniform(0.05, 0.4), values // 2 * 3, values)
        return values * (rng.random(count) > 0.5 * (order > 8 and chance(rng, 0.15)))  # JT65's sync tone
    if 0.45 < index < 0.55:
        codes = {None: 20, messages.spread: 4, messages.manchester: 0.7}
    else:
        codes = {None: 14, messages.manchester: 3, messages.pulse_width: 1, messages.start_stop: 3 * (index > 0.8)}
    code = pick(rng, codes)
    return code(rng, count) if code else messages.symbols(rng, count, 2)


def fsk(rng: Rng, cycles: float, order: int, index: float, shapes: dict[str, float]) -> Waveform:
    """`order` tones, `index` symbol rates apart."""
    width, shape = (order - 1) * index + (0.7 if index < 0.7 else 1.2), pick(rng, shapes)
    count = max(int(cycles / width) + 1, min(10 * order, 40))
    sps = max(6, 2 * round(OVERSAMPLING * width / 2))
    sps *= side_lobe_room(rng, count * sps) if shape == "rectangle" else 1
    taps, indices = _frequency_pulse(rng, sps, shape), _data(rng, count, order, index)
    sent = (2 * indices - (order - 1)).astype(np.float32)
    if chance(rng, 0.1):  # the transmitter keys up before its data begin
        sent[: int(min(count, 1500) * rng.uniform(0.02, 0.3))] = pick(rng, {0: 1, sent[0]: 1})
    frequency = pulse_shaped(sent, taps * index / sps / 2, sps)
    if index > 0.9 and len(taps) == sps and chance(rng, 0.25):  # one oscillator for each tone: the phase jumps
        samples = phasor(2 * np.pi * (frequency * np.arange(len(frequency)) + rng.random(order)[indices].repeat(sps)))
    else:
        samples = frequency_modulated(frequency)
    return Waveform(samples, width / sps, 1 / sps, {"sent": sent, "taps": taps, "index": index})


def fsk2(rng: Rng, cycles: float) -> Waveform:
    """Any index but MSK's."""
    indices = {
        rng.uniform(0.25, 0.4): 1.3,
        rng.uniform(0.62, 1): 2.5,
        pick(rng, {1.0: 3, 2.0: 1}): 1.5,
        log_uniform(rng, 1, 6): 4,
        log_uniform(rng, 6, 24): 1.4,
    }
    return fsk(rng, cycles, 2, pick(rng, indices), {"rectangle": 5, "gaussian": 4, "nyquist": 0.7, "root": 0.3})


def msk(rng: Rng, cycles: float) -> Waveform:
    index = pick(rng, {0.5: 4, rng.uniform(0.48, 0.52): 1})
    return fsk(rng, cycles, 2, index, {"rectangle": 3.5, "gaussian": 6, "nyquist": 0.4})


def fsk4(rng: Rng, cycles: float) -> Waveform:
    if chance(rng, 0.45):  # land-mobile radio
        return fsk(rng, cycles, 4, rng.uniform(0.22, 0.36), {"root": 5, "nyquist": 3, "gaussian": 1, "rectangle": 0.7})
    index = pick(rng, {0.5: 1, 1.0: 2.5, log_uniform(rng, 0.35, 4): 4})
    return fsk(rng, cycles, 4, index, {"rectangle": 5, "gaussian": 3, "smooth": 1, "root": 1, "nyquist": 1})


def mfsk(rng: Rng, cycles: float) -> Waveform:
    order = pick(rng, {8: 8, 6: 1, 12: 0.7, 16: 2.5, 32: 1, 64: 0.5, int(rng.integers(5, 20)): 1})
    index = pick(rng, {1.0: 5, 2.0: 1.5, log_uniform(rng, 0.5, 3): 2})
    waveform = fsk(rng, cycles, order, index, {"rectangle": 5, "smooth": 4, "gaussian": 0.7})
    if chance(rng, 0.08):  # each tone swells and fades, as in Olivia
        assert waveform.symbol_rate
        waveform.samples *= 1 - rng.uniform(0.2, 0.7) * tone(len(waveform.samples), waveform.symbol_rate).real
    return waveform


def pm(rng: Rng, cycles: float) -> Waveform:
    """Data that swing the phase by less than a quarter turn, directly or on a subcarrier, so that a carrier remains."""
    periods = pick(rng, {0: 1, 1: 2, int(rng.integers(2, 12)): 2})  # of the subcarrier, in a symbol
    width = 2 + 2 * periods
    sps = 2 * OVERSAMPLING * width
    sent = 2 * messages.symbols(rng, int(cycles / width) + 2, 2).astype(np.float32) - 1
    pulse = np.sin(2 * np.pi * periods * (np.arange(sps) + 0.5) / sps) if periods else np.ones(sps)
    if periods == 1 or chance(rng, 0.3):
        pulse = np.sign(pulse)
    index, taps = rng.uniform(0.6, 1.3), np.convolve(pulse, smoothed_rectangle(1, pick(rng, {0: 1, 5: 1})))
    return Waveform(phasor(index * pulse_shaped(sent, taps, sps)), width / sps, 1 / sps, {"sent": sent, "taps": taps})


def swept(frequency: np.ndarray) -> Waveform:
    """A carrier that follows `frequency`, from −0.5 to 0.5 of its bandwidth."""
    return Waveform(frequency_modulated(frequency / OVERSAMPLING), 1 / OVERSAMPLING, None, {"sent": frequency})


def chirp(rng: Rng, cycles: float) -> Waveform:
    """LoRa's shifted sweeps, or an unbroken sawtooth or triangle."""
    is_lora = chance(rng, 0.6)
    chips = 2 ** int(rng.integers(5, 13)) if is_lora else int(log_uniform(rng, 16, 4000))
    cycles = max(cycles, 1.5 * chips)
    sweeps = np.arange(int(cycles * OVERSAMPLING)) / (chips * OVERSAMPLING) + rng.random()
    symbol = sweeps.astype(int)
    count = symbol[-1] + 1
    shifts, directions = np.zeros(count), np.ones(count)
    if is_lora:
        preamble = int(rng.integers(0, 12)) * chance(rng, 0.5)
        shifts[preamble:] = rng.random(count)[preamble:]
        directions[max(0, preamble - 2) : preamble] = -1
    elif chance(rng, 0.4):
        directions = np.resize([1, -1], count) if chance(rng, 0.6) else rng.choice([1, -1], count)
    places = sweeps + shifts[symbol]
    return swept((places - np.floor(places) - 0.5) * (directions * pick(rng, {1: 1, -1: 1}))[symbol])


def carrier(rng: Rng, cycles: float) -> Waveform:
    """It has no bandwidth of its own; the nominal one only sets its level against the noise."""
    return Waveform(tone(int(cycles * OVERSAMPLING) + 1, 0), 1 / OVERSAMPLING)
