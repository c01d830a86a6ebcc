"""What a receiver adds and takes away. Its noise has unit power; frequencies are in cycles a sample."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from .draws import Rng, chance, filtered, frequencies, log_uniform, phasor, wander, white_noise


def band_pass(count: int, centre: float, width: float, order: float, rejection_db: float) -> np.ndarray:
    """A Butterworth response for `filtered`, with a finite stop band."""
    distance = np.abs(frequencies(count) - centre) * 2 / width
    return np.sqrt(1 / (1 + np.minimum(distance, 4) ** min(2 * order, 60)) + 10 ** (-rejection_db / 10))


def colouring(rng: Rng, count: int, slope_db: float, ripple_db: float) -> np.ndarray:
    """A response for `filtered` that rises by `slope_db` across the band and ripples."""
    places = frequencies(count)
    ripple = np.cos(2 * np.pi * (rng.uniform(0.7, 3) * places + rng.random()))
    return np.exp((slope_db * places + ripple_db * ripple) * np.float32(np.log(10) / 20))


def iq_imbalance(samples: np.ndarray, image: complex) -> np.ndarray:
    """Each signal gains a mirror image of relative amplitude `image`."""
    return samples + np.complex64(image) * samples.conj()


def converted(samples: np.ndarray, full_scale: float, bits: int) -> np.ndarray:
    """I and Q clipped at `full_scale` and rounded to `bits`, in units of full scale."""
    steps = 2 ** (bits - 1)
    levels = np.rint(samples.astype(np.complex64).view(np.float32) * np.float32(steps / full_scale))
    return (levels.clip(-steps, steps - 1) / np.float32(steps)).view(np.complex64)


def clicks(rng: Rng, count: int, number: int, amplitude: float) -> np.ndarray:
    noise = np.zeros(count, np.complex64)
    noise[rng.integers(count, size=number)] = white_noise(rng, number) * amplitude
    return noise


def gain_controlled(samples: np.ndarray, span: int) -> np.ndarray:
    power = uniform_filter1d(np.abs(samples) ** 2, span)
    return samples / np.sqrt(np.maximum(power, 0) + power.mean() / 10)


def spur(rng: Rng, count: int, frequency: float, power: float) -> np.ndarray:
    return phasor(2 * np.pi * (frequency * np.arange(count) + rng.random())) * np.float32(power**0.5)


def receive(rng: Rng, air: np.ndarray, frequency: float, bandwidth: float, harshness: float) -> np.ndarray:
    """`air` through a receiver, with faults by chance, whose user has tuned to a signal at `frequency`."""
    count, power = len(air), float(np.mean(np.abs(air) ** 2)) + bandwidth
    samples = air + white_noise(rng, count)
    if chance(rng, 0.06):
        amplitude = log_uniform(rng, 5, 30)
        samples += clicks(rng, count, int(log_uniform(rng, 1, 0.2 * count / amplitude**2)), amplitude)
    if chance(rng, 0.12):
        place = frequency + rng.uniform(-0.7, 0.7) * bandwidth
        samples += spur(rng, count, place, power * log_uniform(rng, 0.002, 0.08 * harshness))

    gains = []
    if chance(rng, 0.3):
        gains.append(colouring(rng, count, rng.normal(0, 4), rng.uniform(0, 1)))
    if chance(rng, 0.3):  # the anti-alias filter
        width = max(rng.uniform(0.75, 0.98), 2 * abs(frequency) + bandwidth)
        gains.append(band_pass(count, 0, width, log_uniform(rng, 3, 30), rng.uniform(10, 60)))
    if chance(rng, 0.18):  # a channel filter, or the audio of an SSB receiver, which also tilts
        width = bandwidth * log_uniform(rng, 1.3 - 0.5 * harshness, 4)
        centre = frequency + rng.uniform(-0.4, 0.4) * max(0, width - bandwidth)
        gains.append(band_pass(count, centre, width, log_uniform(rng, 3, 30), rng.uniform(25, 70)))
        tilt = ((frequencies(count) - frequency) / width).clip(-0.6, 0.6) * rng.normal(0, 0.5 * harshness)
        gains.append(np.exp(tilt))
    if gains:
        samples = filtered(samples, np.prod(gains, axis=0))
    if chance(rng, 0.05 * harshness):
        samples = gain_controlled(samples, int(log_uniform(rng, 100, 1500) / bandwidth))
    if chance(rng, 0.25):
        samples = iq_imbalance(samples, log_uniform(rng, 0.003, 0.06) * np.exp(2j * np.pi * rng.random()))
    level = float(np.sqrt(np.mean(np.abs(samples) ** 2)))
    if chance(rng, 0.4):
        unsteady = 1 + chance(rng, 0.3) * 0.03 * wander(rng, count, log_uniform(rng, 2000, 50000))
        samples = samples + white_noise(rng, 1) * np.float32(level * log_uniform(rng, 0.02, 1.5)) * unsteady
    largest = float(np.abs(samples).max())
    if chance(rng, (0.3 if power > 10 else 0.06) * harshness**2):  # overdriven
        return converted(samples, largest * log_uniform(rng, 0.08 / harshness**2, 0.7), 8)
    return converted(samples, largest * log_uniform(rng, 1, 4), 8 if chance(rng, 0.3) else 14)
