"""Random band plans: who sends what, where and when. Times are in samples, frequencies in cycles a sample."""

from collections.abc import Callable

import numpy as np

from ...results import CARRIER, NOISE, UNKNOWN
from . import analogue, keyed
from .air import Emission
from .draws import Rng, chance, log_uniform, pick, tone, wander
from .modulations import MODULATIONS
from .waveform import Modulator, Waveform

ON_AIR = {label: modulation.on_air for label, modulation in MODULATIONS.items()}
PACKETS = {"2FSK": 5, "MSK": 3, "OOK": 3, "4FSK": 1, "QPSK": 1, "BPSK": 1, "PI4DQPSK": 0.5, "OFDM": 2, "chirp": 0.5}
WIDEBAND = {"OFDM": 5, "QPSK": 1.5, "BPSK": 1, "MSK": 1, "FM": 1, "64QAM": 0.5, "8VSB": 0.5}
NARROWBAND = {"MFSK": 4, "OOK": 3, "BPSK": 1.5, "2FSK": 1.5, "4FSK": 1, CARRIER: 0.7}
IDLING = {"2FSK": 3, "MSK": 2, "4FSK": 1.5, "BPSK": 2, "QPSK": 1.5}
SHORTEST_BURST = 40  # duration × bandwidth
MOST_CHANNELS = 420  # in a dense crowd

Plan = Callable[[Rng, int], list[Emission]]  # takes the scene's length


def _snr_db(rng: Rng) -> float:
    return pick(rng, {rng.uniform(-3, 8): 1, rng.uniform(5, 30): 3.5, rng.uniform(25, 55): 1})


def _timed(rng: Rng, emission: Emission, length: int, steady: float = 0.5) -> Emission:
    """On throughout, or starting, stopping, or both."""
    shortest = min(SHORTEST_BURST / emission.bandwidth, length)
    emission.length = length if chance(rng, steady) else int(log_uniform(rng, max(shortest, length / 300), length))
    spare = length - emission.length
    emission.start = pick(rng, {int(rng.integers(spare + 1)): 3, spare: 1.5, 0: 0.5})
    if chance(rng, 0.1) and emission.bandwidth < 0.06:  # Doppler, or a cheap oscillator warming up
        emission.drift = rng.choice([-1, 1]) * min(0.7, emission.bandwidth * log_uniform(rng, 0.3, 50))
    return emission


def _repeats(rng: Rng, first: Emission, length: int) -> list[Emission]:
    """`first`, and perhaps more bursts on its frequency: repeats, replies, or other stations taking their turns."""
    emissions, same = [first], chance(rng, 0.7)
    for _ in range(pick(rng, {0: 3, 1: 1, 4: 1})):
        last = emissions[-1]
        start = last.start + int(last.length * (1 + log_uniform(rng, 0.02, 5)))
        if (room := length - start) * first.bandwidth < SHORTEST_BURST / 4:
            break
        label, snr_db = (first.label, first.snr_db) if same else (pick(rng, ON_AIR), _snr_db(rng))
        burst = Emission(label, first.frequency, first.bandwidth, snr_db, start, min(first.length, room))
        burst.modulator = first.modulator if same else None
        emissions.append(burst)
    return emissions


def _one_design(rng: Rng, label: str) -> Modulator:
    """Transmitters of one make: each call draws the same settings, and gives another stretch of the message."""
    seed = int(rng.integers(1 << 62))

    def modulator(rng: Rng, cycles: float) -> Waveform:
        waveform = MODULATIONS[label].modulator(np.random.default_rng(seed), 1.5 * cycles)
        spare = len(waveform.samples) - int(cycles / waveform.bandwidth)
        waveform.samples = waveform.samples[rng.integers(max(spare, 1)) :]
        return waveform

    return modulator


def lone(rng: Rng, length: int) -> list[Emission]:
    """One transmitter, which the user has tuned to."""
    width = pick(rng, {log_uniform(rng, 0.002, 0.03): 2, log_uniform(rng, 0.03, 0.4): 5, rng.uniform(0.4, 1.1): 2})
    label, room = pick(rng, ON_AIR if width < 0.5 else ON_AIR | {"OFDM": 14, "OOK": 8}), max(1 - width, 0.05)
    frequency = pick(rng, {rng.uniform(-0.5, 0.5) * room: 6, rng.normal(0, 0.2) * min(width, room): 2, 0.0: 1})
    if width < 0.1 and chance(rng, 0.04):
        frequency = rng.choice([-1, 1]) * (0.5 - width * rng.uniform(0.1, 0.5))
    emission = _timed(rng, Emission(label, frequency, width, _snr_db(rng)), length, steady=0.45)
    if emission.length < length / 3:
        emission.modulator = _one_design(rng, label)
    return _repeats(rng, emission, length)


