"""Recordings with known contents. Times are in samples, frequencies in cycles a sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...results import NOISE, UNKNOWN
from . import strangers
from .channel import blemished, oscillator, propagation, radiate
from .draws import Rng, chance, log_uniform, pick, white_noise
from .modulators import MODULATORS
from .receiver import receive
from .waveform import Modulator

# How badly a signal may be treated, from 0 to 1. Dense constellations need, and get, better radios and links.
HARSHNESS = {"16QAM": 0.4, "64QAM": 0.35, "8PSK": 0.6, "32APSK": 0.35, UNKNOWN: 0.4}
SLOTTED = {"2FSK", "MSK", "4FSK", "BPSK", "QPSK", "OQPSK", "PI4DQPSK", "8PSK", "16QAM", "64QAM", "OFDM"}
FEWEST_SAMPLES, MOST_SAMPLES = 12_000, 300_000


@dataclass
class Emission:
    """What was sent. SNR is the mean power, pauses aside, over the noise in the nominal bandwidth."""

    label: str
    frequency: float
    bandwidth: float
    snr_db: float
    start: int = 0
    length: int = 0
    symbol_rate: float | None = None
    modulator: Modulator | None = None  # in place of the label's own


def _modulator(rng: Rng, emission: Emission) -> Modulator:
    if emission.modulator:
        return emission.modulator
    if emission.label == UNKNOWN:
        look_alikes = strangers.LOOK_ALIKES if emission.snr_db >= strangers.LOOK_ALIKE_SNR else {}
        return pick(rng, strangers.DISTINCT | look_alikes)
    return (MODULATORS | strangers.HELD_OUT | {NOISE: strangers.gaussian_band})[emission.label]


def transmit(rng: Rng, emission: Emission, impaired: bool = True) -> np.ndarray:
    """The emission at the antenna, against noise of unit power. Sets its true `length` and `symbol_rate`."""
    harshness = HARSHNESS.get(emission.label, 1.0)
    waveform = _modulator(rng, emission)(rng, emission.length * emission.bandwidth + 16)
    path = propagation(rng, waveform.bandwidth, harshness) if impaired else []
    samples = radiate(waveform, emission.bandwidth, path)[: max(emission.length, MOST_SAMPLES)]
    emission.length = len(samples)
    if waveform.symbol_rate:
        emission.symbol_rate = waveform.symbol_rate * emission.bandwidth / waveform.bandwidth
    if not impaired:
        shift = oscillator(rng, len(samples), emission.frequency, 0, 0)
        return samples * shift * np.float32(np.sqrt(emission.bandwidth * 10 ** (emission.snr_db / 10)))
    samples = blemished(rng, samples, emission.frequency, emission.bandwidth, harshness)
    samples *= np.sqrt(emission.bandwidth * 10 ** (emission.snr_db / 10) / np.mean(np.abs(samples) ** 2))
    if emission.label in SLOTTED and chance(rng, 0.14):  # time slots, or packets in quick succession
        on = log_uniform(rng, 100, 900)
        slot, place = np.divmod(np.arange(len(samples)) * emission.bandwidth, on + log_uniform(rng, 5, 250))
        levels = np.exp(rng.normal(0, 0.4 * harshness * chance(rng, 0.4), int(slot[-1]) + 1))
        samples *= levels[slot.astype(int)].astype(np.float32)
        samples *= (np.minimum(place, on - place) / rng.uniform(0.1, 3)).clip(0, 1).astype(np.float32)
    return samples


def _add(air: np.ndarray, samples: np.ndarray, start: int) -> None:
    part = air[start : start + len(samples)]
    part += samples[: len(part)]


def lone_signal(
    rng: Rng,
    label: str,
    snr_db: float,
    cycles: float,
    impaired: bool = True,
    modulator: Modulator | None = None,
) -> tuple[np.ndarray, Emission]:
    """One signal lasting about `cycles` / bandwidth, in a random receiver's band, perhaps with a neighbour."""
    widths = {log_uniform(rng, 0.04, 0.3): 6, rng.uniform(0.3, 0.95): 2, log_uniform(rng, 0.003, 0.04): 1.2}
    bandwidth = log_uniform(rng, 5e-4, 0.02) if label == "carrier" else pick(rng, widths)
    offset = pick(
        rng,
        {
            rng.uniform(-1, 1): 6,
            np.clip(rng.normal(0, 1.5 * bandwidth), -1, 1): 1.5,
            rng.normal(0, 0.03 * bandwidth): 1.2,
            0.0: 0.5,
        },
    )
    if label == "carrier":  # at DC it is the receiver's own
        offset = rng.choice([-1, 1]) * rng.uniform(0.02, 1)
    length = min(
        cycles / bandwidth, log_uniform(rng, 8000, 100_000) if label == "carrier" else max(MOST_SAMPLES, 100 * cycles)
    )
    frequency = offset * (0.96 - bandwidth) / 2
    emission = Emission(label, frequency, bandwidth, snr_db, length=int(length), modulator=modulator)
    samples = transmit(rng, emission, impaired)

    quiet = max(FEWEST_SAMPLES - len(samples), 0)
    if quiet or chance(rng, 0.45):
        quiet += int(min(len(samples), 40_000) * rng.uniform(0.1, 1))
    emission.start = int(quiet * rng.random())
    air = np.zeros(len(samples) + quiet, np.complex64)
    _add(air, samples, emission.start)
    if not impaired:
        return air + white_noise(rng, len(air)), emission
    width = bandwidth * log_uniform(rng, 0.4, 1.5)
    place = emission.frequency + rng.choice([-1, 1]) * (bandwidth + width) / 2 * rng.uniform(1.1, 1.8)
    if chance(rng, 0.08) and abs(place) + width / 2 < 0.5 and label != NOISE:
        neighbour = Emission(
            str(rng.choice(list(MODULATORS))), place, width, snr_db + rng.uniform(-12, 5), length=len(air)
        )
        _add(air, transmit(rng, neighbour), 0)
    return receive(rng, air, emission.frequency, bandwidth, HARSHNESS.get(label, 1.0)), emission


def band(rng: Rng, emissions: Sequence[Emission], length: int, impaired: bool = True) -> np.ndarray:
    """`emissions` over white noise of unit power."""
    air = white_noise(rng, length)
    for emission in emissions:
        wanted = emission.length
        _add(air, transmit(rng, emission, impaired)[:wanted], emission.start)
        emission.length = min(emission.length, wanted, length - emission.start)
    return air


def crowd(rng: Rng, count: int, length: int, snrs_db: tuple[float, float]) -> list[Emission]:
    """`count` bursts and continuous signals of every label, each in a band of its own, off DC."""
    emissions: list[Emission] = []
    while len(emissions) < count:
        label = str(rng.choice(list(MODULATORS)))
        width = log_uniform(rng, 0.002, min(0.3, 0.9 / count)) if label != "carrier" else 0.001
        frequency = rng.uniform(-1, 1) * (0.94 - width) / 2
        apart = (abs(frequency - other.frequency) > 0.6 * (width + other.bandwidth) + 0.004 for other in emissions)
        if all(apart) and abs(frequency) > 0.003:
            duration = length if chance(rng, 0.5) else int(log_uniform(rng, min(300 / width, length), length))
            start = int(rng.integers(length - duration + 1))
            emissions.append(Emission(label, frequency, width, rng.uniform(*snrs_db), start, duration))
    return emissions
