"""Invented protocols, each recorded several times: what the signature learns to tell apart.

A family is a modulation. A protocol is one draw of its pulse shape, index, framing and time slots.
"""

from functools import partial

import numpy as np

from ...models.constellations import grid, pam, psk, rings
from ...results import CARRIER, UNKNOWN
from ..dataset import Dataset
from ..field.examples import FRAME_CYCLES, FRAME_LENGTH, detected, given
from ..generation import Recipe
from ..synth import angle, linear
from ..synth.draws import Rng, chance, log_uniform, mean_power, pick
from ..synth.modulations import MODULATIONS
from ..synth.shaping import pulse_shaped
from ..synth.waveform import Modulator, Waveform

RECORDINGS = 4  # of each protocol
MOST_FRAMES = 2  # of each recording
DETECTED = 0.15  # the share of recordings in which the scene network has to find the signal
SNRS_DB = (5, 36)
CYCLES = 5 * FRAME_CYCLES
OVERSAMPLING = angle.OVERSAMPLING


def _tones(rng: Rng, cycles: float, order: int) -> Waveform:
    return angle.fsk(rng, cycles, order, pick(rng, {1.0: 2, log_uniform(rng, 0.3, 2.5): 3}), angle.KEYED_SHAPES)


def _hopper(rng: Rng, cycles: float) -> Waveform:
    dwell = int(OVERSAMPLING * log_uniform(rng, 8, 80))
    return angle.swept(np.repeat(rng.uniform(-0.5, 0.5, int(max(cycles, 800) * OVERSAMPLING / dwell) + 1), dwell))


def _spread(rng: Rng, cycles: float) -> Waveform:
    """Each bit is one period of a spreading code."""
    waveform = linear.shaped(rng, cycles, psk(2), unshaped=0.4)
    code = rng.choice([-1, 1], int(log_uniform(rng, 7, 130)))
    sent, taps = waveform.details["sent"], waveform.details["taps"]
    waveform.samples = pulse_shaped(np.kron(sent, code)[: len(sent)], taps, len(waveform.samples) // len(sent))
    return waveform


def _points(points: np.ndarray, turn: float = 0.0) -> Modulator:
    return partial(linear.shaped, points=points, turn=turn)


_RING_LAYOUTS = {
    (8, 8): (1, 2),
    (4, 4): (1, 1.93),
    (1, 7): (0, 1),
    (6, 10): (1, 2.2),
    (6, 12, 18): (1, 2, 3),
    (4, 12, 20, 28): (1, 2.4, 4.3, 7),
}
FAMILIES: dict[str, Modulator] = {
    **{name: modulation.modulator for name, modulation in MODULATIONS.items() if name != CARRIER},
    **{f"{order} tones": partial(_tones, order=order) for order in (3, 5, 6, 7, 9, 12, 16, 32)},
    **{f"{order} phases": _points(psk(order)) for order in (3, 6, 12)},
    **{f"rings {sizes}": _points(rings(sizes, radii)) for sizes, radii in _RING_LAYOUTS.items()},
    "8 levels": _points(pam(8)),
    "4 amplitudes": _points(np.arange(1, 5) + 0j),
    "2 by 4": _points(grid(4, 2)),
    "turning BPSK": _points(psk(2), np.pi / 2),
    "turning 8PSK": _points(psk(8), 3 * np.pi / 8),
    "hopper": _hopper,
    "spread": _spread,
}
# Protocols of a family, relative to the others: more where they differ more.
SHARES = {"2FSK": 4, "4FSK": 5, "OOK": 4, "OFDM": 3, "chirp": 3, "FM": 2, "MSK": 2, "BPSK": 2, "QPSK": 2}
SHARES |= {"pulse": 4, "hopper": 2, "spread": 2}


def _protocol(rng: Rng, family: str) -> Modulator:
    """Each call of the result gives another stretch of one transmission."""
    whole = FAMILIES[family](rng, CYCLES)
    sent, bandwidth = whole.samples / mean_power(whole.samples) ** 0.5, whole.bandwidth
    if chance(rng, 0.1):
        on = log_uniform(rng, 80, 900)
        place = np.arange(len(sent)) * bandwidth % (on + log_uniform(rng, 10, 400))
        sent = (sent * np.minimum(place, on - place).clip(0, 1)).astype(np.complex64)
    loud = np.flatnonzero(np.abs(sent) > 0.5)

    def stretch(rng: Rng, cycles: float) -> Waveform:
        length = int(cycles / bandwidth) + 100
        start = rng.choice(loud[loud <= max(len(sent) - length, loud[0])])
        return Waveform(sent[start : start + length], bandwidth)

    return stretch


def make(family: str, _: float, count: int, rng: Rng) -> Dataset:
    """The frames of about `count` protocols. Those of one protocol share a `signal`."""
    frames, snrs, protocols = [], [], []
    for number in range(count * SHARES.get(family, 1)):
        protocol = _protocol(rng, family)
        for snr_db in [log_uniform(rng, *SNRS_DB) for _ in range(RECORDINGS)]:
            framed = detected if chance(rng, DETECTED) else given
            for frame in framed(rng, UNKNOWN, snr_db, protocol).frames[:MOST_FRAMES]:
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