def transponders(rng: Rng, length: int) -> list[Emission]:
    """Sparse pulses that fill the band, or are wider."""
    label, modulator = pick(rng, {("OOK", keyed.replies): 3, ("pulse", keyed.pulses): 1})
    return [Emission(label, rng.normal(0, 0.03), rng.uniform(0.3, 2), rng.uniform(-12, 15), 0, length, None, modulator)]


def drifter(rng: Rng, length: int) -> list[Emission]:
    """A narrow signal from a satellite that passes overhead."""
    width = log_uniform(rng, 0.003, 0.05)
    emission = _timed(rng, Emission(pick(rng, NARROWBAND | {"OOK": 6}), 0, width, rng.uniform(5, 35)), length, 0.7)
    emission.drift = rng.choice([-1, 1]) * min(0.7, width * log_uniform(rng, 1, 50))
    emission.frequency = rng.uniform(-0.5, 0.5) * (0.9 - abs(emission.drift))
    return [emission]


def beacon(rng: Rng, length: int) -> list[Emission]:
    """A slowly keyed carrier, such as a time signal, to which the user has tuned as exactly as they can."""
    width = log_uniform(rng, min(0.02, 150 / length), 0.03)
    frequency = pick(rng, {0.0: 2, rng.normal(0, 3e-4): 2, rng.uniform(-0.45, 0.45): 1})
    return [Emission("OOK", frequency, width, rng.uniform(12, 60), 0, length, None, keyed.slow_keying)]


