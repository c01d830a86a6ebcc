"""Writing a synthetic dataset on every core, with the same data for a seed whatever their number."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import Progress

from .dataset import Dataset, write_dataset

# Each module defines RECIPE.
RECIPES = {
    "scenes": ".detector.examples",
    "field": ".field.examples",
    "results": ".detector.results",
    "hybrid14": ".hybrid14.dataset",
    "rml2016": ".rml2016.replica",
}


@dataclass(frozen=True)
class Recipe:
    """How to make one kind of dataset. A cell is one class at one SNR."""

    name: str
    labels: Sequence[str]  # or whatever kinds of example `make` takes
    snrs: Sequence[float]
    per_cell: int  # the default number of examples in a cell
    per_job: int  # examples that a worker makes at a time
    make: Callable[[str, float, int, np.random.Generator], Dataset]  # (label, SNR, examples, generator)


def recipe_module(dataset: str) -> ModuleType:
    return import_module(RECIPES[dataset], __package__)


def _follow_parent() -> None:
    """A worker leaves Ctrl-C and the like to its parent, and would otherwise wait for ever if that were killed."""

    def end_with(parent: Any) -> None:
        parent.join()
        os._exit(1)

    os.setpgrp()
    threading.Thread(target=end_with, args=[multiprocessing.parent_process()], daemon=True).start()


def _make(recipe: Recipe, per_cell: int, seed: int, job: tuple[int, int, int]) -> Dataset:
    first, label, snr = job
    rng = np.random.default_rng([seed, *job])
    return recipe.make(recipe.labels[label], recipe.snrs[snr], min(recipe.per_job, per_cell - first), rng)


def _number_signals(parts: Iterator[Dataset]) -> Iterator[Dataset]:
    """Each job numbers its signals from 0; make the numbers unique in the file."""
    signals = 0
    for part in parts:
        if "signal" in part.columns and len(part):
            part.columns["signal"] += signals
            signals = part.columns["signal"].max() + 1
        yield part


def generate(recipe: Recipe, path: Path, per_cell: int, seed: int, workers: int | None = None) -> None:
    jobs = list(product(range(0, per_cell, recipe.per_job), range(len(recipe.labels)), range(len(recipe.snrs))))
    # A forked copy of a process that has run GNU Radio or torch threads can deadlock.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        parts = _number_signals(pool.map(partial(_make, recipe, per_cell, seed), jobs))
        with Progress(console=Console(stderr=True)) as progress:
            shown = progress.track(parts, len(jobs), description=f"generating {recipe.name}")
            write_dataset(path, shown, f"gr_amr generate {recipe.name} --per-cell {per_cell} --seed {seed}")
    finally:
        pool.shutdown(cancel_futures=True)
