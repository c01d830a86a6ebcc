"""Wide bands with known signals.

Times are in samples and frequencies in cycles a sample, as in `Emission`. A scene can be played in a loop.
"""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np

from ..training.synth.air import Emission, band
from ..training.synth.draws import Rng, log_uniform

SEED = 3005
SNR_DB = 20
LEVEL = 0.01  # of the noise, relative to full scale
EDGE = 0.46  # of the sample rate; signals stay within it
TEN_SIGNALS = [  # label, Hz
    ("4FSK", 12.5e3),
    ("FM", 200e3),
    ("2FSK", 25e3),
    ("OFDM", 1e6),
    ("AM", 16e3),
    ("QPSK", 500e3),
    ("MSK", 50e3),
    ("16QAM", 300e3),
    ("BPSK", 100e3),
    ("8PSK", 150e3),
]
NARROW_SIGNALS = [("4FSK", 12.5e3), ("QPSK", 20e3), ("FM", 16e3), ("BPSK", 12.5e3), ("MSK", 20e3)]
BURST_LABELS = ["2FSK", "QPSK", "MSK", "BPSK"]


def _places(rng: Rng, count: int) -> np.ndarray:
    """Evenly spread, with none at DC."""
    slots = count + count % 2
    return ((np.arange(count) + 0.5 + rng.uniform(-0.1, 0.1, count)) / slots * 2 - 1) * EDGE


def steady(rng: Rng, kinds: Sequence[tuple[str, float]], count: int, sample_rate: float, length: int) -> list[Emission]:
    """`count` signals that never stop, taking turns at the labels and bandwidths of `kinds`."""
    return [
        Emission(label, place, bandwidth / sample_rate, SNR_DB, 0, length)
        for place, (label, bandwidth) in zip(_places(rng, count), cycle(kinds))
    ]


def bursts(
    rng: Rng,
    count: int,
    channels: int,
    bandwidths: np.ndarray,
    durations: np.ndarray,
    length: int,
) -> list[Emission]:
    """`count` bursts, each in a slot of its own on one of `channels`, and early in that slot.

    `bandwidths` and `durations` each give the least and the most.
    """
    places, slot = _places(rng, channels), length * channels // count
    return [
        Emission(
            BURST_LABELS[rng.integers(len(BURST_LABELS))],
            places[index % channels],
            log_uniform(rng, *bandwidths),
            SNR_DB,
            int((index // channels + rng.uniform(0.02, 0.4)) * slot),
            int(log_uniform(rng, *durations)),
        )
        for index in range(count)
    ]


def render(rng: Rng, emissions: Sequence[Emission], length: int) -> np.ndarray:
    """`emissions` over white noise."""
    return band(rng, emissions, length, impaired=False) * np.float32(LEVEL)


def write_loop(path: Path, samples: np.ndarray, count: float) -> Path:
    """`samples` again and again, until there are `count` of them."""
    with path.open("wb") as file:
        for first in range(0, int(count), len(samples)):
            samples[: int(count) - first].tofile(file)
    return path
