"""How fast datasets are made and networks are trained, on one core."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..models.paper_cascade import SpectrogramCnn
from ..models.runner import one_thread
from ..training.dataset import Dataset
from ..training.field import recipe as field
from ..training.generation import RECIPES, recipe_module
from ..training.hybrid14 import compact, paper
from .streams import SEED
from .timing import Row, cpu_seconds

PER_CELL = {"scenes": 100, "field": 8, "hybrid14": 150, "rml2016": 200}  # at scale 1, at one SNR


def _cells(name: str, scale: float) -> Dataset:
    recipe, rng = recipe_module(name).RECIPE, np.random.default_rng(SEED)
    snr, count = recipe.snrs[len(recipe.snrs) // 2], max(2, round(scale * PER_CELL[name]))
    parts = [recipe.make(label, snr, count, rng) for label in recipe.labels]
    joined = (np.concatenate([getattr(part, array) for part in parts]) for array in ("frames", "classes", "snr"))
    columns = {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns}
    return Dataset(next(joined), next(joined), next(joined), parts[0].labels, columns)


def generation(folder: Path, scale: float) -> Iterator[Row]:
    for name in RECIPES:
        _cells(name, 0)  # imports and plans
        made: list[Dataset] = []
        seconds = cpu_seconds(lambda: made.append(_cells(name, scale)))  # noqa: B023 (called at once)
        yield Row(f"`generate {name}`", len(made[0]) / seconds, "frames a CPU second")


def training(folder: Path, scale: float) -> Iterator[Row]:
    """One epoch each, features and augmentation included."""
    tuned, detected, cpu = _cells("hybrid14", scale), _cells("field", 2 * scale), torch.device("cpu")
    runs: dict[str, tuple[Dataset, Callable[[], Any]]] = {
        "the paper's CNN": (tuned, partial(paper.train_network, SpectrogramCnn(len(tuned.labels)), tuned, 1)),
        "`hybrid14`": (tuned, partial(compact.train_network, tuned, 1, 0, cpu, None)),
        "`field`": (detected, partial(field.train_network, detected, np.arange(len(detected)), 1, 0, cpu, None)),
    }
    for name, (data, run) in runs.items():
        with one_thread():
            run()  # plans the convolutions
            yield Row(f"training {name}", len(data) / cpu_seconds(run), "frames a CPU second")
