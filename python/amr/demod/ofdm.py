"""The numerology of OFDM, from its cyclic prefix."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from ..dsp.excerpt import Excerpt, power
from .lines import peaks, vertex
from .runs import Runs, smoothed

FEWEST_SUBCARRIERS = 14
SHORTEST_PREFIX, LONGEST_PREFIX = 1 / 140, 0.4  # shares of the useful symbol
FEWEST_SYMBOLS, PACKET_SYMBOLS = 4.5, 16  # to measure at all; and that share a clock, where packets have their own
MOST_TRIED = 12  # lags
LEAST_ECHO = 3.3  # the autocorrelation's magnitude over its background's
LEAST_TRAIN = 24  # the first three harmonics of the symbol rate together, over the scatter of their background
SPARSE_CYCLES, FEWEST_STEPS = 250, 4  # the shortest symbol whose prefixes stand out singly; and steps between them


class Numerology(NamedTuple):
    subcarrier_spacing: float
    cyclic_prefix: float | None  # seconds


def whitened(excerpt: Excerpt) -> np.ndarray:
    """With tones and narrow neighbours cut down to the level of the rest, since they repeat at every lag."""
    density = power(excerpt.spectrum)
    ceiling = 3 * np.quantile(density[:: len(density) // 2000 + 1], 1 - 0.25 / max(1, excerpt.cycle)) + 1e-30
    return excerpt.spectrum * np.sqrt(np.minimum(1 / ceiling, 1 / (density + 1e-30)))


def numerology(excerpt: Excerpt) -> Numerology | None:
    """Each symbol's end comes again one useful length earlier, and that likeness comes and goes once a symbol."""
    count, spectrum = len(excerpt.samples), whitened(excerpt)
    first, end = int(FEWEST_SUBCARRIERS * excerpt.cycle), int(count / FEWEST_SYMBOLS)
    if end < 2 * first:
        return None
    echo = np.abs(fft.ifft(power(spectrum))[:end])
    ratio = echo[first:] / (smoothed(echo[first:], 60 * excerpt.cycle) + 1e-30)
    lags = peaks(echo[first:] * (ratio > LEAST_ECHO), 0, 3 * MOST_TRIED) + first
    lags = [lag for index, lag in enumerate(lags) if (np.abs(lags[:index] - lag) > 6 * excerpt.cycle).all()]
    samples, found = fft.ifft(spectrum)[:count] if lags else spectrum, (0, 0.0)
    for lag in lags[:MOST_TRIED]:
        # Evenly spaced pilots repeat at simple fractions of the useful length, so a longer lag may be the true one.
        longer = lag / found[0] * np.arange(1, 6) if found[0] else np.ones(1)
        if 1 <= longer[0] < 12.5 and np.abs(longer - longer.round()).min() < 0.03:
            period = _period(samples, lag) or (lag > SPARSE_CYCLES * excerpt.cycle and _sparse_period(samples, lag))
            found = (lag, period) if period else found
    if not (lag := found[0]):
        return None
    if echo[int(0.997 * found[1]) - 1 : int(1.003 * found[1]) + 2].max(initial=0) > 2 * echo[lag]:
        return None  # what repeats is the opening of each packet, and `lag` is from one of its symbols to another
    useful = vertex(echo[lag - 1 : lag + 2], 1) + lag - 1
    return Numerology(excerpt.rate / useful, (found[1] - useful) / excerpt.rate if count > 12 * lag else None)


def _sparse_period(samples: np.ndarray, lag: int) -> float | None:
    """Of an idle cell, whose few symbols make no clear line: their prefixes are found singly, whole periods apart."""
    products, level = samples[lag:] * samples[:-lag].conj(), power(samples)
    level = smoothed(level[lag:] + level[:-lag], lag / 20) / 2
    likeness = smoothed((products * np.exp(-1j * np.angle(products.mean()))).real, lag / 20)
    runs = Runs.of(likeness / (level + 0.1 * level.mean()), 0.4, 0.1)
    is_prefix = runs.is_on & (runs.lengths > lag / 22) & (runs.lengths < LONGEST_PREFIX * lag)
    steps = np.diff((runs.edges[:-1] + runs.lengths / 2)[is_prefix]) / lag
    if not len(single := steps[(steps > 1 + 1 / 22) & (steps < 1 + LONGEST_PREFIX)]):
        return None
    counts = (steps / np.median(single)).round().clip(1)
    fits = np.abs(steps - counts * np.median(single)) < 0.02 + 0.004 * counts
    is_regular = fits.sum() >= max(FEWEST_STEPS, 0.6 * len(steps))
    return lag * steps[fits].sum() / counts[fits].sum() if is_regular else None


def _period(samples: np.ndarray, lag: int) -> float | None:
    """Of the symbols, if the likeness at `lag` comes in one pulse for each."""
    products = samples[lag:] * samples[:-lag].conj()
    mean, stride = products.mean(), max(1, lag // 32)
    likeness = (products[: len(products) // stride * stride] * (abs(mean) / mean)).real.reshape(-1, stride).sum(axis=1)
    strength, useful = abs(mean) / power(samples).mean(), lag / stride
    for length in sorted({len(likeness), min(len(likeness), int(PACKET_SYMBOLS * useful))}, reverse=True):
        parts = likeness[: len(likeness) // length * length].reshape(-1, length)
        size, sums = fft.next_fast_len(6 * length, real=True), parts.sum(axis=1, keepdims=True)
        spectrum = power(fft.rfft(parts - sums / length, size)).sum(axis=0) / (sums**2).sum()
        bins = np.arange(int(size / useful / (1 + LONGEST_PREFIX)), int(size / useful / (1 + SHORTEST_PREFIX)) + 2)
        harmonics, background = np.arange(1, 4)[:, None], np.median(spectrum[bins[0] : 3 * bins[-1]])
        heights = (spectrum[harmonics * bins] - background).clip(0)
        best = int((totals := heights.sum(axis=0)).argmax())
        share = 1 - useful * bins[best] / size  # of the time, in which the samples are alike
        ratios = np.sqrt(heights[:2, best]) / np.sinc(harmonics[:2, 0] * share).clip(0.05)
        is_train = 0.5 < ratios[0] < 1.6 and ratios[1] > 0.35
        scatter = background / len(parts) ** 0.7
        is_clear = heights[0, best] > background + 6 * scatter and totals[best] > LEAST_TRAIN * scatter
        if is_train and is_clear and 0.2 * share < strength < 1.5 * share + 0.03:
            return stride * size / (bins[0] + vertex(totals, best))
    return None
