"""From a transmitter's baseband to the receiver's antenna. Frequencies are in cycles a sample."""

from typing import Any

import numpy as np

from gnuradio import channels
from gnuradio.filter import fir_filter_ccf, firdes, mmse_resampler_cc

from ..flowgraph import run_chain
from .draws import Rng, chance, log_uniform, phasor, wander, white_noise
from .waveform import Waveform


def echoes(rng: Rng, bandwidth: float, strength: float, spread: float) -> np.ndarray:
    """Taps of a direct path and echoes, of total amplitude `strength`, up to `spread` / bandwidth later."""
    taps = np.zeros(int(spread / bandwidth) + 2, complex)
    paths = white_noise(rng, int(rng.integers(1, 4)))
    np.add.at(taps, rng.integers(1, len(taps), len(paths)), paths * strength / np.linalg.norm(paths))
    taps[0] = 1
    return taps


def propagation(rng: Rng, bandwidth: float, harshness: float) -> list[Any]:
    """GNU Radio channel models for multipath and fading, each present by chance."""
    chain = []
    if chance(rng, 0.3):
        taps = echoes(rng, bandwidth, log_uniform(rng, 0.04, harshness), log_uniform(rng, 0.3, 8 * harshness))
        chain.append(channels.channel_model(0, 0, 1 + rng.normal(0, 2e-5), taps))
    if chance(rng, 0.12 * harshness):  # a tight or drooping filter
        chain.append(fir_filter_ccf(1, firdes.gaussian(1, 1 / bandwidth, rng.uniform(0.22, 0.6), int(5 / bandwidth))))
    if chance(rng, 0.12):
        doppler = bandwidth * log_uniform(rng, 2e-5, 1.5e-3 * harshness)
        chain.append(
            channels.fading_model(4, doppler, True, log_uniform(rng, 1, 20) / harshness, int(rng.integers(1, 1 << 30)))
        )
    return chain


def radiate(waveform: Waveform, bandwidth: float, path: list[Any]) -> np.ndarray:
    """Run the waveform through `path` and resample it to `bandwidth`, with unit power."""
    step = bandwidth / waveform.bandwidth
    anti_alias = [fir_filter_ccf(1, firdes.low_pass(1, step, 0.47, 0.12))] if step > 1 else []
    samples = run_chain(waveform.source, [*waveform.blocks, *path, *anti_alias, mmse_resampler_cc(0, step)])
    # How the scheduler divides the work moves a resampler's last sample, so stop short of it.
    made = len(waveform.source) * np.prod([block.relative_rate() for block in waveform.blocks])
    samples = samples[: int((made * (1 - 2e-4) - 40) / step) - 8]
    return samples / np.float32(np.sqrt(np.mean(np.abs(samples) ** 2)))


def compressed(samples: np.ndarray, saturation: float) -> np.ndarray:
    """Through an amplifier that limits smoothly at amplitude `saturation` (Rapp's model)."""
    return samples / np.sqrt(np.sqrt(1 + (np.abs(samples) / np.float32(saturation)) ** 4))


def hummed(samples: np.ndarray, rate: float, depth: float, squareness: float) -> np.ndarray:
    """With the ripple of a power supply on its amplitude."""
    return samples * (1 + depth * np.tanh(np.sin(2 * np.pi * rate * np.arange(len(samples))) * squareness))


def jittered(samples: np.ndarray, noise: np.ndarray, radians: float) -> np.ndarray:
    """With a cheap transmitter's broad phase noise, which comes and goes with its keying."""
    return samples * phasor(noise * radians)


def oscillator(rng: Rng, count: int, frequency: float, drift: float, linewidth: float) -> np.ndarray:
    """A carrier that moves by `drift` over its length, with Lorentzian phase noise `linewidth` wide."""
    times = np.arange(count)
    phase = rng.uniform(0, 2 * np.pi) + 2 * np.pi * times * (frequency + drift * (times / count - 1) / 2)
    if linewidth:
        phase += np.cumsum(rng.standard_normal(count, np.float32)) * np.sqrt(2 * np.pi * linewidth)
    return phasor(phase)


def blemished(rng: Rng, samples: np.ndarray, frequency: float, bandwidth: float, harshness: float) -> np.ndarray:
    """Shifted to `frequency` by a transmitter that may compress, drift, hum and be noisy in phase."""
    if chance(rng, 0.2):
        samples = compressed(samples, rng.uniform(1, 2.5) + 1.2 * (1 - harshness))
    if chance(rng, 0.1):
        samples = samples * (
            1 + 0.1 * harshness * rng.random() * wander(rng, len(samples), log_uniform(rng, 30, 1000) / bandwidth)
        )
    if chance(rng, 0.08):
        rate = bandwidth * log_uniform(rng, 0.003, 0.05)
        samples = hummed(samples, rate, rng.uniform(0.005, 0.03), rng.uniform(1, 5))
    if chance(rng, 0.15 * harshness):
        samples = jittered(
            samples, rng.standard_normal(len(samples), np.float32), log_uniform(rng, 0.01, 0.25 * harshness)
        )
    cycles = len(samples) * bandwidth
    drift = chance(rng, 0.3) * rng.normal() * bandwidth * min(0.1, cycles * log_uniform(rng, 1e-8, 2e-5 * harshness**3))
    linewidth = chance(rng, 0.35) * bandwidth * log_uniform(rng, 1e-6, 6e-4 * harshness**3)
    return (samples * oscillator(rng, len(samples), frequency, drift, linewidth)).astype(np.complex64)
