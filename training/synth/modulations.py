"""One record for each label of `field`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...models.constellations import psk, qam
from . import analogue, angle, keyed, linear, ofdm
from .waveform import Modulator


@dataclass(frozen=True)
class Modulation:
    modulator: Modulator
    on_air: float  # how often a scene holds it, relative to the others
    examples: float = 1.0  # in the classifier's dataset, relative to the others: more where it is varied
    ruggedness: float = 1.0  # from 0 to 1, how far it may be impaired; dense constellations need and get better links
    is_slotted: bool = True  # whether it may be sent in time slots
    least_cycles: float = 60  # duration × bandwidth, below which it cannot be recognised
    least_snr_db: float = -np.inf  # below which no link would use it, and it cannot be told from its relatives


def _dense(modulator: Modulator, ruggedness: float, least_snr_db: float) -> Modulation:
    return Modulation(modulator, 0.25, 0.7, ruggedness, least_cycles=700, least_snr_db=least_snr_db)


def _points(points: np.ndarray, **settings: Any) -> Modulator:
    return partial(linear.shaped, points=points, **settings)


MODULATIONS = {
    "carrier": Modulation(angle.carrier, 1.2, 1.3, is_slotted=False),
    "AM": Modulation(analogue.am, 2, 1.3, is_slotted=False, least_cycles=300),
    "SSB": Modulation(analogue.ssb, 2, is_slotted=False, least_cycles=300),
    "FM": Modulation(analogue.fm, 3, 2.3, is_slotted=False, least_cycles=300),
    "PM": Modulation(angle.pm, 0.3, 0.5, is_slotted=False, least_cycles=300),
    "OOK": Modulation(keyed.ook, 4, 2.5, is_slotted=False),
    "pulse": Modulation(keyed.pulses, 0.5, 0.6, is_slotted=False, least_cycles=600),
    "2FSK": Modulation(angle.fsk2, 4, 2.3),
    "MSK": Modulation(angle.msk, 1.8, 1.1),
    "4FSK": Modulation(angle.fsk4, 2, 1.4),
    "MFSK": Modulation(angle.mfsk, 1.5, 1.7, is_slotted=False, least_cycles=100),
    "BPSK": Modulation(_points(psk(2), unshaped=0.25), 2, 1.4),
    "QPSK": Modulation(_points(psk(4), unshaped=0.12), 1.5),
    "OQPSK": Modulation(linear.oqpsk, 0.4, 1.0),
    "PI4DQPSK": Modulation(_points(psk(4), turn=np.pi / 4), 0.4, 0.8),
    "8PSK": Modulation(_points(psk(8)), 0.4, 0.8, 0.6, least_cycles=200),
    "16APSK": _dense(linear.apsk16, 0.4, 10),
    "32APSK": _dense(linear.apsk32, 0.35, 14),
    "16QAM": Modulation(_points(qam(16)), 0.4, 1.0, 0.4, least_cycles=500),
    "32QAM": _dense(_points(qam(32), unshaped=0), 0.35, 14),
    "64QAM": Modulation(_points(qam(64)), 0.25, 1.0, 0.35, least_cycles=500),
    "128QAM": _dense(_points(qam(128), unshaped=0), 0.2, 22),
    "256QAM": _dense(_points(qam(256), unshaped=0), 0.15, 27),
    "8VSB": Modulation(linear.vsb, 0.3, 0.5, 0.6, is_slotted=False, least_cycles=700, least_snr_db=6),
    "OFDM": Modulation(ofdm.ofdm, 3, 2.0, least_cycles=200),
    "chirp": Modulation(angle.chirp, 1, 0.6, is_slotted=False),
}
