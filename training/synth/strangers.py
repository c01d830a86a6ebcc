"""Signals that have no label. Some teach the model to say `unknown`; the others are kept out to test that it does."""

import numpy as np

from ...dsp.constellations import grid, pam, psk, qam, rings
from . import angle, linear
from .draws import Rng, filtered, frequencies, log_uniform, phasor, pick, white_noise
from .waveform import Modulator, Waveform

OVERSAMPLING = angle.OVERSAMPLING
RING_LAYOUTS = [[8, 8], [4, 4], [1, 7], [5, 11], [6, 10], [2, 6], [6, 12, 18], [8, 12, 12], [4, 12, 20, 28]]


def odd_constellation(rng: Rng, cycles: float) -> Waveform:
    counts = RING_LAYOUTS[rng.integers(len(RING_LAYOUTS))]
    radii = 1 + np.arange(len(counts)) * rng.uniform(0.8, 2.2) ** np.linspace(1, 1.2, len(counts))
    radii[0] *= counts[0] > 1
    choices = [rings(counts, list(radii)), grid(4, 2), grid(3, 3), psk(pick(rng, {3: 1, 5: 1, 6: 1}))]
    return linear.shaped(rng, max(cycles, 1000), choices[pick(rng, {0: 8, 1: 1, 2: 1, 3: 2})])


def dense_qam(rng: Rng, cycles: float) -> Waveform:
    """Denser than any label."""
    return linear.shaped(rng, max(cycles, 1500), qam(pick(rng, {512: 1, 1024: 2, 4096: 1})), unshaped=0)


def three_tones(rng: Rng, cycles: float) -> Waveform:
    return angle.fsk(rng, max(cycles, 600), 3, log_uniform(rng, 0.5, 2.5), angle.KEYED_SHAPES)


def gaussian_band(rng: Rng, cycles: float) -> Waveform:
    count = int(cycles * OVERSAMPLING) + 1
    edge = (0.5 - np.abs(frequencies(count)) * OVERSAMPLING) / log_uniform(rng, 0.003, 0.5)
    return Waveform(filtered(white_noise(rng, count), (edge + 0.5).clip(0, 1)), 1 / OVERSAMPLING)


def parallel_carriers(rng: Rng, cycles: float) -> Waveform:
    """A few carriers side by side, bare or keyed in phase."""
    count, times = int(rng.integers(2, 13)), np.arange(int(cycles * OVERSAMPLING) + 1)
    symbols = (times / (OVERSAMPLING * count * rng.uniform(1.2, 3))).astype(int)
    order = pick(rng, {1: 1, 2: 1, 4: 1})
    keying = 2 * np.pi * (rng.integers(order, size=(count, symbols[-1] + 1)) / order + rng.random((count, 1)))
    places = (np.arange(count)[:, None] + 0.5) / count - 0.5
    return Waveform(phasor(2 * np.pi * places * times / OVERSAMPLING + keying[:, symbols]).sum(0), 1 / OVERSAMPLING)


# How often each is taught, and the SNR in dB below which it cannot be told from a label and would only teach doubt.
TAUGHT: dict[Modulator, tuple[float, float]] = {odd_constellation: (5, 12), three_tones: (1, 0), dense_qam: (6, 27)}

HELD_OUT: dict[str, Modulator] = {
    "4PAM": lambda rng, cycles: linear.shaped(rng, cycles, pam(4)),
    "16PSK": lambda rng, cycles: linear.shaped(rng, cycles, psk(16)),
    "parallel carriers": parallel_carriers,
    "noise jammer": gaussian_band,
}
