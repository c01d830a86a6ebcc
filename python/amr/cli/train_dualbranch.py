"""`gr_amr train dualbranch`."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import AmrError
from .arguments import add_device, add_force, check_output, command_without_folders, count, seed

if TYPE_CHECKING:
    from ..training.dualbranch.recipes import Recipe

TABLE_LABELS = [2, 5, 10, 20, 50, 100]
DEFAULT_LABELS = 100
MOST_SEEDS = 100
LARGEST_BATCH = 1 << 16
SWITCHES = {
    "dual_student": "the students do not teach each other",
    "stability": "the students teach on every frame, stable or not",
    "consistency": "no loss between a student's weak and strong views",
}


def _labels(text: str) -> int | None:
    return None if text == "all" else count(text)


_labels.__name__ = "number of labels"  # argparse's name for it in an error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a RadioML file (2016, 2018 or RML22), an .npz, or a generated .h5")
    add("-o", "--output", type=Path, required=True, help="the model file; for --table and --ablation, a folder")
    add("--recipe", choices=["default", "paper"], default="default", help="default: default")
    add("--labels", type=_labels, default=DEFAULT_LABELS, metavar="N", help="a class at each SNR, or all; default: 100")
    add("--labels-from", type=float, metavar="DB", help="N counts a class's labels in all, drawn from this SNR up")
    add("--arch", metavar="FILE.py:CLASS", help="your own network as the students; it is run, and -o ends in .pt")
    add("--seed", type=seed, default=0, help="default: 0")
    add("--epochs", type=count, help="default: the recipe's")
    add("--epoch-steps", type=count, metavar="STEPS", help="default: the recipe's")
    add("--batch", type=count, metavar="FRAMES", help="labelled, and as many unlabelled; default: the recipe's")
    add("--samples-per-symbol", type=float, metavar="SAMPLES", help="of the data; default: 8, or 2 for RML22")
    for switch, effect in SWITCHES.items():
        add(f"--no-{switch.replace('_', '-')}", dest=switch, action="store_false", help=effect)
    study = parser.add_mutually_exclusive_group()
    study.add_argument("--table", type=count, nargs="*", metavar="N", help="Table 1; default: 2 5 10 20 50 100")
    study.add_argument("--ablation", action="store_true", help="Table 2, at --labels")
    add("--seeds", type=count, default=1, metavar="COUNT", help="runs of each table entry, from --seed up; default: 1")
    add("--json", action="store_true", help="print one JSON object")
    add_device(parser)
    add_force(parser)


def _check(options: argparse.Namespace, study: bool) -> None:
    if options.seeds > (MOST_SEEDS if study else 1):
        raise AmrError(f"--seeds {options.seeds} needs --table or --ablation, and may be at most {MOST_SEEDS}")
    if options.arch and not study and options.output.suffix != ".pt":
        raise AmrError("your own network is saved as TorchScript; give -o a name that ends in .pt")
    if not 2 <= (options.batch or 2) <= LARGEST_BATCH:
        raise AmrError(f"a batch of {options.batch} frames is out of range; give 2 to {LARGEST_BATCH}")
    if study and (options.labels is None or not all(getattr(options, switch) for switch in SWITCHES)):
        raise AmrError("--table and --ablation set the switches themselves; leave out --labels all and every --no-…")


def _check_place(output: Path, study: bool) -> None:
    """Whether an existing file may stay or go is the experiment's decision: it may be this very run's."""
    if output.exists() and output.is_dir() != study:
        raise AmrError(f"{output} is {'not ' * study}a folder; give -o a {'folder' if study else 'file name'}")
    if not output.is_dir():
        check_output(output, force=True)


def _recipe(options: argparse.Namespace) -> "Recipe":
    from ..training.dualbranch.own_network import OwnNetwork
    from ..training.dualbranch.recipes import RECIPES

    changes = {"epochs": options.epochs, "epoch_steps": options.epoch_steps}
    changes |= dict.fromkeys(("labelled_batch", "unlabelled_batch"), options.batch)
    recipe = RECIPES[options.recipe].with_settings(**{name: value for name, value in changes.items() if value})
    if options.arch:
        recipe = recipe.with_network(OwnNetwork.load(options.arch))
    if options.labels is None:
        return recipe.labels_only()
    return recipe.with_objective(**{switch: getattr(options, switch) for switch in SWITCHES})


def _print_study(rows: list[dict[str, Any]]) -> None:
    print(f"{'labels':>6}  {'method':<24}{'accuracy %':<15}{'% of supervised' * ('share_of_supervised' in rows[0])}")
    for row in rows:
        spread = "" if row["deviation"] is None else f" ± {100 * row['deviation']:.2f}"
        accuracy = f"{100 * row['accuracy']:.2f}{spread}"
        share = f"{100 * row['share_of_supervised']:.1f}" if "share_of_supervised" in row else ""
        print(f"{row['labels_per_cell'] or 'all':>6}  {row['method']:<24}{accuracy:<15}{share}".rstrip())


def _print_run(output: Path, report: dict[str, Any]) -> None:
    test = report["test"]
    students = " and ".join(f"{accuracy:.2%}" for accuracy in test["student_accuracy"])
    print(f"{output}: {test['accuracy']:.2%} of {test['examples']} test frames (the students alone: {students})")


def run(options: argparse.Namespace) -> None:
    study = options.ablation or options.table is not None
    _check(options, study)

    from ..training.dualbranch.cluster import join_cluster
    from ..training.dualbranch.experiment import Experiment, Run
    from ..training.dualbranch.studies import ablation, label_table, run_study
    from ..training.readers import open_dataset

    recipe = _recipe(options)
    with join_cluster(options.device) as cluster:
        cluster.from_leader(lambda: _check_place(options.output, study))
        dataset, command = open_dataset(options.data), command_without_folders(options)
        experiment = Experiment(
            dataset, cluster, options.samples_per_symbol, command, options.force, options.labels_from
        )
        if study:
            counts = list(dict.fromkeys(options.table or TABLE_LABELS))
            entries = ablation(recipe, options.labels) if options.ablation else label_table(recipe, counts)
            seeds = range(options.seed, options.seed + options.seeds)
            result: dict[str, Any] = {"rows": run_study(experiment, entries, seeds, options.output)}
        else:
            result = experiment.run(Run(recipe, options.labels, options.seed, options.output))
    if not cluster.leads:
        return
    if options.json:
        print(json.dumps(result))
    elif study:
        _print_study(result["rows"])
    else:
        _print_run(options.output, result)
