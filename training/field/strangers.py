"""Signals that have no label. Some teach the model to say `unknown`; the others are kept out to test that it does."""

import numpy as np

from ..constellations import grid, pam, psk, qam, rings
from . import angle, linear
from .draws import Rng, chance, filtered, frequencies, log_uniform, phasor, pick, white_noise
from .waveform import Modulator, Waveform

OVERSAMPLING = angle.OVERSAMPLING
KEYED_SHAPES = {"rectangle": 5, "gaussian": 3, "root": 0.5}


def odd_constellation(rng: Rng, cycles: float) -> Waveform:
    layouts = [
        [4, 12],
        [8, 8],
        [4, 4],
        [1, 7],
        [5, 11],
        [6, 10],
        [6, 12, 18],
        [4, 10, 14],
        [8, 16, 20],
        [4, 12, 20, 28],
        [8, 12, 12],
    ]
    counts = layouts[rng.integers(len(layouts))]
    radii = 1 + np.arange(len(counts)) * rng.uniform(0.8, 2.2) ** np.linspace(1, 1.2, len(counts))
    radii[0] *= counts[0] > 1
    choices = [rings(counts, list(radii)), qam(32), pam(4), grid(4, 2), psk(pick(rng, {3: 1, 5: 1, 6: 1}))]
    return linear.shaped(rng, max(cycles, 1000), choices[pick(rng, {0: 9, 1: 1, 2: 1, 3: 1, 4: 1})])


def odd_fsk(rng: Rng, cycles: float) -> Waveform:
    order = pick(rng, {3: 1, 5: 0.7, 6: 2, 7: 1.5, 10: 2, 12: 1.5, 16: 2, 32: 0.7})
    index = pick(rng, {1.0: 2, log_uniform(rng, 0.25, 2.5): 3})
    return angle.fsk(rng, max(cycles, 600), order, index, KEYED_SHAPES)


def hopper(rng: Rng, cycles: float) -> Waveform:
    dwell = int(OVERSAMPLING * log_uniform(rng, 8, 80))
    return angle.swept(np.repeat(rng.uniform(-0.5, 0.5, int(max(cycles, 800) * OVERSAMPLING / dwell) + 1), dwell))


def _pulse_train(rng: Rng, cycles: float, pulse: np.ndarray) -> Waveform:
    period = np.r_[pulse, np.zeros(int(len(pulse) * log_uniform(rng, 0.6, 10)))]
    train = np.tile(period, max(3, int(cycles * OVERSAMPLING / len(period))))
    return Waveform(train.astype(np.complex64), [], 1 / OVERSAMPLING)


def coded_pulses(rng: Rng, cycles: float) -> Waveform:
    """Radar pulses that carry one code of phases, of frequency steps, a curved sweep or a wobble."""
    chips = int(log_uniform(rng, 7, 64))
    kind = pick(rng, {0: 1, 1: 0.7, 2: 0.7, 3: 2})
    if kind == 0:
        phase = np.repeat(np.pi * rng.integers(4, size=chips) / pick(rng, {1: 1, 2: 1}), 2 * OVERSAMPLING)
    elif kind == 1:
        steps = int(rng.integers(4, 12))
        phase = (
            np.cumsum(np.repeat(rng.permutation(steps) / steps - 0.5, steps * OVERSAMPLING)) * 2 * np.pi / OVERSAMPLING
        )
    elif kind == 3:
        times, bend = np.linspace(-1, 1, 4 * chips * OVERSAMPLING), rng.uniform(0.6, 1.4)
        curve = np.tan(bend * times) / np.tan(bend) if chance(rng, 0.5) else 2 * ((times + 1) / 2) ** (1 + bend / 2) - 1
        phase = np.cumsum(curve) * np.pi / OVERSAMPLING
    else:
        wobble = np.sin(np.linspace(0, rng.uniform(3, 12), 3 * chips * OVERSAMPLING) + rng.uniform(0, 7))
        phase = np.cumsum(wobble) * np.pi / OVERSAMPLING
    return _pulse_train(rng, cycles, phasor(phase))


def gaussian_band(rng: Rng, cycles: float) -> Waveform:
    count = int(cycles * OVERSAMPLING)
    edge = (0.5 - np.abs(frequencies(count)) * OVERSAMPLING) / log_uniform(rng, 0.003, 0.5)
    return Waveform(filtered(white_noise(rng, count), (edge + 0.5).clip(0, 1)), [], 1 / OVERSAMPLING)


def swept_pulses(rng: Rng, cycles: float) -> Waveform:
    sweep = np.linspace(-0.5, 0.5, int(OVERSAMPLING * log_uniform(rng, 16, 200))) * (1 if chance(rng, 0.5) else -1)
    return _pulse_train(rng, cycles, phasor(np.cumsum(sweep) * 2 * np.pi / OVERSAMPLING))


# Below this SNR the first two cannot be told from QAM and FSK, and would only teach the model to doubt those.
LOOK_ALIKE_SNR = 10
LOOK_ALIKES: dict[Modulator, float] = {odd_constellation: 4, odd_fsk: 4}
DISTINCT: dict[Modulator, float] = {hopper: 0.5, coded_pulses: 2}

HELD_OUT: dict[str, Modulator] = {
    "8FSK": lambda rng, cycles: angle.fsk(
        rng, cycles, 8, pick(rng, {1.0: 1, log_uniform(rng, 0.5, 2): 1}), KEYED_SHAPES
    ),
    "32APSK": lambda rng, cycles: linear.shaped(rng, cycles, rings([4, 12, 16], [1, 2.84, 5.27])),
    "noise jammer": gaussian_band,
    "swept pulses": swept_pulses,
}
