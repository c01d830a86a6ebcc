"""Modulations that no model is trained on, for measuring whether it notices."""

from functools import partial

import numpy as np

from ..constellations import pam, psk, qam, rings
from ..field.draws import Rng, log_uniform, pick
from ..generation import Recipe
from .dataset import SNRS, Transmitters, make_cell
from .transmitters import ROLL_OFFS, RUN, SPS, SYMBOLS, Transmission, analogue, audio, fsk, linear, shaper


def _dsb(rng: Rng) -> Transmission:
    return Transmission(audio(rng), analogue, ("DSB-SC",))


def _oqpsk(rng: Rng) -> Transmission:
    halves = rng.choice([-1, 1], 2 * SYMBOLS) * np.resize([1, 1j], 2 * SYMBOLS)
    impulses = np.kron(halves, np.arange(SPS // 2) == 0).astype(np.complex64)
    return Transmission(impulses, shaper, (SPS, pick(rng, ROLL_OFFS), 1))


def _pi4_dqpsk(rng: Rng) -> Transmission:
    source, chain, settings = linear(psk(4), rng)
    return Transmission(source * np.resize(psk(8), SYMBOLS).astype(np.complex64), chain, settings)


def _radar(rng: Rng) -> Transmission:
    """Pulses that each sweep linearly."""
    period = int(log_uniform(rng, 400, 2000))
    width, place = period * rng.uniform(0.1, 0.3), (np.arange(RUN) + rng.integers(period)) % period
    pulses = (place < width) * np.exp(1j * np.pi * rng.uniform(0.05, 0.5) * (place - width / 2) ** 2 / width)
    return Transmission(pulses.astype(np.complex64), shaper, (1, 0.0))


LEFT_OUT: Transmitters = {
    "DSB-SC": _dsb,
    "4PAM": partial(linear, pam(4)),
    "8FSK": partial(fsk, 8),
    "OQPSK": _oqpsk,
    "PI4DQPSK": _pi4_dqpsk,
    "16APSK": partial(linear, rings([4, 12], [1, 2.85])),
    "16PSK": partial(linear, psk(16)),
    "32QAM": partial(linear, qam(32)),
    "64QAM": partial(linear, qam(64)),
    "radar": _radar,
}
RECIPE = Recipe("left-out", list(LEFT_OUT), SNRS, 300, 300, partial(make_cell, transmitters=LEFT_OUT))
