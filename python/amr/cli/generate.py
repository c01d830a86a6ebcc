"""`gr_amr generate`."""

import argparse
from pathlib import Path

from ..errors import AmrError
from ..training.generation import RECIPES, generate, recipe_module
from .arguments import add_force, check_output, count, seed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", choices=RECIPES)
    parser.add_argument("output", type=Path, metavar="OUT.h5")
    parser.add_argument("--per-cell", type=count, metavar="N", help="examples of each class at each SNR")
    parser.add_argument("--seed", type=seed, default=0, help="default: 0")
    parser.add_argument("--channel", choices=["awgn", "rayleigh", "rician", "mixed"], help="of hybrid14; default: awgn")
    parser.add_argument("--workers", type=count, help="default: one per core")
    add_force(parser)


def run(options: argparse.Namespace) -> None:
    check_output(options.output, options.force)
    if options.channel and options.dataset != "hybrid14":
        raise AmrError(f"--channel is for hybrid14; {options.dataset} has its own channel")
    module = recipe_module(options.dataset)
    recipe = module.recipe_for(options.channel) if options.channel else module.RECIPE
    generate(recipe, options.output, options.per_cell or recipe.per_cell, options.seed, options.workers)
