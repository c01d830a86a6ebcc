"""Evenly spaced levels in one value for each symbol, such as the tones of FSK, however many they are."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from .lines import peaks, vertex
from .runs import smoothed, two_levels, typical_level

LAGS = np.arange(-2, 3)  # symbols that smear into one
MOST_LEVELS = 72
# The scatter round the levels, over half their spacing. Values with no levels have 0.58 or more.
PLAIN_BLUR, MOST_BLUR = 0.2, 0.44
IDLE_SYMBOLS = 21  # in a row on one value, which may be a bare carrier between the levels
BINS = 512  # of the histogram


class Levels(NamedTuple):
    symbols: np.ndarray  # from 0 for the lowest level
    order: int
    spacing: float  # between levels that have settled
    centre: float
    slope: float  # of the centre, from symbol to symbol
    smear: float  # the share of a symbol's step that falls in each of its neighbours
    blur: float
    values: np.ndarray  # without the smear, on the scale of `symbols`
    used: np.ndarray  # whether each counted in the fit

    @property
    def runs(self) -> np.ndarray:
        """The symbols from each change of level to the next."""
        return np.diff(np.flatnonzero((np.diff(self.symbols) != 0) & self.used[1:] & self.used[:-1]))


def _settled(values: np.ndarray, used: np.ndarray, rough: np.ndarray, order: int) -> Levels | None:
    """From `rough` values on the scale of symbols, by turns of deciding and of fitting the pulse to the decisions."""
    count, middle = len(values), (order - 1) / 2
    model = np.zeros((len(LAGS) + 2, count))
    model[-2:] = np.ones(count), np.linspace(-1, 1, count)
    for _ in range(2 if order == 2 else 3):
        sent = (rough.round().clip(0, order - 1) - middle) * used
        for row, lag in enumerate(LAGS):
            model[row, max(0, lag) : count + min(0, lag)] = sent[max(0, -lag) : count - max(0, lag)]
        weighted = model * (used & (np.abs(rough - middle) < middle + 0.9))  # beyond the levels lie clicks
        gram = weighted @ model.T
        # A repeating pattern leaves the smear undecided, and then none is assumed.
        taps = np.linalg.solve(
            gram + np.diag(np.append(LAGS != 0, [0, 0]) * 1e-3 * gram[2, 2] + 1e-9), weighted @ values
        )
        if (main := taps[2]) <= 0:
            return None
        rough = (values - taps @ model) / main + sent + middle
    symbols = rough.round().clip(0, order - 1).astype(int)
    blur = 2 * float(np.sqrt(np.mean(np.minimum((rough - symbols)[used] ** 2, 0.5))))
    spacing, counts = float(taps[: len(LAGS)].sum()), np.bincount(symbols[used], minlength=order)
    if spacing < 0.5 * main or np.count_nonzero(counts) < 0.7 * order or not (counts[0] and counts[-1]):
        return None
    if order > 2 and counts.max() > 0.6 * counts.sum():  # the spikes of PSK's jumps on a steady frequency
        return None
    smear = (taps[1] + taps[3]) / 2 / spacing
    return Levels(symbols, order, spacing, taps[-2], 2 * taps[-1] / count, smear, blur, rough, used)


def _combs(values: np.ndarray, used: np.ndarray) -> list[tuple[np.ndarray, int]]:
    """Rough values and their order, for the likeliest spacings in the histogram."""
    ordered = np.sort(values[used])
    low, high = ordered[[len(ordered) // 500, -1 - len(ordered) // 500]]
    places = (values - low) / (high - low + 1e-30)
    counts = np.bincount((places[used & (places >= 0) & (places <= 1)] * (BINS - 1) + 0.5).astype(int), minlength=BINS)
    wave = fft.rfft(counts, 16 * BINS)[: 16 * MOST_LEVELS] / len(ordered)
    strength = np.abs(wave) * (np.arange(len(wave)) > 16 * 1.7)
    found = []
    for peak in peaks(strength, max(0.15, 2.6 / len(ordered) ** 0.5, 0.7 * strength.max()), 2).tolist():
        scale = vertex(strength, peak) / 16
        rough = places * scale + np.angle(np.exp(-2j * np.pi * scale * places[used]).sum()) / (2 * np.pi)
        taken, counts = np.unique(rough[used].round(), return_counts=True)
        taken = taken[counts > 0.08 * len(ordered) / (scale + 1)]  # the rest are clicks
        found.append((rough - taken[0], int(taken[-1] - taken[0]) + 1))
    return [(rough, order) for rough, order in found if order > 2]


def fit_levels(values: np.ndarray, used: np.ndarray, like: Levels | None = None) -> Levels | None:
    """None if the `used` values do not gather on levels. Given some to be `like`, it fits those however badly."""
    if like:
        return _settled(values, like.used, (values - like.centre) / like.spacing + (like.order - 1) / 2, like.order)
    steps = smoothed(np.abs(np.diff(values, prepend=values[0])) * used, IDLE_SYMBOLS)
    is_idle = steps < 0.3 * typical_level(steps)
    used = used & (smoothed(is_idle.astype(np.float32), IDLE_SYMBOLS // 2) < 1e-3)
    if used.sum() < 20:
        return None
    low, high, _ = two_levels(values[used])
    fits = [_settled(values, used, (values - low) / (high - low + 1e-30), 2)]
    if not (fits[0] and fits[0].blur < PLAIN_BLUR):
        centred = (values - values[used].mean()) * used
        smear = np.dot(centred[1:], centred[:-1]) / (np.dot(centred, centred) + 1e-30) / 2
        views = [values] + [values - smear * np.convolve(centred, [1, 0, 1], "same")] * bool(0.03 < smear < 0.35)
        fits += [_settled(values, used, *comb) for view in views for comb in _combs(view, used)]
    # Any few values lie near some of many levels, so each level has a price.
    priced = [(fit.blur + 0.4 * (fit.order - 2) / used.sum() + 0.05 * (fit.order > 2), fit) for fit in fits if fit]
    price, best = min(priced, key=lambda pair: pair[0], default=(np.inf, None))
    return best if best and price < MOST_BLUR + 0.05 * (best.order > 2) else None
