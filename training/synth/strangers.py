"""Signals that have no label. Some teach the model to say `unknown`; the others are kept out to test that it does."""

import numpy as np

from ...models.constellations import grid, pam, psk, qam, rings
from . import angle, linear
from .draws import Rng, filtered, frequencies, log_uniform, phasor, pick, tone, white_noise
from .shaping import pulse_shaped, root_raised_cosine
from .waveform import Modulator, Waveform

OVERSAMPLING = angle.OVERSAMPLING
RING_LAYOUTS = [[8, 8], [4, 4], [1, 7], [5, 11], [6, 10], [2, 6], [6, 12, 18], [8, 12, 12], [4, 12, 20, 28]]


def odd_constellation(rng: Rng, cycles: float) -> Waveform:
    counts = RING_LAYOUTS[rng.integers(len(RING_LAYOUTS))]
    radii = 1 + np.arange(len(counts)) * rng.uniform(0.8, 2.2) ** np.linspace(1, 1.2, len(counts))
    radii[0] *= counts[0] > 1
    choices = [rings(counts, list(radii)), grid(4, 2), grid(3, 3), psk(pick(rng, {3: 1, 5: 1, 6: 1}))]
    return linear.shaped(rng, max(cycles, 1000), choices[pick(rng, {0: 8, 1: 1, 2: 1, 3: 2})])


def dense_psk(rng: Rng, cycles: float) -> Waveform:
    return linear.shaped(rng, max(cycles, 1000), psk(pick(rng, {12: 1, 16: 3, 32: 1})))


def levels(rng: Rng, cycles: float) -> Waveform:
    """More than two along one axis, with no carrier."""
    return linear.shaped(rng, max(cycles, 800), pam(pick(rng, {3: 1, 4: 3, 8: 1})))


def scattered_points(rng: Rng, cycles: float) -> Waveform:
    """A constellation with no symmetry."""
    points = white_noise(rng, int(rng.integers(5, 16)))
    return linear.shaped(rng, max(cycles, 1000), points - points.mean())


def dense_qam(rng: Rng, cycles: float) -> Waveform:
    """Denser than any label."""
    return linear.shaped(rng, max(cycles, 1500), qam(pick(rng, {512: 1, 1024: 2, 4096: 1})), unshaped=0)


def three_tones(rng: Rng, cycles: float) -> Waveform:
    return angle.fsk(rng, max(cycles, 600), 3, log_uniform(rng, 0.5, 2.5), angle.KEYED_SHAPES)


def codebook(rng: Rng, cycles: float) -> Waveform:
    """Each symbol is one of a few waveforms drawn at random, and so stands for any design that nobody has named."""
    size, chips = int(log_uniform(rng, 3, 24)), int(log_uniform(rng, 2, 12))
    words = white_noise(rng, size * chips).reshape(size, chips)
    words *= rng.random((size, chips)) < pick(rng, {1.0: 2, 0.5: 1})
    words[:, 0] += words.any(axis=1) == 0
    sent = words[rng.integers(size, size=int(max(cycles, 1000) / 1.3 / chips) + 2)].ravel()
    samples = pulse_shaped(sent, root_raised_cosine(OVERSAMPLING, rng.uniform(0.2, 0.5)), OVERSAMPLING)
    return Waveform(samples / (np.abs(samples) + 0.1) ** pick(rng, {0.0: 3, 0.6: 1}), 1.3 / OVERSAMPLING)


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


def tones_and_phases(rng: Rng, cycles: float) -> Waveform:
    """FQAM: each symbol is one of four tones, at one point of 16QAM."""
    waveform = angle.fsk(rng, cycles, 4, pick(rng, {1.0: 2, 2.0: 1}), {"smooth": 1})
    count = len(waveform.details["sent"])
    waveform.samples = waveform.samples * rng.choice(qam(16), count).repeat(len(waveform.samples) // count)
    return waveform


def superposed(rng: Rng, cycles: float) -> Waveform:
    """Two QPSK signals of different symbol rates in one band, as on a link that carries both directions."""
    pulse, count = root_raised_cosine(4 * OVERSAMPLING, 0.35), int(cycles) + 2
    first, second = (
        pulse_shaped(rng.choice(psk(4), count), pulse, 4 * OVERSAMPLING)[::step][: 3 * count] for step in (4, 3)
    )
    return Waveform(first + second * tone(len(second), rng.normal(0, 0.01)), 1.35 / OVERSAMPLING)


# How often each is taught, and the SNR in dB below which it cannot be told from a label and would only teach doubt.
TAUGHT: dict[Modulator, tuple[float, float]] = {
    odd_constellation: (5, 12),
    three_tones: (1, 0),
    dense_qam: (6, 27),
    dense_psk: (2.5, 15),
    levels: (1.5, 8),
    scattered_points: (1.5, 12),
    codebook: (7, 10),
}

# None of these is a relative of one that is taught.
HELD_OUT: dict[str, Modulator] = {
    "FQAM": tones_and_phases,
    "superposed QPSK": superposed,
    "parallel carriers": parallel_carriers,
    "noise jammer": gaussian_band,
}
