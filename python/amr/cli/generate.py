"""`gr_amr generate`."""

import argparse
import os
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ..errors import AmrError
from .arguments import add_force, check_output, count

# Each module defines RECIPE, a training.generation.Recipe.
RECIPES = {
    "field": "..training.field.examples",
    "hybrid14": "..training.hybrid14.dataset",
    "rml2016": "..training.rml2016.replica",
}


def recipe_module(dataset: str) -> ModuleType:
    return import_module(RECIPES[dataset], __package__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", choices=RECIPES)
    parser.add_argument("output", type=Path, metavar="OUT.h5")
    parser.add_argument("--per-cell", type=count, metavar="N", help="examples of each class at each SNR")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--channel", choices=["awgn", "rayleigh", "rician", "mixed"], help="of hybrid14; default: awgn")
    parser.add_argument("--workers", type=count, default=os.cpu_count(), help="default: one per core")
    add_force(parser)


def run(options: argparse.Namespace) -> None:
    from ..training.generation import generate

    check_output(options.output, options.force)
    if options.channel and options.dataset != "hybrid14":
        raise AmrError(f"--channel is for hybrid14; {options.dataset} has its own channel")
    module = recipe_module(options.dataset)
    recipe = module.recipe_for(options.channel) if options.channel else module.RECIPE
    generate(recipe, options.output, options.per_cell or recipe.per_cell, options.seed, options.workers)
