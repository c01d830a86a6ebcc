"""Modulations that no model is trained on, for measuring whether it notices."""

from functools import partial

import numpy as np

from ...models.constellations import pam, psk, qam, rings
from ..generation import Recipe
from ..synth.draws import Rng, log_uniform, pick
from ..synth.tuned import ROLL_OFFS, RUN, SPS, SYMBOLS, at_sample_rate, audio, fsk, linear, shaped
from .dataset import SNRS, Transmitters, make_cell


def _dsb(rng: Rng) -> np.ndarray:
    return at_sample_rate(audio(rng) + 0j)


def _oqpsk(rng: Rng) -> np.ndarray:
    symbols = shaped(rng.choice(qam(4), SYMBOLS), pick(rng, ROLL_OFFS))
    return symbols.real + 1j * np.roll(symbols.imag, SPS // 2)


def _pi4_dqpsk(rng: Rng) -> np.ndarray:
    return shaped(rng.choice(psk(4), SYMBOLS) * np.resize(psk(8), SYMBOLS), pick(rng, ROLL_OFFS))


def _radar(rng: Rng) -> np.ndarray:
    """Pulses that each sweep linearly."""
    period = int(log_uniform(rng, 400, 2000))
    width, place = period * rng.uniform(0.1, 0.3), (np.arange(RUN) + rng.integers(period)) % period
    return (place < width) * np.exp(1j * np.pi * rng.uniform(0.05, 0.5) * (place - width / 2) ** 2 / width)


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
