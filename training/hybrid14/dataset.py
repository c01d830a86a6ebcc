"""Frames of the hybrid paper's dataset: a transmitter, flat fading, and white noise over the whole band."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ..dataset import Dataset
from ..generation import Recipe
from ..synth.draws import Rng, white_noise
from ..synth.tuned import RUN, TRANSMITTERS, Transmitter

FRAME_LENGTH = 4096
SETTLING = 200  # samples at each end of a run, in which its filters fill and empty
SNRS = range(-5, 30, 5)
# The share of each channel's mean power that arrives scattered. The Rician K is 5 dB.
SCATTERED = {"awgn": 0.0, "rayleigh": 1.0, "rician": 1 / (1 + 10**0.5)}

Transmitters = Mapping[str, Transmitter]


def received(run: np.ndarray, snr: float, channel: str, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """The signal and the noise of one frame. The SNR is the mean over the fading, which lasts the frame."""
    start = rng.integers(SETTLING, RUN - SETTLING - FRAME_LENGTH)
    sent = run[start : start + FRAME_LENGTH]
    scattered = SCATTERED[rng.choice(list(SCATTERED)) if channel == "mixed" else channel]
    gain = (1 - scattered) ** 0.5 * np.exp(2j * np.pi * rng.random()) + scattered**0.5 * white_noise(rng, 1)[0]
    gain *= (10 ** (snr / 10) * FRAME_LENGTH / np.vdot(sent, sent).real) ** 0.5
    return sent * np.complex64(gain), white_noise(rng, FRAME_LENGTH)


def make_cell(
    label: str, snr: float, count: int, rng: Rng, channel: str = "awgn", transmitters: Transmitters = TRANSMITTERS
) -> Dataset:
    """Frames of unit power. Each has its own seed, which is kept beside the SNR that it was measured to have."""
    seeds = rng.integers(1 << 63, size=count)
    generators = [np.random.default_rng(seed) for seed in seeds]
    runs = [transmitters[label](generator) for generator in generators]
    frames, measured = np.empty((count, 2, FRAME_LENGTH), np.float16), np.empty(count, np.float32)
    for index, (run, generator) in enumerate(zip(runs, generators, strict=True)):
        signal, noise = received(run, snr, channel, generator)
        measured[index] = 10 * np.log10(np.vdot(signal, signal).real / np.vdot(noise, noise).real)
        frame = signal + noise
        frame *= (FRAME_LENGTH / np.vdot(frame, frame).real) ** 0.5
        frames[index] = frame.real, frame.imag
    labels = list(transmitters)
    classes, snrs = np.full(count, labels.index(label), np.int16), np.full(count, snr, np.float32)
    return Dataset(frames, classes, snrs, labels, {"seed": seeds, "measured_snr": measured})


RECIPE = Recipe("hybrid14", list(TRANSMITTERS), SNRS, per_cell=2040, per_job=340, make=make_cell)


def recipe_for(channel: str) -> Recipe:
    return replace(RECIPE, name=f"hybrid14 --channel {channel}", make=partial(make_cell, channel=channel))
