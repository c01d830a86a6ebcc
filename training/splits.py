"""Dividing a dataset within each cell, a cell being one class at one SNR."""

from dataclasses import dataclass

import numpy as np

from ..errors import AmrError
from .dataset import Dataset

TRAIN_TENTHS, VALIDATION_TENTHS = 7, 2  # the last tenth is the test set
SMALLEST_CELL = 10


@dataclass(frozen=True)
class Split:
    """Row numbers. `train` holds one array a cell."""

    train: list[np.ndarray]
    validation: np.ndarray
    test: np.ndarray


def _balanced(cells: list[np.ndarray]) -> np.ndarray:
    """Equally many rows of every cell, spread evenly through it."""
    size = min(map(len, cells))
    return np.sort(np.concatenate([cell[np.arange(size) * len(cell) // size] for cell in cells]))


def split_dataset(dataset: Dataset) -> Split:
    """Cut every cell into three contiguous parts, 7:2:1. No seed moves them, so a test frame is never trained on.

    Neighbouring frames may share samples (in 2016.04C they overlap by half), so the frame before each cut is
    dropped, along with the other frames of its signal where the dataset has signals.
    """
    order = np.lexsort((dataset.snr, dataset.classes))
    changes = (np.diff(dataset.classes[order]) != 0) | (np.diff(dataset.snr[order]) != 0)
    signals = dataset.columns.get("signal", np.arange(len(dataset)))
    train, validation, test = [], [], []
    for cell in np.split(order, np.flatnonzero(changes) + 1):
        sources, source = np.unique(signals[cell], return_inverse=True)
        if len(sources) < SMALLEST_CELL:
            label, snr = dataset.labels[dataset.classes[cell[0]]], dataset.snr[cell[0]]
            raise AmrError(
                f"{label} at {snr:g} dB has {len(sources)} examples, too few to split; "
                f"give at least {SMALLEST_CELL} of each class at each SNR"
            )
        first, second = len(sources) * TRAIN_TENTHS // 10, len(sources) * (TRAIN_TENTHS + VALIDATION_TENTHS) // 10
        train.append(cell[source < first - 1])
        validation.append(cell[(source >= first) & (source < second - 1)])
        test.append(cell[source >= second])
    return Split(train, _balanced(validation), _balanced(test))


def by_class(dataset: Dataset, rows: np.ndarray, least_snr: float) -> list[np.ndarray]:
    """Those of `rows` that have at least that SNR, for each class among them."""
    classes, is_clear = dataset.classes[rows], dataset.snr[rows] >= least_snr
    return [rows[is_clear & (classes == index)] for index in np.unique(classes)]


def choose_labelled(groups: list[np.ndarray], count: int | None, rng: np.random.Generator) -> np.ndarray:
    """The training rows that keep their labels: `count` of each cell or class in `groups`, or all for None."""
    if count is None:
        return np.concatenate(groups)
    if count > (most := min(map(len, groups))):
        raise AmrError(f"{count} labels are more than the smallest cell or class has to train on; give at most {most}")
    return np.concatenate([rng.permutation(group)[:count] for group in groups])
