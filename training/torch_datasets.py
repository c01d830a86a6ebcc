"""The project's data for your own training loop. An item is a float32 frame of 2 × length, and its class."""

from itertools import count
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from ..errors import AmrError
from ..models.student_pair import unit_power
from .generation import recipe_module
from .readers import open_dataset
from .splits import split_dataset

SPLITS = ("train", "validation", "test")
GENERATORS = ("field", "hybrid14", "rml2016")


def _require(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise AmrError(f"{name} {value!r} is not one of {', '.join(choices)}")


def _item(frame: np.ndarray, index: int) -> tuple[Tensor, int]:
    """At unit power, since in some files the amplitude gives the class away."""
    return unit_power(torch.from_numpy(frame).float()[None])[0], int(index)


class FileFrames(Dataset[tuple[Tensor, int]]):
    """One `split` of any dataset file, as `train dualbranch` and `eval` cut it, or `all` of it.

    `labels` names the classes. `classes` and `snr` are arrays with a value for each item.
    """

    def __init__(self, path: str | Path, split: str = "train") -> None:
        _require("split", split, (*SPLITS, "all"))
        data = open_dataset(path)
        if split != "all":
            data = data.take(np.hstack(getattr(split_dataset(data), split)))
        self._frames, self.labels, self.classes, self.snr = data.frames, data.labels, data.classes, data.snr

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return _item(self._frames[index], self.classes[index])


class GeneratedFrames(Dataset[tuple[Tensor, int]]):
    """`size` frames from one of the GENERATORS, each made when it is asked for, and always the same.

    No two splits or seeds share a signal. Classes take turns; `labels` names them, and `snr` gives each item's.
    """

    def __init__(self, generator: str = "field", split: str = "train", size: int = 100_000, seed: int = 0) -> None:
        _require("generator", generator, GENERATORS)
        _require("split", split, SPLITS)
        module = recipe_module(generator)
        self._recipe, self._seed = module.RECIPE, [seed, SPLITS.index(split)]
        self.labels = list(getattr(module, "LABELS", self._recipe.labels))
        self.snr = np.take(self._recipe.snrs, np.arange(size) // len(self.labels), mode="wrap")

    def __len__(self) -> int:
        return len(self.snr)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        index = range(len(self))[index]
        label, snr = self.labels[index % len(self.labels)], self.snr[index]
        # The detector does not find every signal. Five keys, since `generate` seeds with four.
        made = (self._recipe.make(label, snr, 1, np.random.default_rng([*self._seed, index, 0, n])) for n in count(1))
        data = next(filter(len, made))
        return _item(data.frames[0], self.labels.index(label))
