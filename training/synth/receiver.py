"""What a receiver adds and takes away. Its noise has unit power; frequencies are in cycles a sample."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from . import interference
from .air import Emission
from .draws import Rng, chance, filtered, frequencies, log_uniform, mean_power, pick, tone, wander, white_noise

PLACES = np.arange(-1024, 1025) / 2048  # the frequencies at which responses are given


@dataclass
class Reception:
    """A recording, and the truth about it at each of PLACES."""

    samples: np.ndarray
    gain: np.ndarray  # in power, from the antenna
    noise: np.ndarray  # density


def band_pass(centre: float, width: float, order: float) -> np.ndarray:
    """A Butterworth filter's gain in power."""
    return 1 / (1 + np.minimum(np.abs(PLACES - centre) * 2 / width, 30) ** min(2 * order, 160))


def colouring(rng: Rng, slope_db: float, ripple_db: float) -> np.ndarray:
    """A gain in power that rises by `slope_db` across the band and ripples."""
    return 10 ** (
        (slope_db * PLACES + ripple_db * np.cos(2 * np.pi * (rng.uniform(0.7, 5) * PLACES + rng.random()))) / 10
    )


def through(samples: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """Through a filter whose gain in power is given at PLACES."""
    return filtered(samples, np.interp(frequencies(len(samples)), PLACES, np.sqrt(gain)))


def iq_imbalance(samples: np.ndarray, image: complex) -> np.ndarray:
    """Each signal gains a mirror image of relative amplitude `image`."""
    return samples + np.complex64(image) * samples.conj()


def converted(samples: np.ndarray, full_scale: float, bits: int) -> np.ndarray:
    """I and Q clipped at `full_scale` and rounded to the middles of 2 ** `bits` steps, in units of full scale."""
    steps = 2 ** (bits - 1)
    levels = np.floor(samples.astype(np.complex64, copy=False).view(np.float32) * np.float32(steps / full_scale))
    return ((levels.clip(-steps, steps - 1) + np.float32(0.5)) * np.float32(1 / steps)).view(np.complex64)


def automatic_gain(samples: np.ndarray, span: float) -> np.ndarray:
    """The gain in amplitude that keeps the level even over `span` samples. It lifts the noise in every pause."""
    block = max(1, int(span / 16))
    power = np.add.reduceat(samples.real**2 + samples.imag**2, np.arange(0, len(samples), block)) / block
    pole = np.exp(-block / span)
    level = np.maximum(lfilter([1 - pole], [1, -pole], power, zi=[pole * power[:16].mean()])[0], power / 3)
    gain = np.sqrt(power.mean() / (level + power.mean() / 100))
    return np.interp(np.arange(len(samples)), (np.arange(len(gain)) + 0.5) * block, gain).astype(np.float32)


def gain_steps(rng: Rng, count: int) -> np.ndarray:
    """The gain in amplitude of a receiver that is being adjusted."""
    edges = np.sort(rng.integers(count, size=pick(rng, {1: 3, 2: 1, 5: 1})))
    levels = 10 ** (rng.uniform(-1, 1, len(edges) + 1) * log_uniform(rng, 1, 12) / 20)
    return levels.astype(np.float32).repeat(np.diff(edges, prepend=0, append=count))


def with_dropouts(rng: Rng, samples: np.ndarray) -> np.ndarray:
    """With runs of zeros, as from lost buffers or a squelch."""
    samples, count = samples.copy(), len(samples)
    length = int(log_uniform(rng, 50, count / 3))
    for first in rng.integers(-length // 2, count, size=int(log_uniform(rng, 1, count / length / 1.5))):
        samples[max(first, 0) : first + length] = 0
    return samples


def lossy(rng: Rng, samples: np.ndarray, edge: float) -> np.ndarray:
    """As an audio codec leaves them: what lies above the frequency `edge` comes and goes."""
    upper = through(samples, (edge < PLACES) * 1.0)
    return samples - upper * (wander(rng, len(samples), log_uniform(rng, 300, 3000)) * 4).clip(0, 1)


def _pass_band(rng: Rng, tuned: Emission | None, is_channel: bool) -> np.ndarray:
    """A channel filter round the signal that the user has tuned to, or a receiver's audio."""
    ruggedness = tuned.modulation.ruggedness if tuned else 1
    if tuned and is_channel:
        width = max(0.01, tuned.bandwidth * log_uniform(rng, 1.35 - 0.45 * ruggedness, 5))
    else:
        width = max(log_uniform(rng, 0.07, 0.95), 1.2 * tuned.bandwidth if tuned else 0)
    if tuned:
        centre = tuned.frequency + rng.uniform(-0.45, 0.45) * max(0, width - tuned.bandwidth)
    else:
        centre = pick(rng, {rng.uniform(-1, 1): 1, 0.0: 1, -rng.uniform(0.9, 1): 2}) * (1 - width) / 2
    tilt = ((PLACES - centre) / width).clip(-0.6, 0.6) * rng.normal(0, ruggedness)
    gain = band_pass(centre, width, log_uniform(rng, 2.5, 80)) * np.exp(tilt)
    if chance(rng, 0.3):  # a shelf, where the noise of a later stage fills a wider filter
        gain += band_pass(centre, width * rng.uniform(1.2, 3), log_uniform(rng, 4, 80)) * log_uniform(rng, 3e-3, 0.3)
    return gain


def _response(rng: Rng, tuned: Emission | None) -> tuple[np.ndarray, float, bool]:
    """The gain in power, the density of the noise that is added after it, and whether the output is audio."""
    gain, later, is_audio = np.ones(len(PLACES)), 0.0, False
    if chance(rng, 0.35):
        gain *= colouring(rng, rng.normal(0, 4), rng.uniform(0, 1) ** 2 * 1.5)
    if chance(rng, 0.4):  # the anti-alias filter, from a dome to a wall
        width = max(rng.uniform(0.55, 1), 2 * abs(tuned.frequency) + tuned.bandwidth if tuned else 0)
        gain *= band_pass(0, width, log_uniform(rng, 1, 40))
        later = 10 ** -rng.uniform(0.7, 6)
    if chance(rng, 0.3):
        is_audio = chance(rng, 0.6)
        gain *= (passed := _pass_band(rng, tuned, is_channel=not is_audio))
        # Anywhere but round DC or from the lower edge up, a band over a shallow stop band is likelier a signal.
        is_usual = max(passed[len(passed) // 2], passed[len(passed) // 32]) > 0.3 and passed.mean() > 0.1
        later = 10 ** -rng.uniform(1.2 if is_usual else 3.8, 8)
    return gain, later, is_audio


def _antenna_noise(rng: Rng, air: np.ndarray, is_whole: bool, ruggedness: float) -> tuple[np.ndarray, float]:
    """`air` with its own artefacts, noise and impulses; and the noise's density."""
    count, power = len(air), mean_power(air)
    if power > 0.1 and is_whole and chance(rng, 0.3 * ruggedness):
        air = air + interference.spurious_copies(rng, air)
    if power > 0.1 and chance(rng, 0.25):
        air = interference.phase_noise(rng, air, log_uniform(rng, 0.03, 0.45) * ruggedness**2)
    density = 1.0 if chance(rng, 0.96) or not power else pick(rng, {0.0: 2, 10 ** -rng.uniform(1, 4): 1})
    samples = air + white_noise(rng, count) * np.float32(density**0.5)
    if chance(rng, (0.15 if is_whole else 0.04) * ruggedness):
        samples += interference.buzz(rng, count) * np.float32(density**0.5)
    if chance(rng, 0.16 if power > 0.1 else 0.35):
        samples += interference.impulses(rng, count, log_uniform(rng, 0.01, 10 * ruggedness**2))
    return samples, density


def _gain_changes(rng: Rng, samples: np.ndarray, tuned: Emission | None, is_filtered: bool) -> np.ndarray | None:
    ruggedness = tuned.modulation.ruggedness if tuned else 1
    if chance(rng, (0.3 if is_filtered else 0.1) * ruggedness**2):
        return automatic_gain(samples, log_uniform(rng, 50, 2000) / max(tuned.bandwidth if tuned else 0.1, 0.01))
    if chance(rng, 0.06 * ruggedness**2 if tuned else 0.2):
        wandering = np.exp(rng.uniform(0.05, 0.4) * wander(rng, len(samples), log_uniform(rng, 3000, 50_000)))
        return gain_steps(rng, len(samples)) if chance(rng, 0.7) else wandering
    if chance(rng, 0.06 * ruggedness**2):  # ripple from the power supply
        return 1 + np.float32(log_uniform(rng, 0.02, 0.15)) * tone(len(samples), log_uniform(rng, 1e-4, 0.05)).real
    return None


def _digitised(rng: Rng, samples: np.ndarray, ruggedness: float, is_strong: bool) -> tuple[np.ndarray, float, float]:
    """The converter's output, its gain in power, and the density of its rounding noise."""
    largest, level = float(np.abs(samples.view(np.float32)).max()) + 1e-20, mean_power(samples) ** 0.5 + 1e-20
    full_scale, bits = largest * log_uniform(rng, 1, 8), pick(rng, {8: 3, 12: 2, 16: 5})
    if chance(rng, (0.3 if is_strong else 0.03) * ruggedness**2):  # overdriven
        full_scale, bits = largest * log_uniform(rng, min(0.6, 0.1 / ruggedness**2), 0.7), 8
    elif not is_strong and chance(rng, 0.03 * ruggedness**2):
        full_scale, bits = 1.4 * level, 2
    elif not is_strong and chance(rng, 0.05 * ruggedness**2):  # too little gain: the noise is about one step
        full_scale, bits = level * rng.uniform(60, 300), 8
    output = converted(samples, full_scale, bits)
    gain = abs(np.vdot(samples, output)) ** 2 / (len(samples) * level**2) ** 2
    return output, float(gain), 4.0 ** (1 - bits) / 6


def receive(rng: Rng, air: np.ndarray, tuned: Emission | None = None, is_whole: bool = True) -> Reception:
    """`air` through a receiver with impairments by chance, whose user has `tuned` to one emission or to none.

    Unless `is_whole`, it is a part of a wider band away from DC, and shows nothing that only the whole band would.
    """
    count, ruggedness = len(air), tuned.modulation.ruggedness if tuned else 1
    samples, density = _antenna_noise(rng, air, is_whole, ruggedness)
    gain, later, is_audio = _response(rng, tuned)
    if (gain != 1).any():
        samples = through(samples, gain)
    if later:
        samples += white_noise(rng, count) * np.float32((later * density) ** 0.5)
    noise = density * (gain + later)
    if (changes := _gain_changes(rng, samples, tuned, gain.mean() < 0.5)) is not None:
        samples, (gain, noise) = samples * changes, np.multiply([gain, noise], mean_power(changes))
    if is_audio and is_whole and chance(rng, 0.4 * ruggedness**2):
        samples = samples + interference.audio_distortion(rng, samples)
    if chance(rng, 0.15 if gain.min() < 1e-4 else 0.01):
        edge = PLACES[np.flatnonzero(gain > gain.max() * log_uniform(rng, 1e-4, 0.7))[-1]]
        samples = lossy(rng, samples, edge - 0.02 * rng.random())
    if is_whole:
        level = mean_power(samples) ** 0.5
        if chance(rng, 0.25):
            samples = iq_imbalance(samples, log_uniform(rng, 0.003, 0.1 * ruggedness) * np.exp(7j * rng.random()))
        if chance(rng, 0.15):
            corner = log_uniform(rng, 3e-4, 0.05 * ruggedness**2)
            samples = samples + interference.flicker(rng, count, corner) * np.float32(noise[len(noise) // 2] ** 0.5)
        if chance(rng, 0.45):
            samples = samples + interference.offset(rng, count, level * log_uniform(rng, 0.02, 3))
        samples, scale, rounding = _digitised(rng, samples, ruggedness, mean_power(air) > 5)
        gain, noise = gain * scale, noise * scale + rounding
    if chance(rng, 0.03 if tuned else 0.12):
        samples = with_dropouts(rng, samples)
    return Reception(samples.astype(np.complex64, copy=False), gain, noise)
