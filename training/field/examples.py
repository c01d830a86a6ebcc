"""The `field` dataset: generated recordings as the detector frames them."""

from functools import cache

import numpy as np

from ...dsp.detector import Detector, TaggedFrame, energy
from ...results import NOISE, UNKNOWN
from ..dataset import Dataset
from ..generation import Recipe
from .draws import Rng, chance, filtered, log_uniform, pick, wander, white_noise
from .matching import match
from .modulators import MODULATORS
from .receiver import band_pass, clicks, colouring, converted, spur
from .scenes import lone_signal
from .waveform import Modulator

LABELS = [*MODULATORS, NOISE, UNKNOWN]
FRAME_LENGTH = 4096
FRAME_CYCLES = 1700  # a little more than fills a frame
MOST_FRAMES = 4  # of one signal
SAMPLE_RATE = 250e3  # only the detector's patience with pauses depends on it
# Examples in a cell, relative to the other classes: more where the class is varied or close to another.
SHARES = {
    "carrier": 0.8,
    "AM": 1.2,
    NOISE: 2.0,
    "chirp": 0.6,
    "OOK": 1.4,
    "2FSK": 1.6,
    "4FSK": 1.3,
    "FM": 1.4,
    UNKNOWN: 2.0,
}
BARE_CARRIER = 0.04  # of the bandwidth sent
SPUR_WIDTH = 0.003
FEWEST_CYCLES = {"16QAM": 500, "64QAM": 500, "8PSK": 200, "OFDM": 200, "AM": 300, "FM": 300}


@cache
def _detector() -> Detector:
    return Detector(sample_rate=SAMPLE_RATE, frame_length=FRAME_LENGTH)


def _receiver_noise(rng: Rng) -> np.ndarray:
    """Noise that can pass for a signal: gain steps, humps, clicks, a wandering DC offset, coarse rounding."""
    count = int(log_uniform(rng, 20_000, 80_000))
    noise = white_noise(rng, count)
    kind = rng.integers(8)
    if kind == 0:
        first = rng.integers(count // 2, count - 600)
        noise[first : first + int(log_uniform(rng, 500, count))] *= log_uniform(rng, 1.5, 10)
    elif kind == 1:
        hump = band_pass(
            count, rng.normal(0, 0.1), log_uniform(rng, 0.01, 0.4), rng.uniform(0.5, 3), rng.uniform(5, 30)
        )
        noise = filtered(noise, hump)
    elif kind == 2:
        noise += clicks(rng, count, int(log_uniform(rng, 1, count / 50)), log_uniform(rng, 5, 100))
    elif kind == 3:
        period = log_uniform(rng, 50, 3000)
        noise = noise + (wander(rng, count, period) + 1j * wander(rng, count, period)) * log_uniform(rng, 0.2, 10)
    elif kind == 4:  # a DC corrector settling
        times = np.arange(count) / log_uniform(rng, 500, 20_000)
        settling = np.exp(-times) * spur(rng, count, rng.normal(0, 0.002) * chance(rng, 0.5), log_uniform(rng, 4, 1e4))
        noise = noise + settling
    elif kind == 5:  # a scrap, such as the skirt of another signal leaves
        scrap = filtered(
            white_noise(rng, count), band_pass(count, rng.uniform(-0.4, 0.4), log_uniform(rng, 0.003, 0.2), 2, 60)
        )
        first, length = rng.integers(count // 2), int(log_uniform(rng, 200, count))
        noise[first : first + length] += scrap[first : first + length] * log_uniform(rng, 1.2, 4)
    elif kind == 6:  # overdriven, or rounded so coarsely that little is left
        noise = (
            converted(noise, log_uniform(rng, 0.5, 1.5), 8)
            if chance(rng, 0.5)
            else converted(noise, rng.uniform(100, 300), 8)
        )
    else:
        noise = noise * np.exp(0.5 * wander(rng, count, log_uniform(rng, 1000, 20_000)))
    if chance(rng, 0.5):
        noise = filtered(
            noise, colouring(rng, count, rng.normal(0, 4), 1) * band_pass(count, 0, rng.uniform(0.7, 1), 6, 30)
        )
    if chance(rng, 0.35):
        noise = noise + spur(rng, count, rng.uniform(-0.4, 0.4), noise.var() * log_uniform(rng, 0.005, 0.4))
    return converted(noise, noise.std() * log_uniform(rng, 3, 200), 8)


def example(rng: Rng, label: str, snr_db: float, modulator: Modulator | None = None) -> list[TaggedFrame]:
    """The frames of the strongest signal that the detector finds where one was sent; none if it finds none."""
    emission = None
    if label == NOISE and chance(rng, 0.65):
        samples = _receiver_noise(rng)
    else:
        short = log_uniform(rng, FEWEST_CYCLES.get(label, 60), FRAME_CYCLES)
        cycles = pick(rng, {short: 3, FRAME_CYCLES * rng.uniform(1, 1.35): 6, FRAME_CYCLES * rng.uniform(2, 4): 1})
        samples, emission = lone_signal(rng, label, snr_db, cycles, chance(rng, 0.85), modulator)
    frames = _detector().frames(samples)
    found = [tag for tag, _ in frames if tag["last"]]
    if emission:
        (main,), _ = match([emission], found, SAMPLE_RATE)
        if main and label == "AM" and main["bandwidth"] < BARE_CARRIER * emission.bandwidth * SAMPLE_RATE:
            return []  # the sidebands are lost, so these frames would teach that a carrier is AM
    else:
        main = max((tag for tag in found if tag["background"]), key=energy, default=None)
        if main and main["bandwidth"] < SPUR_WIDTH * SAMPLE_RATE and abs(main["frequency"]) > 0.01 * SAMPLE_RATE:
            return []
    return [(tag, frame) for tag, frame in frames if main and tag["signal_id"] == main["signal_id"] and tag["length"]][
        :MOST_FRAMES
    ]


def make(label: str, snr_db: float, count: int, rng: Rng) -> Dataset:
    signals = [example(rng, label, snr_db) for _ in range(max(1, round(count * SHARES.get(label, 1))))]
    frames = np.reshape([frame for signal in signals for _, frame in signal], (-1, FRAME_LENGTH))
    return Dataset(
        np.stack([frames.real, frames.imag], axis=1).astype(np.float16),
        np.full(len(frames), LABELS.index(label)),
        np.full(len(frames), snr_db, np.float32),
        LABELS,
        {"signal": np.repeat(np.arange(len(signals)), [len(signal) for signal in signals])},
    )


RECIPE = Recipe("field", LABELS, [2, 4, 6, 8, 10, 12, 15, 18, 22, 27, 33, 42], per_cell=520, per_job=20, make=make)
