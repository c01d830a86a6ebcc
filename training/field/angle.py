"""Modulations of constant envelope: frequency-shift keying, chirps and the bare carrier."""

import numpy as np

from gnuradio import analog, blocks
from gnuradio.filter import firdes, interp_fir_filter_fff

from . import messages
from .draws import Rng, chance, log_uniform, phasor, pick
from .linear import SPAN, raised_cosine, smoothed_rectangle
from .waveform import Waveform

OVERSAMPLING = 6  # of the nominal bandwidth


def _frequency_pulse(rng: Rng, sps: int, shapes: dict[str, float]) -> np.ndarray:
    shape = pick(rng, shapes)
    if shape == "gaussian":
        bandwidth_time = pick(rng, {0.3: 1, 0.5: 2, rng.uniform(0.25, 1): 2})
        taps = np.convolve(firdes.gaussian(1, sps, bandwidth_time, 4 * sps + 1), np.ones(sps))
    elif shape == "root":
        taps = np.array(
            firdes.root_raised_cosine(1, sps, 1, pick(rng, {0.2: 2, rng.uniform(0.2, 0.7): 1}), SPAN * sps + 1)
        )
    elif shape == "nyquist":
        taps = raised_cosine(sps, rng.uniform(0.2, 1))
        if chance(rng, 0.5):  # pre-emphasised for an integrating receiver, as C4FM is
            taps = (
                taps - np.convolve(taps, np.r_[1, np.zeros(sps // 2 - 1), -2, np.zeros(sps // 2 - 1), 1], "same") * 0.2
            )
    else:
        taps = smoothed_rectangle(sps, pick(rng, {0.0: 3, rng.uniform(0.1, 0.6): 1}))
    return taps * sps / taps.sum()


def fsk(rng: Rng, cycles: float, order: int, index: float, shapes: dict[str, float]) -> Waveform:
    """`order` tones, `index` symbol rates apart."""
    width = (order - 1) * index + (0.7 if index < 0.7 else 1.2)
    sps = max(8, 2 * round(OVERSAMPLING * width / 2))
    taps = _frequency_pulse(rng, sps, shapes)
    count = max(int(cycles / width), 10 * order) + len(taps) // sps
    coded = order == 2 and chance(rng, 0.2 if index > 0.55 else 0.04)
    line_code = pick(rng, {messages.manchester: 3, messages.pulse_width: 1})
    indices = line_code(rng, count) if coded else messages.symbols(rng, count, order)
    sent = (2 * indices - (order - 1)).astype(np.float32)
    if chance(rng, 0.1):  # the transmitter keys up before its data begin
        sent[: int(count * rng.uniform(0.02, 0.3))] = rng.choice([0, sent[0]])
    details = {"sent": sent, "taps": taps, "index": index}
    if index > 0.9 and len(taps) == sps and chance(rng, 0.25):  # one oscillator for each tone: the phase jumps
        held = np.repeat(indices, sps)
        phase = np.pi * index / sps * np.repeat(sent, sps) * np.arange(len(held)) + rng.uniform(0, 7, order)[held]
        return Waveform(phasor(phase), [], width / sps, 1 / sps, details)
    chain = [interp_fir_filter_fff(sps, taps), analog.frequency_modulator_fc(np.pi * index / sps)]
    return Waveform(sent, chain, width / sps, 1 / sps, details)


def fsk2(rng: Rng, cycles: float) -> Waveform:
    """Any index but MSK's."""
    indices = {
        rng.uniform(0.25, 0.4): 1,
        rng.uniform(0.62, 1): 2.5,
        1.0: 1.2,
        log_uniform(rng, 1, 6): 4,
        log_uniform(rng, 6, 24): 1.2,
    }
    return fsk(rng, cycles, 2, pick(rng, indices), {"rectangle": 5, "gaussian": 4, "nyquist": 0.7, "root": 0.3})


def msk(rng: Rng, cycles: float) -> Waveform:
    index = pick(rng, {0.5: 4, rng.uniform(0.48, 0.52): 1})
    return fsk(rng, cycles, 2, index, {"rectangle": 3, "gaussian": 6, "nyquist": 0.4})


def fsk4(rng: Rng, cycles: float) -> Waveform:
    if chance(rng, 0.45):  # land-mobile radio
        return fsk(rng, cycles, 4, rng.uniform(0.22, 0.36), {"root": 5, "nyquist": 3, "gaussian": 1, "rectangle": 0.7})
    index = pick(rng, {0.5: 1, 1.0: 2, log_uniform(rng, 0.35, 4): 4})
    return fsk(rng, cycles, 4, index, {"rectangle": 5, "gaussian": 3, "root": 1, "nyquist": 1})


def swept(frequency: np.ndarray) -> Waveform:
    """A carrier that follows `frequency`, from −0.5 to 0.5 of its bandwidth."""
    chain = [analog.frequency_modulator_fc(2 * np.pi / OVERSAMPLING)]
    return Waveform(frequency.astype(np.float32), chain, 1 / OVERSAMPLING, None, {"sent": frequency})


def chirp(rng: Rng, cycles: float) -> Waveform:
    """LoRa's shifted sweeps, or an unbroken sawtooth or triangle."""
    is_lora = chance(rng, 0.6)
    chips = 2 ** int(rng.integers(5, 13)) if is_lora else int(log_uniform(rng, 16, 4000))
    cycles = max(cycles, 1.5 * chips)
    symbol, place = np.divmod(np.arange(int(cycles * OVERSAMPLING)) / (chips * OVERSAMPLING) + rng.random(), 1)
    symbol = symbol.astype(int)
    count = symbol[-1] + 1
    shifts, directions = np.zeros(count), np.ones(count)
    if is_lora:
        preamble = int(rng.integers(0, 12)) * chance(rng, 0.5)
        shifts[preamble:] = rng.random(count)[preamble:]
        directions[max(0, preamble - 2) : preamble] = -1
    elif chance(rng, 0.4):
        directions = np.resize([1, -1], count) if chance(rng, 0.6) else rng.choice([1, -1], count)
    return swept(((place + shifts[symbol]) % 1 - 0.5) * directions[symbol] * rng.choice([1, -1]))


def carrier(rng: Rng, cycles: float) -> Waveform:
    """It has no bandwidth of its own; the nominal one only sets its level against the noise."""
    return Waveform(np.ones(int(cycles * OVERSAMPLING), np.float32), [blocks.float_to_complex()], 1 / OVERSAMPLING)
