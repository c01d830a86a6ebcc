"""`gr_amr train signature`."""

import argparse
import os
from pathlib import Path

from .arguments import add_force, check_output, command_without_folders, seed

FIELD_PER_CELL = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="for two datasets, generated unless they exist")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    parser.add_argument("--seed", type=seed, default=1, help="default: 1, since `field` was trained with 0")
    add_force(parser)


def run(options: argparse.Namespace) -> None:
    from ..training.adapt import protocols
    from ..training.adapt.foundation import write_foundation
    from ..training.adapt.signature_recipe import train
    from ..training.field import examples
    from ..training.generation import generate
    from ..training.readers import read_dataset

    check_output(options.output, options.force)
    options.folder.mkdir(exist_ok=True)
    datasets = []
    for recipe, per_cell in [(protocols.RECIPE, protocols.RECIPE.per_cell), (examples.RECIPE, FIELD_PER_CELL)]:
        path = options.folder / f"{recipe.name}.h5"
        if not path.exists():
            generate(recipe, path, per_cell, options.seed, os.cpu_count() or 1)
        datasets.append(read_dataset(path))
    write_foundation(options.output, train(datasets[0], datasets[1], options.seed), command_without_folders(options))
