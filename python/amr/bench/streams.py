"""Tuned streams from the datasets' generators."""

from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from ..training.dataset import complex_frames
from ..training.generation import recipe_module

RATE = 200e3  # Hz, of both datasets
SEED = 3003


def _frames(dataset: str, per_cell: int, every: int = 1) -> np.ndarray:
    """Complex frames of every class, at every so many of the SNRs, in a random order."""
    recipe, rng = recipe_module(dataset).RECIPE, np.random.default_rng(SEED)
    cells = [recipe.make(*cell, per_cell, rng).frames for cell in product(recipe.labels, recipe.snrs[::every])]
    return complex_frames(rng.permutation(np.concatenate(cells)))


@cache
def hybrid14_frames() -> np.ndarray:
    return _frames("hybrid14", per_cell=20)


@cache
def rml2016_frames() -> np.ndarray:
    return _frames("rml2016", per_cell=40, every=4)


def write_stream(path: Path, frames: np.ndarray, samples: float) -> tuple[Path, np.ndarray]:
    """`frames` repeated to about `samples`, in a file and in memory."""
    repeated = np.resize(frames, (max(1, int(samples) // frames.shape[1]), frames.shape[1]))
    repeated.tofile(path)
    return path, repeated
