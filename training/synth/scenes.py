"""Recordings with known contents. Times are in samples, frequencies in cycles a sample."""

import numpy as np

from ...results import CARRIER, NOISE
from . import plans
from .air import Emission, at_antenna, transmit
from .draws import Rng, chance, log_uniform, pick, white_noise
from .modulations import MODULATIONS
from .receiver import PLACES, Reception, receive
from .waveform import Modulator

FEWEST_SAMPLES, MOST_SAMPLES = 12_000, 300_000


def _neighbours(rng: Rng, emission: Emission, length: int) -> list[Emission]:
    """By chance: signals on the next channels, and a spur within the emission's own band."""
    others, width = [], emission.bandwidth * pick(rng, {1.0: 1, log_uniform(rng, 0.4, 1.5): 1})
    for side in (-1, 1) if emission.label != NOISE and chance(rng, 0.15) else ():
        place = emission.frequency + side * (emission.bandwidth + width) / 2 * rng.uniform(1, 1.7)
        if abs(place) + width / 2 < 0.5 and chance(rng, 0.7):
            snr_db = emission.snr_db + rng.uniform(-12, 6 * emission.modulation.ruggedness)
            others.append(Emission(pick(rng, plans.ON_AIR), place, width, snr_db, length=length))
    if emission.label in ("MFSK", "OOK") and chance(rng, 0.12):  # on a crowded band, a weaker station may overlap
        place = emission.frequency + rng.uniform(-1, 1) * emission.bandwidth
        others.append(Emission(emission.label, place, width, emission.snr_db - rng.uniform(5, 15), length=length))
    if emission.label != CARRIER and chance(rng, 0.1):
        place = emission.frequency + rng.uniform(-0.7, 0.7) * emission.bandwidth
        share = log_uniform(rng, 0.01, 0.08) * emission.modulation.ruggedness**2
        others.append(Emission(CARRIER, place, emission.bandwidth * share, emission.snr_db, length=length))
    return others


def lone_signal(
    rng: Rng,
    label: str,
    snr_db: float,
    cycles: float,
    impaired: bool = True,
    modulator: Modulator | None = None,
) -> tuple[np.ndarray, Emission]:
    """One signal lasting about `cycles` / bandwidth, in a random receiver's band, perhaps with neighbours."""
    widths = {log_uniform(rng, 0.04, 0.3): 6, rng.uniform(0.3, 0.95): 2, log_uniform(rng, 0.003, 0.04): 1.2}
    bandwidth = log_uniform(rng, 5e-4, 0.02) if label == CARRIER else pick(rng, widths)
    near_centre = {float(np.clip(rng.normal(0, 1.5 * bandwidth), -1, 1)): 1.5, rng.normal(0, 0.03 * bandwidth): 1.2}
    offset = pick(rng, {rng.uniform(-1, 1): 6, **near_centre, 0.0: 0.5})
    longest = max(MOST_SAMPLES, 100 * cycles)
    if label == CARRIER:  # at DC it is the receiver's own
        offset, longest = rng.choice([-1, 1]) * rng.uniform(0.02, 1), log_uniform(rng, 8000, 100_000)
        modulator = modulator or (plans.spur if impaired and chance(rng, 0.5) else None)
    frequency, length = offset * (0.96 - bandwidth) / 2, int(min(cycles / bandwidth, longest))
    emission = Emission(label, frequency, bandwidth, snr_db, length=length, modulator=modulator)
    _send(rng, emission, impaired)
    quiet = max(FEWEST_SAMPLES - emission.length, 0)
    if quiet or chance(rng, 0.45):
        quiet += int(min(emission.length, 40_000) * rng.uniform(0.1, 1))
    return _received(rng, emission, quiet, impaired).samples, emission


def channel_signal(
    rng: Rng, label: str, snr_db: float, cycles: float, impaired: bool = True, modulator: Modulator | None = None
) -> tuple[Reception, Emission]:
    """As `lone_signal`, in as few samples as will do: little more than the signal's own band and time."""
    bandwidth = rng.uniform(0.2, 0.45)
    frequency, length = rng.uniform(-0.3, 0.3) * (1 - bandwidth), int(cycles / bandwidth)
    emission = Emission(label, frequency, bandwidth, snr_db, length=length, modulator=modulator)
    _send(rng, emission, impaired)
    return _received(rng, emission, int(rng.integers(300)), impaired, is_whole=chance(rng, 0.3)), emission


def _send(rng: Rng, emission: Emission, impaired: bool) -> None:
    if impaired and emission.label in plans.NARROWBAND and chance(rng, 0.06):
        room = max(0, 0.96 - 2 * abs(emission.frequency) - emission.bandwidth)
        emission.drift = rng.choice([-1, 1]) * min(emission.bandwidth * log_uniform(rng, 0.1, 6), room)
    transmit(rng, emission, impaired, may_run_over=emission.bandwidth > 0.02)


def _received(rng: Rng, emission: Emission, quiet: int, impaired: bool, is_whole: bool = True) -> Reception:
    """With `quiet` samples in all before and after it."""
    emission.start, length = int(quiet * rng.random()), emission.length + quiet
    if not impaired:
        flat = np.ones(len(PLACES))
        return Reception(at_antenna([emission], length) + white_noise(rng, length), flat, flat)
    others = _neighbours(rng, emission, length)
    for other in others:
        transmit(rng, other)
    return receive(rng, at_antenna([emission, *others], length), emission, is_whole)


def crowd(rng: Rng, count: int, length: int, snrs_db: tuple[float, float]) -> list[Emission]:
    """`count` bursts and continuous signals of every label, each in a band of its own, off DC."""
    emissions: list[Emission] = []
    while len(emissions) < count:
        label = str(rng.choice(list(MODULATIONS)))
        width = log_uniform(rng, 0.002, min(0.3, 0.9 / count)) if label != CARRIER else 0.001
        frequency = rng.uniform(-1, 1) * (0.94 - width) / 2
        apart = (abs(frequency - other.frequency) > 0.6 * (width + other.bandwidth) + 0.004 for other in emissions)
        if all(apart) and abs(frequency) > 0.003:
            duration = length if chance(rng, 0.5) else int(log_uniform(rng, min(300 / width, length), length))
            start = int(rng.integers(length - duration + 1))
            emissions.append(Emission(label, frequency, width, rng.uniform(*snrs_db), start, duration))
    return emissions
