"""`gr_amr generate`."""

import argparse
import os
from importlib import import_module
from pathlib import Path

from .arguments import add_force, check_output, count

# Each module defines RECIPE, a training.generation.Recipe.
RECIPES = {"field": "..training.field.examples", "rml2016": "..training.rml2016.replica"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", choices=RECIPES)
    parser.add_argument("output", type=Path, metavar="OUT.h5")
    parser.add_argument("--per-cell", type=count, metavar="N", help="examples of each class at each SNR")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--workers", type=count, default=os.cpu_count(), help="default: one per core")
    add_force(parser)


def run(options: argparse.Namespace) -> None:
    from ..training.generation import generate

    check_output(options.output, options.force)
    recipe = import_module(RECIPES[options.dataset], __package__).RECIPE
    generate(recipe, options.output, options.per_cell or recipe.per_cell, options.seed, options.workers)