def looped(rng: Rng, cycles: float) -> Waveform:
    """A few symbols or a moment of sound, over and over, as from an idling or a test transmitter: a comb of lines."""
    waveform = MODULATIONS[pick(rng, IDLING)].modulator(rng, 200)
    period = waveform.samples[len(waveform.samples) // 2 :][: int(log_uniform(rng, 5, 80) / waveform.bandwidth)]
    turn = np.angle(period[-1] * period[0].conj()) / (2 * np.pi * len(period))
    samples = np.resize(period * tone(len(period), -turn), int(cycles / waveform.bandwidth) + 1)
    return Waveform(samples, waveform.bandwidth)


def combs(rng: Rng, length: int) -> list[Emission]:
    """Among other signals, some whose spectra are lines."""
    emissions = pick(rng, {lone: 1, scattered: 2})(rng, length)
    for emission in emissions[:3]:
        if emission.bandwidth < 0.4:
            choices = {(UNKNOWN, looped): 3, ("FM", analogue.fm_tones): 2, ("PM", None): 1.5}
            emission.label, emission.modulator = pick(rng, choices)
    return emissions


def scattered(rng: Rng, length: int) -> list[Emission]:
    """Signals of every kind and width, each in a band of its own. Some touch."""
    emissions: list[Emission] = []
    count, guard = int(log_uniform(rng, 2, 16)), pick(rng, {0.5: 1, 0.7: 2})
    for _ in range(count):
        width = log_uniform(rng, 0.002, min(0.4, 1.2 / count))
        frequency = rng.uniform(-0.5, 0.5)
        if all(abs(frequency - other.frequency) > guard * (width + other.bandwidth) for other in emissions):
            emissions.append(_timed(rng, Emission(pick(rng, ON_AIR), frequency, width, _snr_db(rng)), length))
    return emissions


def raster(rng: Rng, length: int) -> list[Emission]:
    """Channels on an exact grid, whose skirts may touch: all on the air, pushed to talk, or in common time slots."""
    width = log_uniform(rng, 0.008, 0.3)
    spacing = width * pick(rng, {rng.uniform(0.92, 1.1): 2, rng.uniform(1.1, 1.8): 3, log_uniform(rng, 1.8, 6): 1})
    count = int(min(log_uniform(rng, 2, 24), 1 / spacing + 2))
    first, occupancy = rng.uniform(-0.6, 0.6 - min(1.1, count * spacing)), pick(rng, {1.0: 2, rng.uniform(0.5, 1): 1})
    labels = [pick(rng, ON_AIR | {CARRIER: 0}) for _ in range(pick(rng, {1: 4, 2: 1, 6: 1.5}))]
    designs = {label: _one_design(rng, label) if chance(rng, 0.5) else None for label in labels}
    snr_db, spread_db, steady = _snr_db(rng), pick(rng, {1: 2, 6: 3, 15: 1.5}), pick(rng, {1.0: 3, 0.4: 2})
    slot = _timed(rng, Emission(labels[0], 0, width, 0), length, 0) if chance(rng, 0.15) else None
    emissions = []
    for frequency in first + spacing * np.flatnonzero(rng.random(count) < occupancy):
        label, level_db = labels[rng.integers(len(labels))], min(snr_db, 40) + rng.uniform(-1, 1) * spread_db
        emission = _timed(rng, Emission(label, frequency, width, level_db, modulator=designs[label]), length, steady)
        emission.drift = 0
        if slot:
            emission.start, emission.length = slot.start, slot.length
        emissions.append(emission)
    return emissions


def hopping(rng: Rng, length: int) -> list[Emission]:
    """Short bursts all over the band: one hopper on its channels, or many sensors on none."""
    label, width, is_one = pick(rng, PACKETS), log_uniform(rng, 0.015, 0.15), chance(rng, 0.6)
    design, snr_db, spacing = _one_design(rng, label), rng.uniform(8, 35), width * rng.uniform(0.9, 2)
    count = int(log_uniform(rng, 3, 40))
    dwell = int(min(log_uniform(rng, 60, 1500) / width, length / count * rng.uniform(0.3, 1)))
    emissions = []
    for hop in range(count):
        frequency, start = rng.uniform(-0.45, 0.45), hop * length // count
        if is_one:
            emissions.append(
                Emission(label, round(frequency / spacing) * spacing, width, snr_db, start, dwell, None, design)
            )
        else:
            own_width, start = width * log_uniform(rng, 0.6, 1.6), int(rng.integers(length - dwell))
            emissions.append(Emission(pick(rng, PACKETS), frequency, own_width, rng.uniform(5, 35), start, dwell))
    return emissions


def narrow_crowd(rng: Rng, length: int) -> list[Emission]:
    """Stations wherever their operators chose, as on the amateur bands."""
    width, label = log_uniform(rng, 0.006, 0.12), pick(rng, NARROWBAND | {"SSB": 2, CARRIER: 0})
    design, count = _one_design(rng, label), int(log_uniform(rng, 3, 30))
    span, apart = min(1, count * width * rng.uniform(1.2, 4)), pick(rng, {0.7: 2, 0.25: 1}) * width
    emissions: list[Emission] = []
    for frequency in rng.uniform(0, span, count) + rng.uniform(-0.5, 0.5 - span):
        if all(abs(frequency - other.frequency) > apart for other in emissions):
            emission = Emission(
                label, frequency, width, rng.uniform(0, 32), modulator=design if label != "SSB" else None
            )
            emissions.append(_timed(rng, emission, length, steady=0.75))
    return emissions


def dense_crowd(rng: Rng, length: int, resolution: float) -> list[Emission]:
    """Dozens or hundreds of channels, each about as narrow as the `resolution` that it is seen with."""
    spacing = log_uniform(rng, 4 * resolution, max(0.02, 6 * resolution))
    width, span = spacing * log_uniform(rng, 0.08, 0.62), min(rng.uniform(0.3, 1.1), 0.96, MOST_CHANNELS * spacing)
    places = np.arange(0, span, spacing) + rng.uniform(-0.5, 0.5 - span)
    places += rng.uniform(-1, 1, len(places)) * pick(rng, {0.0: 1, 0.12: 1, 0.25: 1}) * spacing
    labels = [pick(rng, ON_AIR | {CARRIER: 0, "OFDM": 0, "pulse": 0}) for _ in range(pick(rng, {1: 1, 5: 2}))]
    snr_db, spread_db, steady = rng.uniform(8, 32), pick(rng, {0: 1, 4: 1, 12: 1}), pick(rng, {1.0: 3, 0.6: 1})
    emissions = []
    for frequency in places[rng.random(len(places)) < pick(rng, {1.0: 1, rng.uniform(0.4, 1): 1})]:
        own_width, level_db = width * rng.uniform(0.7, 1), snr_db + rng.uniform(-1, 1) * spread_db
        emissions.append(Emission(labels[rng.integers(len(labels))], frequency, own_width, level_db))
        _timed(rng, emissions[-1], length, steady).drift = 0
    return emissions


def underlay(rng: Rng, length: int) -> list[Emission]:
    """Narrow signals on a wide one."""
    width = pick(rng, {log_uniform(rng, 0.04, 0.6): 3, log_uniform(rng, 0.4, 1.6): 1.5})
    wide = Emission(pick(rng, WIDEBAND), rng.uniform(-0.5, 0.5) * abs(1 - width), width, rng.uniform(3, 28))
    emissions = _repeats(rng, _timed(rng, wide, length, steady=0.6), length)
    for _ in range(pick(rng, {1: 3, 2: 1, 3: 1})):
        frequency = wide.frequency + rng.uniform(-0.45, 0.45) * min(width, 1)
        own_width = log_uniform(rng, max(0.0006, width / 150), width / 8)
        narrow = Emission(pick(rng, ON_AIR | {"OFDM": 0}), frequency, own_width, wide.snr_db + rng.uniform(6, 25))
        emissions.append(_timed(rng, narrow, length, steady=0.7))
    return emissions


def jammer(rng: Rng, length: int) -> list[Emission]:
    """A band of Gaussian noise. OFDM with long symbols looks the same, and only the classifier can tell them apart."""
    width = log_uniform(rng, 0.01, 0.45)
    emission = Emission(NOISE, rng.uniform(-0.5, 0.5) * (0.95 - width), width, rng.uniform(4, 32))
    return [_timed(rng, emission, length, steady=0.7)]


def spur(rng: Rng, cycles: float) -> Waveform:
    """A clock's line, which may hum, wander and step."""
    count = int(4 * cycles) + 2
    hum = 1 + chance(rng, 0.3) * rng.uniform(0, 0.15) * tone(count, log_uniform(rng, 0.005, 0.12)).real
    period = log_uniform(rng, 8, 1000)
    swing = chance(rng, 0.5) * log_uniform(rng, 0.05, period / 8) * wander(rng, count, period)
    if chance(rng, 0.4):  # a strong signal elsewhere turns the receiver's gain down while it lasts, or as it is keyed
        share, gain = pick(rng, {(rng.uniform(0.15, 1), rng.uniform(0.2, 0.8)): 1, (0.02, rng.uniform(0.55, 0.9)): 1})
        hum = hum * np.where(wander(rng, count, count * share * log_uniform(rng, 0.2, 2)) > 0, 1, gain)
    if chance(rng, 0.25):  # a distant carrier fades
        hum = hum * np.exp(rng.uniform(0.1, 0.5) * wander(rng, count, count * log_uniform(rng, 0.05, 0.5)))
    return Waveform(hum * np.exp(1j * swing), 1 / 4)


def spurs(rng: Rng, length: int) -> list[Emission]:
    """The receiver's own lines: a few anywhere, or a comb."""
    places, snr_db = rng.uniform(-0.5, 0.5, int(log_uniform(rng, 1, 7))), rng.uniform(-3, 25)
    if chance(rng, 0.3):
        spacing = log_uniform(rng, 0.04, 0.3)
        places = np.arange(-0.5 + spacing * rng.random(), 0.5, spacing)
    return [Emission(CARRIER, place, 0.002, snr_db + rng.normal(0, 5), 0, length, None, spur) for place in places]


PLANS: dict[Plan | None, float] = {
    lone: 10,
    scattered: 3.5,
    raster: 4.5,
    hopping: 1.2,
    narrow_crowd: 2,
    underlay: 2.8,
    combs: 1.8,
    transponders: 0.45,
    drifter: 0.6,
    beacon: 0.8,
    jammer: 1.6,
    None: 3.4,
}


def random_plan(rng: Rng, length: int) -> tuple[list[Emission], Emission | None]:
    """The emissions of a scene, and the one that the receiver is tuned to, if any."""
    plan = pick(rng, PLANS)
    emissions = plan(rng, length) if plan else []
    tuned = emissions[0] if plan in (lone, beacon) else None
    if plan in (hopping, narrow_crowd) and chance(rng, 0.3):
        emissions += lone(rng, length)
    if chance(rng, 0.25):
        emissions += spurs(rng, length)
    return [one for one in emissions if abs(one.frequency) < 0.5 + one.bandwidth / 2 and one.length], tuned
