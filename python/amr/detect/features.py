"""What the scene network reads: each column's level, its time series, and its correlation with other columns.

Columns of one transmission rise and fall together, or, as the tones of FSK do, take turns. So their correlations say
more about what belongs together than a picture would, and a network along frequency alone is enough.
"""

from itertools import pairwise

import numpy as np
import torch
from scipy import fft
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from .history import History
from .spectrogram import COLUMNS, Spectrogram

# Features are stored in three groups: those that a mirror leaves alone, those whose sign it turns, and pairs for the
# lower and the upper side, which it swaps.
EVEN, ODD, SIDED = 64, 2, 24
FEATURES = EVEN + ODD + 2 * SIDED
LARGEST = 5.0
DYNAMIC_RANGE = 1e10  # below the strongest column lie only the window's leakage and rounding
BLOCKS = 8  # of the window's time
DISTANCES = (1, 3, 6, 12, 24, 56, 128)  # columns; the edges of the ranges that correlations are pooled over
TESTED_SAMPLES = 1 << 15  # for signs of modulation in what looks like noise

_columns, _steps = np.arange(COLUMNS), np.arange(1, DISTANCES[-1])[:, None]
_SIDES = [_columns * COLUMNS + (_columns + sign * _steps) % COLUMNS for sign in (-1, 1)]
_IS_DISTANT = np.abs(_columns - _columns[:, None]) >= 6
_SMOOTHING = [  # over 5 and 17 groups of four columns
    torch.from_numpy(uniform_filter1d(np.eye(COLUMNS // 4, dtype=np.float32), width, mode="reflect").clip(0))
    for width in (5, 17)
]
_AT_DC = np.exp(-np.abs(_columns + 0.5 - COLUMNS / 2) / 3)


def mirrored(features: torch.Tensor) -> torch.Tensor:
    """Of the same scene with I and Q swapped; batch × FEATURES × COLUMNS."""
    even, odd, lower, upper = features.flip(2).split([EVEN, ODD, SIDED, SIDED], dim=1)
    return torch.cat([even, -odd, upper, lower], dim=1)


def _db(power: np.ndarray) -> np.ndarray:
    return np.log(power) * np.float32(10 / np.log(10))


def _over_time(power: np.ndarray, count: int) -> np.ndarray:
    """The means of each `count` frames, or of all if there are fewer. The oldest may be left over."""
    count = max(1, min(count, len(power)))
    return power[len(power) % count :].reshape(-1, count, power.shape[1]).sum(axis=1) * np.float32(1 / count)


def _contrasts(level: np.ndarray, widths: tuple[int, ...], gain: float) -> list[np.ndarray]:
    return [(level - uniform_filter1d(level, width, mode="nearest")) * gain for width in widths]


def _levels(power: np.ndarray, level: np.ndarray, spectrum: np.ndarray, gain: float) -> list[np.ndarray]:
    """The mean spectrum's shape, and those of spectra that overlook impulses and bursts."""
    typical, quiet = _db(_over_time(power, 4)).mean(axis=0), _db(_over_time(power, len(power) // BLOCKS).min(axis=0))
    return [
        np.sinh((level - level.max()) / 25 + 1),
        *((values - np.sort(values)[COLUMNS // 2]) / 2 for values in (level, typical, quiet)),
        *_contrasts(level, (3, 9, 33), gain),
        *_contrasts(typical, (9, 33), gain),
        *((level - minimum_filter1d(level, width)) / 2 for width in (13, 65)),
        *((level - maximum_filter1d(level, width)) / 6 for width in (13, 65)),
        (typical - level) / 2,
        (quiet - level) / 3,
        (_db(spectrum.max(axis=1)) - level) * gain,
        (_db(spectrum.min(axis=1)) - level) / 3,
    ]


def _bursts(power: np.ndarray, level: np.ndarray) -> list[np.ndarray]:
    """How uneven each column and its surroundings are in time, and the spectrum while the surroundings are loudest."""
    fours = np.ascontiguousarray(power.reshape(len(power), -1, 4).transpose(2, 0, 1))  # 4 × frames × groups of columns
    narrow = fours.sum(axis=0) * np.float32(0.25)
    rows, (broad, whole) = [], ((torch.from_numpy(narrow) @ matrix).numpy() for matrix in _SMOOTHING)
    for values in (power, narrow, broad):
        mean, slow = _db(values.mean(axis=0)), _over_time(values, 8)
        extremes = [values.max(axis=0), slow.max(axis=0), slow.min(axis=0)]
        unevenness = [*((_db(extreme) - mean) / 3 for extreme in extremes), mean - _db(values).mean(axis=0)]
        rows += [row.repeat(COLUMNS // len(row)) for row in unevenness]
    for values in (narrow, broad, whole):
        weights = np.square(np.square(values * (1 / values.max(axis=0)) + np.float32(1e-6)))
        loudest = _db((np.einsum("tg,ktg->kg", weights, fours) / weights.sum(axis=0)).T.ravel())
        rows += [(loudest - level) / 3, *_contrasts(loudest, (17,), 0.5)]
    edges = np.arange(BLOCKS + 1) * len(power) // BLOCKS
    blocks = np.array([power[first : max(end, first + 1)].mean(axis=0) for first, end in pairwise(edges)])
    return [*rows, *((_db(blocks) - level) / 3)]


def _correlations(series: np.ndarray, total: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each column with each other, and with `total`."""
    columns, whole = (torch.from_numpy(values - values.mean(axis=0)) for values in (series, total[:, 0]))
    products = (columns.T @ columns).numpy()
    scales = (products.diagonal() + np.float32(1e-20)) ** -0.5
    products *= scales
    products *= scales[:, None]
    return products, (whole @ columns * torch.rsqrt(whole @ whole + 1e-20)).numpy() * scales


def _ties(power: np.ndarray, level: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Correlations from frame to frame and over longer times: with likely sources of artefacts, and by distance."""
    roots, total = np.sqrt(np.sqrt(power)), np.sqrt(np.sqrt(power.mean(axis=1, keepdims=True)))
    count = max(1, min(8, len(power) // 16))
    quick = _correlations(*(np.diff(values, axis=0, prepend=values[:1]) for values in (roots, total)))
    slow = _correlations(_over_time(roots, count), _over_time(total, count))
    is_source = (level[:, None] > level + 6) & _IS_DISTANT
    even, sides = [(level - level[::-1]) / 6], []
    for matrix, with_total in (quick, slow):
        sourced = matrix * is_source
        even += [5 * row for row in (sourced.max(axis=0), sourced.min(axis=0), with_total, matrix[:, ::-1].diagonal())]
    for places in _SIDES:
        for matrix, other in ((quick[0], np.min), (slow[0], np.mean)):
            side = matrix.take(places)
            for near, far in pairwise(DISTANCES):
                sides += [5 * side[near - 1 : far - 1].max(axis=0), 5 * other(side[near - 1 : far - 1], axis=0)]
    return even, sides


def _prominence(power: np.ndarray) -> float:
    """Of the highest line above its surroundings, in the logarithm; about 0 for noise."""
    groups = power[: len(power) // 128 * 128].reshape(-1, 128)
    return float(np.log((groups.max(axis=1) / (np.sqrt(groups).mean(axis=1) ** 2 + 1e-30)).max() / 12 + 0.1))


def _signs_of_modulation(samples: np.ndarray) -> list[float]:
    """What Gaussian noise lacks: another kurtosis, a clock line, lines in the square, a cyclic prefix."""
    if len(samples) < 1024 or not (peak := np.abs(samples.view(np.float32)).max()):
        return [0.0] * 4
    bins = fft.fft(samples / peak, fft.next_fast_len(len(samples)))
    power = bins.real**2 + bins.imag**2 + np.float32(1e-20)
    # Spurs would show in every test, so they are cut down to the level of the strongest wide band.
    kept = np.minimum(power, 8 * np.sort(power[::8])[len(power) // 9])
    samples = fft.ifft(bins * np.sqrt(kept / power / kept.mean()), norm="ortho")
    level = samples.real**2 + samples.imag**2
    series = [fft.rfft(level)[len(level) // 200 :], fft.fft(samples * samples), fft.rfft(kept / kept.mean())[16:]]
    return [
        3 * float(np.log(np.mean(level * level) / 2 + 1e-9)),
        *(_prominence(np.abs(values) ** 2) for values in series),
    ]


def features(spectrogram: Spectrogram, history: History) -> tuple[np.ndarray, np.ndarray] | None:
    """FEATURES × COLUMNS, and each column's mean power; None for silence."""
    place, spectrum = spectrogram.geometry, spectrogram.spectrum()
    scale = spectrum.mean(axis=1).max()
    if not scale > 1e-30:
        return None
    power, spectrum = spectrogram.power() * (1 / scale), spectrum / scale + np.float32(1 / DYNAMIC_RANGE)
    power += np.float32(1 / DYNAMIC_RANGE)
    mean = spectrum.mean(axis=1)
    level, gain = _db(mean), (len(power) * place.pool) ** 0.5 / 20

    signs, has_dc = [0.0] * 4, place.index == 0
    if not place.level:
        end = (spectrogram.end + 1) * place.hop
        signs = _signs_of_modulation(history.channel(-0.5, 0.5, end - TESTED_SAMPLES, end).samples)
    offset = abs(history.stft.offset) ** 2 / place.column_width / scale  # as one column would show it
    constants = [np.log(len(power)) - 4.5, np.log2(place.pool) - 1, float(not place.level), *signs]
    tied, sides = _ties(power, level)
    rows = [
        *_levels(power, level, spectrum, gain),
        *_bursts(power, level),
        *tied,
        *(np.full(COLUMNS, value) for value in constants),
        2 * has_dc * _AT_DC,
        has_dc * np.full(COLUMNS, np.log10(1 + offset)),
        has_dc * _AT_DC * np.log10(1 + offset / mean),
        np.abs(_columns + 0.5 - COLUMNS / 2) / 64 * (not place.level),
        *_contrasts(level, (5,), 0.3),
        np.gradient(level) * gain,
        spectrum @ np.linspace(-3, 3, place.pool) / mean / place.pool,
        *sides,
    ]
    return np.arcsinh(np.array(rows, np.float32)).clip(-LARGEST, LARGEST), mean * scale
