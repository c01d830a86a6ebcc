"""The `field` dataset: generated recordings as the detector frames them."""

from functools import cache

import numpy as np

from ...detect.settings import TaggedFrame
from ...dsp.detector import Detector
from ...results import CARRIER, NOISE, OFDM, UNKNOWN
from ..dataset import Dataset
from ..generation import Recipe
from ..synth.air import STRANGE, Emission
from ..synth.draws import Rng, chance, log_uniform, pick
from ..synth.interference import unsteady_noise
from ..synth.matching import match
from ..synth.modulations import MODULATIONS
from ..synth.scenes import lone_signal
from ..synth.waveform import Modulator

LABELS = [*MODULATIONS, NOISE, UNKNOWN]
FRAME_LENGTH = 4096
FRAME_CYCLES = 1700  # a little more than fills a frame
MOST_FRAMES = 4  # of one signal
SAMPLE_RATE = 1.5e6  # only the detector's steps and hang times depend on it
EXAMPLES = {**{label: modulation.examples for label, modulation in MODULATIONS.items()}, NOISE: 1.3, UNKNOWN: 1.2}
HIGHEST_SNR_DB = 45
BARE_CARRIER = 0.1  # of the bandwidth sent
LONG_SYMBOL = 700  # subcarriers; fully loaded, more are Gaussian noise within one frame


@cache
def _detector() -> Detector:
    return Detector(sample_rate=SAMPLE_RATE, frame_length=FRAME_LENGTH)


def _would_mislead(emission: Emission, bandwidth: float) -> bool:
    """Whether frames of this `bandwidth` show nothing of what makes the emission what it is."""
    assert emission.sent
    details = emission.sent.details
    if emission.label == OFDM and details["sent"].shape[1] > LONG_SYMBOL and details["load"] > 0.7:
        return True
    return emission.label in ("AM", "FM", "PM") and bandwidth < BARE_CARRIER * emission.bandwidth


def example(rng: Rng, label: str, snr_db: float, modulator: Modulator | None = None) -> list[TaggedFrame]:
    """The frames of the strongest signal that the detector finds where one was sent; none if it finds none."""
    modulation = MODULATIONS.get(label, STRANGE)
    if snr_db < modulation.least_snr_db:
        snr_db = rng.uniform(modulation.least_snr_db, HIGHEST_SNR_DB)
    if label == NOISE and chance(rng, 0.6):
        modulator = unsteady_noise
    short = log_uniform(rng, modulation.least_cycles, FRAME_CYCLES)
    cycles = pick(rng, {short: 3, FRAME_CYCLES * rng.uniform(1, 1.35): 4, FRAME_CYCLES * rng.uniform(2, 4): 2.5})
    samples, emission = lone_signal(rng, label, snr_db, cycles, chance(rng, 0.85), modulator)
    frames = _detector().frames(samples)
    found = [tag for tag, _ in frames if tag["last"]]
    (main,), _ = match([emission], found, SAMPLE_RATE)
    if not main or (label != CARRIER and not modulator and _would_mislead(emission, main["bandwidth"] / SAMPLE_RATE)):
        return []
    return [(tag, frame) for tag, frame in frames if tag["signal_id"] == main["signal_id"] and tag["length"]][
        :MOST_FRAMES
    ]


def make(label: str, snr_db: float, count: int, rng: Rng) -> Dataset:
    signals = [example(rng, label, snr_db) for _ in range(max(1, round(count * EXAMPLES[label])))]
    frames = np.reshape([frame for signal in signals for _, frame in signal], (-1, FRAME_LENGTH))
    return Dataset(
        np.stack([frames.real, frames.imag], axis=1).astype(np.float16),
        np.full(len(frames), LABELS.index(label)),
        np.array(
            [
                tag["snr_db"] if snr_db < MODULATIONS.get(label, STRANGE).least_snr_db else snr_db
                for signal in signals
                for tag, _ in signal
            ],
            np.float32,
        ).round(),
        LABELS,
        {"signal": np.repeat(np.arange(len(signals)), [len(signal) for signal in signals])},
    )


RECIPE = Recipe("field", LABELS, [2, 4, 6, 8, 10, 12, 15, 18, 22, 27, 33, 42], per_cell=340, per_job=20, make=make)
