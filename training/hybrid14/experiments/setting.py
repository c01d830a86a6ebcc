"""What an experiment is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...dataset import Dataset, read_hdf5
from ...generation import generate

TRAINING_SEED, TEST_SEED = 1001, 2002  # neither is that of a shipped model's data


@dataclass(frozen=True)
class Chart:
    """Curves of {x: y}. Where x is a name, they are drawn as bars."""

    title: str
    x: str
    y: str
    curves: Mapping[str, Mapping[Any, float]]
    logarithmic: bool = False  # along x


@dataclass(frozen=True)
class Setting:
    folder: Path  # keeps the datasets, which are generated when they are missing
    models: Sequence[str]
    train_per_cell: int
    test_per_cell: int
    epochs: int
    seed: int
    device: str

    def file(self, channel: str, per_cell: int, seed: int) -> Path:
        path = self.folder / f"hybrid14-{channel}-{per_cell}-{seed}.h5"
        if not path.exists():
            from ..dataset import recipe_for  # needs GNU Radio, which a host with the files may lack
            from ..left_out import RECIPE

            generate(RECIPE if channel == "left-out" else recipe_for(channel), path, per_cell, seed)
        return path

    def training(self, channel: str = "awgn") -> Dataset:
        return read_hdf5(self.file(channel, self.train_per_cell, TRAINING_SEED + self.seed))

    def test(self, channel: str = "awgn") -> Dataset:
        return read_hdf5(self.file(channel, self.test_per_cell, TEST_SEED + self.seed))


def percent(chosen: np.ndarray) -> float:
    return float(100 * np.mean(chosen))


def by_snr(right: np.ndarray, data: Dataset) -> dict[str, float]:
    """Percentages, with the overall one last."""
    return {f"{snr:g}": percent(right[data.snr == snr]) for snr in np.unique(data.snr)} | {"all": percent(right)}


def by_label(right: np.ndarray, data: Dataset) -> dict[str, float]:
    return {label: percent(right[data.classes == index]) for index, label in enumerate(data.labels)}
