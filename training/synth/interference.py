"""What is in a recording though nobody meant to send it. Levels are against noise of unit power."""

import numpy as np
from scipy import fft

from .draws import Rng, chance, filtered, frequencies, log_uniform, mean_power, phasor, pick, tone, wander, white_noise
from .strangers import gaussian_band
from .waveform import Waveform


def spurious_copies(rng: Rng, air: np.ndarray) -> np.ndarray:
    """A transmitter's spurs, and its harmonics that fold back into the band and move further or the other way."""
    copies, unit = np.zeros_like(air), air * (1 / (np.abs(air) + np.float32(1e-9)))
    for _ in range(int(rng.integers(1, 4))):
        offset, level = log_uniform(rng, 0.02, 0.5), np.float32(log_uniform(rng, 0.004, 0.2))
        shift, order = (
            tone(len(air), offset * pick(rng, {1: 1, -1: 1}), 7 * rng.random()),
            pick(rng, {1: 2, 2: 1, 3: 1}),
        )
        if chance(rng, 0.25):  # by way of an oscillator so noisy that the copy is a hump
            shift *= phasor(wander(rng, len(air), log_uniform(rng, 10, 200)) * np.float32(rng.uniform(1, 3)))
        source = air * unit ** (order - 1) if order > 1 else air
        if order == 1 and chance(rng, 0.6):
            copies += level * source * shift.real  # one on each side
        else:
            copies += level * (source.conj() if chance(rng, 0.6) else source) * shift
    return copies


def phase_noise(rng: Rng, air: np.ndarray, radians: float) -> np.ndarray:
    """A pedestal of noise, broad or falling away from the carrier, which comes and goes with the signal."""
    period = pick(rng, {1: 1, log_uniform(rng, 2, 40): 2})
    noise = wander(rng, len(air), period) if period > 1 else white_noise(rng, len(air)).real * np.float32(2**0.5)
    if period > 4 and chance(rng, 0.4):  # the humps of a phase-locked loop
        noise *= tone(len(air), rng.uniform(0.5, 2) / period).real
    return air * phasor(noise * np.float32(radians))


def impulses(rng: Rng, count: int, mean_level: float) -> np.ndarray:
    """Clicks of one sample or with a decaying tail: at random, as from lightning, or periodic, as from the mains."""
    length = pick(rng, {1: 1, int(log_uniform(rng, 2, min(1500, count / 8))): 3})
    number = int(log_uniform(rng, 1, max(1.0, min(300, count / length / 10))))
    if length < 20 and chance(rng, 0.5):  # a switching supply's, so many that they are part of the noise
        number = count // int(length * log_uniform(rng, 4, 300)) + 1
    starts = rng.integers(count - length, size=number)
    if chance(rng, 0.5):
        starts = (
            (np.arange(number) + rng.random() * 0.9 + 0.02 * rng.random(number)) * (count - length) / number
        ).astype(int)
    sizes = np.exp(rng.normal(0, rng.random(), (number, 1))) * np.exp(-4 * np.arange(length) / length)
    clicks, noise = white_noise(rng, number * length).reshape(number, length) * sizes, np.zeros(count, np.complex64)
    noise[starts[:, None] + np.arange(length)] = clicks
    return noise * np.float32((mean_level / mean_power(noise)) ** 0.5)


def buzz(rng: Rng, count: int) -> np.ndarray:
    """A forest of faint lines from digital electronics: the harmonics of one or two clocks, or in no order."""
    size, number = fft.next_fast_len(count), int(log_uniform(rng, 20, 400))
    places = rng.random(number)
    if chance(rng, 0.7):
        places = np.arange(number) / (number + rng.random()) + np.resize([0, rng.random() / number], number)
    spectrum = np.zeros(size, np.complex64)
    levels = log_uniform(rng, 3e-4, 6e-3) ** 0.5 * np.exp(rng.normal(0, rng.uniform(0, 0.6), number))
    spectrum[(places * size).astype(int) % size] = white_noise(rng, number) * levels
    return fft.ifft(spectrum, norm="forward", overwrite_x=True)[:count]


def audio_distortion(rng: Rng, samples: np.ndarray) -> np.ndarray:
    """What an overdriven sound card adds to audio whose 0 Hz is at the band's lower edge: harmonics and thumps."""
    level = samples.real**2 + samples.imag**2
    unit, edge = samples * np.float32(level.max() + 1e-30) ** -0.5, tone(len(samples), 0.5)
    products = [unit * edge, unit * unit, unit.conj() * edge, unit * unit * unit * edge]
    added = sum(np.float32(chance(rng, 0.6) * log_uniform(rng, 0.004, 0.1)) * product for product in products)
    return samples * added


def flicker(rng: Rng, count: int, corner: float) -> np.ndarray:
    """Noise around DC whose density falls as 1/f or faster, and is 1 at the frequency `corner`."""
    spectrum, reach = np.zeros(fft.next_fast_len(count), np.complex64), int(min(0.49, 12 * corner) * count) + 2
    bins = np.arange(-reach, reach)
    density = (corner * count / np.maximum(np.abs(bins), 1)) ** rng.uniform(0.8, 2)
    spectrum[bins] = white_noise(rng, len(bins)) * np.sqrt((density - density[0]).clip(0, 1e6))
    return fft.ifft(spectrum, norm="ortho", overwrite_x=True)[:count]


def offset(rng: Rng, count: int, level: float) -> np.ndarray | complex:
    """A DC offset, which may wander, or settle as a corrector takes hold."""
    value = white_noise(rng, 1)[0] * np.float32(level)
    if chance(rng, 0.25):
        return value * (1 + log_uniform(rng, 0.003, 0.2) * wander(rng, count, log_uniform(rng, 2000, 100_000)))
    if chance(rng, 0.1):
        return value * np.exp(np.arange(count, dtype=np.float32) * np.float32(-1 / log_uniform(rng, 500, 50_000)))
    return value


def unsteady_noise(rng: Rng, cycles: float) -> Waveform:
    """A band of noise that could pass for a signal: it swells, steps, stops, or is made of clicks."""
    waveform = gaussian_band(rng, cycles)
    count, period = len(waveform.samples), log_uniform(rng, 30, 3000) / waveform.bandwidth
    swell, kind = wander(rng, count, period), pick(rng, {"swells": 2, "steps": 2, "stops": 1.5, "clicks": 2})
    if kind == "clicks":
        train = impulses(rng, max(count, 64), log_uniform(rng, 0.1, 100) * mean_power(waveform.samples))[:count]
        waveform.samples += filtered(train, np.abs(frequencies(count)) < waveform.bandwidth / 2) * 2
    elif kind == "swells":
        waveform.samples *= np.exp(rng.uniform(0.1, 0.6) * swell)
    else:
        waveform.samples *= np.where(
            swell > np.median(swell), 1, 1e-3 if kind == "stops" else log_uniform(rng, 0.1, 0.7)
        )
    return waveform
