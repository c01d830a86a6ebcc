"""The paper's two tables, as grids of runs."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .experiment import Experiment, Run
from .recipes import Recipe


@dataclass(frozen=True)
class Entry:
    """One figure of a table: a recipe at a number of labels a cell, None being all."""

    method: str
    recipe: Recipe
    labels_per_cell: int | None


def label_table(recipe: Recipe, counts: Sequence[int]) -> list[Entry]:
    """The paper's Table 1, with the paper's loss as a further column where the recipe has its own."""
    methods = {"labels-only": recipe.labels_only(), "paper-loss": recipe.with_paper_loss(), recipe.name: recipe}
    if methods["paper-loss"] == recipe:
        del methods["paper-loss"]
    entries = [Entry(method, variant, count) for count in counts for method, variant in methods.items()]
    return [*entries, Entry("labels-only", recipe.labels_only(), None)]


def ablation(recipe: Recipe, count: int) -> list[Entry]:
    """The paper's Table 2: each row adds one part to the row before."""
    return [
        Entry("labels-only", recipe.labels_only(), count),
        Entry("dual-student", recipe.with_objective(stability=False, consistency=False), count),
        Entry("dual-student+stability", recipe.with_objective(consistency=False), count),
        Entry(recipe.name, recipe, count),
    ]


def run_study(
    experiment: Experiment, entries: Sequence[Entry], seeds: Sequence[int], folder: Path
) -> list[dict[str, Any]]:
    """One row an entry, with its test accuracy over the seeds. Every model and report goes into `folder`."""

    def runs(entry: Entry) -> list[Run]:
        stem = f"{entry.method}_labels-{entry.labels_per_cell or 'all'}"
        suffix = ".pt" if entry.recipe.network else ".safetensors"
        return [Run(entry.recipe, entry.labels_per_cell, s, folder / f"{stem}_seed-{s}{suffix}") for s in seeds]

    for entry in entries:  # a refusal should not wait for hours of earlier runs
        for run in runs(entry):
            experiment.check(run)
    experiment.cluster.from_leader(lambda: folder.mkdir(exist_ok=True))
    rows: list[dict[str, Any]] = []
    for entry in entries:
        accuracies = [experiment.run(run)["test"]["accuracy"] for run in runs(entry)]
        rows.append(
            {
                "method": entry.method,
                "labels_per_cell": entry.labels_per_cell,
                "accuracy": statistics.fmean(accuracies),
                "deviation": statistics.stdev(accuracies) if len(accuracies) > 1 else None,
                "by_seed": accuracies,
            }
        )
    for reference in [row for row in rows if row["labels_per_cell"] is None and row["accuracy"]]:
        for row in rows:
            row["share_of_supervised"] = row["accuracy"] / reference["accuracy"]
    return rows
