"""Proposing a zoom on a crowd of signals so fine and dense that the scene network takes it for one."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import minimum_filter1d

from .bands import Band
from .spectrogram import COLUMNS, Spectrogram

PROMINENCE = 30.0  # of a column's strongest bin over the weakest on either side
REACH = 3  # columns on each side
FEWEST_COLUMNS = 48  # the network copes with fewer
WHOLE = 0.4  # of a tile: so wide a band that is all separate peaks is the crowd itself
LARGEST_SWING = 0.2  # of a crowd's power from frame to frame; the lines of one transmitter, as LTE's, swing together
FEWEST_FRAMES = 24  # for noise alone to be that uneven nowhere


def with_crowd(spectrogram: Spectrogram, found: Sequence[Band]) -> list[Band]:
    """The bands that were `found`, and narrow ones for any crowd, which the network judges on the next level."""
    bins, place = spectrogram.spectrum(), spectrogram.geometry
    lowest = minimum_filter1d(bins.min(axis=1), REACH, mode="wrap")
    beside = np.maximum(np.roll(lowest, (REACH + 1) // 2), np.roll(lowest, -((REACH + 1) // 2)))
    stands_out = bins.max(axis=1) > PROMINENCE * beside
    kept = [band for band in found if band.width < WHOLE * place.span]
    for band in kept:
        stands_out[max(0, int(place.column(band.low))) : min(COLUMNS, int(place.column(band.high)) + 1)] = False
    if spectrogram.length < FEWEST_FRAMES or np.count_nonzero(stands_out) < FEWEST_COLUMNS:
        return list(found)
    total = spectrogram.power()[:, stands_out].sum(axis=1, dtype=float)
    if total.std() > LARGEST_SWING * total.mean():
        return list(found)
    edges = np.flatnonzero(np.diff(stands_out, prepend=False, append=False)).reshape(-1, 2).tolist()
    return kept + [Band(place.frequency(low), place.frequency(high), 0.5, is_narrow=True) for low, high in edges]
