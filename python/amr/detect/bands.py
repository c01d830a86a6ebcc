"""From the scene network's outputs to the bands of transmissions. Frequencies are in cycles a sample."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import expit

from .network import FLOOR_STEP_DB, IS_NARROW, NARROW, NOISE_FLOOR, REACHES, SIZES
from .spectrogram import COLUMNS, Geometry

LEAST_VOTE, LEAST_SUPPORT = 0.2, 0.36  # a column's probability, and its mean over a band's columns that agree
# Less will do where a later stage checks: the next level for a narrow band, and the classifier for one that fills most
# of its tile, which with no noise beside it is hard to tell from the receiver's own.
LEAST_CHECKED = 0.32
GUEST_SCORES = (0.7, 0.97)  # that a band needs within another: off its centre, and on it
AGREEMENT = 0.6  # the intersection over union of two votes for one band
EMPTY_DB = 0.7  # above the floor, for a column to hold only noise
FLOOR_DOUBT = 2.0  # the factor that a floor may be off by
CENTRES = np.arange(COLUMNS) + 0.5


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    score: float = 1.0  # the network's probability
    is_narrow: bool = False  # too narrow for its level to resolve, so it may hold several signals

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def centre(self) -> float:
        return (self.low + self.high) / 2

    def overlap(self, other: "Band") -> float:
        return max(0.0, min(self.high, other.high) - max(self.low, other.low))

    def similarity(self, other: "Band") -> float:
        """The intersection over the union."""
        return (shared := self.overlap(other)) / (self.width + other.width - shared)

    def holds(self, other: "Band") -> bool:
        return self.width > other.width and self.overlap(other) > 0.6 * other.width


def noise_floor(outputs: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The noise's power in each column, given each column's mean power."""
    depth_db = outputs[NOISE_FLOOR].clip(-0.3, 8) * FLOOR_STEP_DB
    floor = mean * 10 ** (-depth_db / 10)
    if not len(empty := np.flatnonzero(depth_db < EMPTY_DB)):
        return floor
    # The noise beside a signal is measured, and so is better than the network's guess, unless it is a stop band's.
    beside = np.exp(np.interp(np.arange(COLUMNS), empty, uniform_filter1d(np.log(floor[empty]), 7, mode="nearest")))
    return np.where(floor < FLOOR_DOUBT * beside, np.minimum(beside, np.maximum(FLOOR_DOUBT * floor, mean / 3)), floor)


def _elected(outputs: np.ndarray) -> Iterator[Band]:
    """In columns. Each column votes for the band that it is in; a band needs the votes of most of its own."""
    logits, lower, upper = np.concatenate([outputs[size] for size in SIZES], axis=1)
    voters = np.flatnonzero(expit(logits) > LEAST_VOTE)
    columns, reaches, chances = voters % COLUMNS, np.take(REACHES, voters // COLUMNS), expit(logits[voters])
    lower, upper = (reaches * np.exp(values[voters].clip(-4, 4)) for values in (lower, upper))
    lows, highs = (CENTRES[columns] - lower).clip(0), (CENTRES[columns] + upper).clip(max=COLUMNS)
    weights = chances * np.sqrt(np.minimum(lower, upper) / np.maximum(lower, upper))  # the middle sees both edges best
    while weights.any():
        best = weights.argmax()
        shared = np.minimum(highs, highs[best]) - np.maximum(lows, lows[best])
        agree = (shared >= AGREEMENT * (np.maximum(highs, highs[best]) - np.minimum(lows, lows[best]))) & (weights > 0)
        low, high = (float(weights[agree] @ edges[agree] / weights[agree].sum()) for edges in (lows, highs))
        support = np.zeros(COLUMNS)
        np.maximum.at(support, columns[agree], chances[agree])
        weights[agree] = 0
        score = float(support[round(low) : max(round(high), round(low) + 1)].mean())
        if score > (LEAST_CHECKED if high - low > COLUMNS / 2 else LEAST_SUPPORT):
            yield Band(low, high, score)


def _is_centred(band: Band, host: Band) -> bool:
    return abs(band.centre - host.centre) < max(1.0, 0.06 * host.width)


def _is_part(band: Band, host: Band) -> bool:
    """A band within another is more often a part of it than a signal on top, most of all where a carrier would be."""
    return host.holds(band) and band.score < min(GUEST_SCORES[_is_centred(band, host)], host.score + 0.15)


def _is_skirt(band: Band, core: Band) -> bool:
    """A doubtful band round a likelier one, with the same centre, is a second reading of that signal."""
    return band.holds(core) and _is_centred(core, band) and band.score < GUEST_SCORES[0]


def find_bands(outputs: np.ndarray, place: Geometry) -> list[Band]:
    """From OUTPUTS × COLUMNS."""
    bands: list[Band] = []
    chances = expit(outputs[IS_NARROW])
    for band in sorted(_elected(outputs), key=lambda band: -band.score):
        if band.width < NARROW:
            chances[int(band.low) : int(band.high) + 1] = band.score + 0.05
        elif all(band.similarity(other) < 0.45 for other in bands):
            bands.append(band)
    edges = np.flatnonzero(np.diff(chances > LEAST_CHECKED, prepend=False, append=False)).tolist()
    for low, high in zip(edges[::2], edges[1::2], strict=True):
        narrow = Band(low, high, float(chances[low:high].max()), is_narrow=True)
        twins = [band for band in bands if band.width < 1.6 * NARROW and band.overlap(narrow) > 0.45 * band.width]
        if any(band.score > narrow.score for band in twins if narrow.width < 1.5 * band.width):
            continue
        bands = [band for band in bands if band.is_narrow or band not in twins] + [narrow]
    bands = [band for band in bands if not any(_is_part(band, host) for host in bands)]
    bands = [band for band in bands if not any(_is_skirt(band, core) for core in bands)]
    return [Band(place.frequency(band.low), place.frequency(band.high), band.score, band.is_narrow) for band in bands]
