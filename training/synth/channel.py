"""What a transmitter's imperfections and the path do to its baseband. Frequencies are in cycles a sample."""

import numpy as np

from .draws import Rng, chance, filtered, frequencies, log_uniform, mean_power, phasor, tone, wander, white_noise


def echoes(rng: Rng, places: np.ndarray, strength: float, spread: float) -> np.ndarray:
    """The response at `places` of a direct path and echoes, of total amplitude `strength`, up to `spread` later."""
    paths = white_noise(rng, int(rng.integers(1, 4)))
    delays = rng.uniform(0.1, 1, (len(paths), 1)) * spread
    return 1 + (paths * np.float32(strength / np.linalg.norm(paths))) @ phasor(-2 * np.pi * delays * places)


def fading(rng: Rng, count: int, doppler: float, direct_share: float) -> np.ndarray:
    """A Rician channel's gain, of unit mean power: a direct path and scattered ones, each with its Doppler shift."""
    shifts = doppler * np.cos(rng.uniform(0, np.pi, 6))
    scattered = np.sum([tone(count, shift, rng.uniform(0, 2 * np.pi)) for shift in shifts], axis=0)
    return np.float32(direct_share**0.5) + scattered * np.float32(((1 - direct_share) / len(shifts)) ** 0.5)


def compressed(samples: np.ndarray, saturation: float) -> np.ndarray:
    """Through an amplifier that limits smoothly at amplitude `saturation` (Rapp's model)."""
    level = (samples.real**2 + samples.imag**2) / np.float32(saturation**2)
    return samples * (1 / np.sqrt(np.sqrt(1 + level * level)))


def hummed(samples: np.ndarray, rate: float, depth: float, squareness: float) -> np.ndarray:
    """With the ripple of a power supply on its amplitude."""
    return samples * (1 + depth * np.tanh(tone(len(samples), rate).imag * squareness))


def oscillator(rng: Rng, count: int, frequency: float, drift: float, linewidth: float) -> np.ndarray:
    """A carrier that moves by `drift` over its length, with Lorentzian phase noise `linewidth` wide."""
    times = np.arange(count)
    phase = rng.uniform(0, 2 * np.pi) + 2 * np.pi * times * (frequency + drift * (times / count - 1) / 2)
    if linewidth:
        phase += np.cumsum(white_noise(rng, count // 2 + 1).view(np.float32)[:count]) * np.sqrt(4 * np.pi * linewidth)
    return phasor(phase)


def slotted(rng: Rng, samples: np.ndarray, bandwidth: float, ruggedness: float) -> np.ndarray:
    """In time slots, or packets in quick succession, perhaps from transmitters near and far."""
    on = log_uniform(rng, 100, 900)
    period = on + log_uniform(rng, 5, 400)
    cycles = np.arange(len(samples), dtype=np.float32) * np.float32(bandwidth / period)
    slot = cycles.astype(int)
    place = (cycles - np.floor(cycles)) * np.float32(period)
    levels = np.exp(rng.normal(0, 0.4 * ruggedness * chance(rng, 0.4), slot[-1] + 1)).astype(np.float32)
    return samples * (levels[slot] * (np.minimum(place, on - place) / rng.uniform(0.1, 3)).clip(0, 1))


def _propagated(rng: Rng, samples: np.ndarray, bandwidth: float, ruggedness: float) -> np.ndarray:
    has_echoes, is_tight = chance(rng, 0.3), chance(rng, 0.12 * ruggedness)
    if has_echoes or is_tight:
        places = frequencies(len(samples)) / np.float32(bandwidth)
        response = np.exp(-0.35 * (places / rng.uniform(0.25, 0.6)) ** 2 * is_tight)  # a tight or drooping filter
        if has_echoes:
            strength, spread = log_uniform(rng, 0.1, 1) * ruggedness**1.5, log_uniform(rng, 0.3, 8 * ruggedness)
            response = response * echoes(rng, places, strength, spread)
        samples = filtered(samples, response)
    if chance(rng, 0.16):
        fastest = 1e-2 if ruggedness == 1 and chance(rng, 0.4) else 1.5e-3  # a narrow signal by way of the ionosphere
        doppler, rician_k = bandwidth * log_uniform(rng, fastest / 75, fastest) * ruggedness**2, log_uniform(rng, 1, 20)
        samples = samples * fading(rng, len(samples), doppler, rician_k / (rician_k + ruggedness))
    return samples


def impaired(rng: Rng, samples: np.ndarray, bandwidth: float, ruggedness: float) -> np.ndarray:
    """From a transmitter that may compress, hum, drift and be noisy in phase, by a path that may echo and fade."""
    count = len(samples)
    samples = samples * np.float32((mean_power(samples) + 1e-30) ** -0.5)
    if chance(rng, 0.2):
        samples = compressed(samples, rng.uniform(1, 2.5) + 2 * (1 - ruggedness) ** 2)
    if chance(rng, 0.1):
        samples *= 1 + 0.1 * ruggedness * rng.random() * wander(rng, count, log_uniform(rng, 30, 1000) / bandwidth)
    if chance(rng, 0.08):
        rate = bandwidth * log_uniform(rng, 0.003, 0.05)
        samples = hummed(samples, rate, rng.uniform(0.005, 0.03), rng.uniform(1, 5))
    drift = chance(rng, 0.3) * rng.normal() * min(0.1, count * bandwidth * log_uniform(rng, 1e-8, 2e-5) * ruggedness**3)
    linewidth = chance(rng, 0.35) * log_uniform(rng, 1e-6, 6e-4) * ruggedness**3
    if drift or linewidth:
        samples *= oscillator(rng, count, 0, drift * bandwidth, linewidth * bandwidth)
    return _propagated(rng, samples, bandwidth, ruggedness)
