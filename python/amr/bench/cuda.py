"""The shipped models on a GPU. Given their datasets, this needs no GNU Radio."""

import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

from ..inference.load import load_model
from ..training.dataset import complex_frames, read_hdf5
from ..training.generation import generate, recipe_module
from .streams import SEED
from .timing import Row, Run

PER_CELL = {"field": 8, "hybrid14": 15, "rml2016": 50}
SAMPLES = 1 << 27  # at scale 1
REPEATS = 3


def _wall_seconds(run: Run) -> float:
    return min(timeit.repeat(run, number=1, repeat=REPEATS))


def cuda(folder: Path, scale: float) -> Iterator[Row]:
    """Nothing without a GPU."""
    for name, per_cell in PER_CELL.items() if torch.cuda.is_available() else []:
        if not (path := folder / f"{name}.h5").exists():
            generate(recipe_module(name).RECIPE, path, per_cell, SEED)
        frames = complex_frames(read_hdf5(path).frames)
        on_gpu, on_cpu = load_model(name, "cuda"), load_model(name, "cpu")
        agreement = np.mean(on_gpu.predict(frames).classes == on_cpu.predict(frames).classes)
        yield Row(f"`{name}`: CUDA agrees with the CPU on {len(frames):,} frames", 100 * float(agreement), "%")
        many = np.resize(frames, (max(1, int(scale * SAMPLES) // frames.shape[1]), frames.shape[1]))
        baseline = frames.size / _wall_seconds(partial(on_cpu.predict, frames)) / 1e6
        for method in ("predict", "classify"):
            speed = many.size / _wall_seconds(partial(getattr(on_gpu, method), many)) / 1e6
            yield Row(
                f"`{name}`: `{method}` on {torch.cuda.get_device_name()}, against one core", speed, "MS/s", baseline
            )
