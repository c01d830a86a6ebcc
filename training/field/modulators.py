"""The labels of `field`, and how each is made."""

from functools import partial

import numpy as np

from ..constellations import psk, qam
from . import analogue, angle, linear
from .waveform import Modulator

MODULATORS: dict[str, Modulator] = {
    "carrier": angle.carrier,
    "AM": analogue.am,
    "SSB": analogue.ssb,
    "FM": analogue.fm,
    "OOK": linear.ook,
    "2FSK": angle.fsk2,
    "MSK": angle.msk,
    "4FSK": angle.fsk4,
    "BPSK": partial(linear.shaped, points=psk(2), unshaped=0.25),
    "QPSK": partial(linear.shaped, points=psk(4), unshaped=0.12),
    "OQPSK": linear.oqpsk,
    "PI4DQPSK": partial(linear.shaped, points=psk(4), turn=np.pi / 4),
    "8PSK": partial(linear.shaped, points=psk(8)),
    "16QAM": partial(linear.shaped, points=qam(16)),
    "64QAM": partial(linear.shaped, points=qam(64)),
    "OFDM": linear.ofdm,
    "chirp": angle.chirp,
}
