"""Invented protocols, each recorded several times: what the signature learns to tell apart.

A family is a modulation. A protocol is one draw of its pulse shape, index, framing and time slots.
"""

from functools import partial

import numpy as np

from ...results import CARRIER, UNKNOWN
from ..constellations import grid, pam, psk, qam, rings
from ..dataset import Dataset
from ..field import angle, linear, strangers
from ..field.channel import radiate
from ..field.draws import Rng, chance, log_uniform, phasor, pick
from ..field.examples import FRAME_CYCLES, FRAME_LENGTH, example
from ..field.modulators import MODULATORS
from ..field.waveform import Modulator, Waveform
from ..generation import Recipe

RECORDINGS = 4  # of each protocol
MOST_FRAMES = 2  # of each recording
SNRS_DB = (5, 36)
CYCLES = 5 * FRAME_CYCLES
BANDWIDTH = 0.2  # cycles a sample, of the transmission that the recordings are cut from
OVERSAMPLING = angle.OVERSAMPLING


def _tones(rng: Rng, cycles: float, order: int) -> Waveform:
    return angle.fsk(rng, cycles, order, pick(rng, {1.0: 2, log_uniform(rng, 0.3, 2.5): 3}), strangers.KEYED_SHAPES)


def _carriers(rng: Rng, cycles: float) -> Waveform:
    """A few parallel carriers, bare or keyed in phase."""
    count, times = int(rng.integers(2, 13)), np.arange(int(cycles * OVERSAMPLING))
    symbols = (times / (OVERSAMPLING * count * rng.uniform(1.2, 3))).astype(int)
    order = pick(rng, {1: 1, 2: 1, 4: 1})
    keying = 2 * np.pi * (rng.integers(order, size=(count, symbols[-1] + 1)) / order + rng.random((count, 1)))
    places = (np.arange(count)[:, None] + 0.5) / count - 0.5
    return Waveform(phasor(2 * np.pi * places * times / OVERSAMPLING + keying[:, symbols]).sum(0), [], 1 / OVERSAMPLING)


def _spread(rng: Rng, cycles: float) -> Waveform:
    """Each bit is one period of a spreading code."""
    waveform = linear.shaped(rng, cycles, psk(2), unshaped=0.4)
    code = rng.choice([-1, 1], int(log_uniform(rng, 7, 130)))
    waveform.source = np.kron(waveform.source, code)[: len(waveform.source)].astype(np.complex64)
    return waveform


def _points(points: np.ndarray, turn: float = 0.0) -> Modulator:
    return partial(linear.shaped, points=points, turn=turn)


_RING_LAYOUTS = {
    (4, 12): (1, 2.7),
    (8, 8): (1, 2),
    (4, 4): (1, 1.93),
    (1, 7): (0, 1),
    (6, 10): (1, 2.2),
    (6, 12, 18): (1, 2, 3),
    (4, 12, 20, 28): (1, 2.4, 4.3, 7),
}
FAMILIES: dict[str, Modulator] = {
    **{name: modulator for name, modulator in MODULATORS.items() if name != CARRIER},
    **{f"{order} tones": partial(_tones, order=order) for order in (3, 5, 6, 7, 9, 12, 16, 32)},
    **{f"{order} phases": _points(psk(order)) for order in (3, 6, 16)},
    **{f"rings {sizes}": _points(rings(sizes, radii)) for sizes, radii in _RING_LAYOUTS.items()},
    "cross": _points(qam(32)),
    "4 levels": _points(pam(4)),
    "8 levels": _points(pam(8)),
    "4 amplitudes": _points(np.arange(1, 5) + 0j),
    "2 by 4": _points(grid(4, 2)),
    "turning BPSK": _points(psk(2), np.pi / 2),
    "turning 8PSK": _points(psk(8), 3 * np.pi / 8),
    "hopper": strangers.hopper,
    "coded pulses": strangers.coded_pulses,
    "carriers": _carriers,
    "spread": _spread,
}
# Protocols of a family, relative to the others: more where they differ more.
SHARES = {"2FSK": 4, "4FSK": 5, "OOK": 4, "OFDM": 3, "chirp": 3, "FM": 2, "MSK": 2, "BPSK": 2, "QPSK": 2}
SHARES |= {"coded pulses": 4, "carriers": 2, "hopper": 2, "spread": 2}


def _protocol(rng: Rng, family: str) -> Modulator:
    """Each call of the result gives another stretch of one transmission."""
    sent = radiate(FAMILIES[family](rng, CYCLES), BANDWIDTH, [])
    if chance(rng, 0.1):
        on = log_uniform(rng, 80, 900)
        place = np.arange(len(sent)) * BANDWIDTH % (on + log_uniform(rng, 10, 400))
        sent = (sent * np.minimum(place, on - place).clip(0, 1)).astype(np.complex64)
    loud = np.flatnonzero(np.abs(sent) > 0.5)

    def stretch(rng: Rng, cycles: float) -> Waveform:
        length = int(cycles / BANDWIDTH) + 100
        start = rng.choice(loud[loud <= max(len(sent) - length, loud[0])])
        return Waveform(sent[start : start + length], [], BANDWIDTH)

    return stretch


def make(family: str, _: float, count: int, rng: Rng) -> Dataset:
    """The frames of about `count` protocols. Those of one protocol share a `signal`."""
    frames, snrs, protocols = [], [], []
    for number in range(count * SHARES.get(family, 1)):
        protocol = _protocol(rng, family)
        for snr_db in [log_uniform(rng, *SNRS_DB) for _ in range(RECORDINGS)]:
            for _tag, frame in example(rng, UNKNOWN, snr_db, protocol)[:MOST_FRAMES]:
                frames.append([frame.real, frame.imag])
                snrs.append(snr_db)
                protocols.append(number)
    return Dataset(
        np.array(frames, np.float16).reshape(-1, 2, FRAME_LENGTH),
        np.full(len(frames), list(FAMILIES).index(family)),
        np.array(snrs, np.float32),
        list(FAMILIES),
        {"signal": np.array(protocols, int)},
    )


RECIPE = Recipe("protocols", list(FAMILIES), [0], per_cell=80, per_job=10, make=make)  # `make` draws the SNRs
