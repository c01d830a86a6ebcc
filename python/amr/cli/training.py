"""What the commands that train a network have in common."""

import argparse
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from .arguments import add_device, add_force, check_output, command_without_folders, count, seed


def add_training_arguments(parser: argparse.ArgumentParser, dataset: str, epochs: int) -> None:
    parser.add_argument("data", type=Path, metavar="DATA.h5", help=f"from `gr_amr generate {dataset}`")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--generate", action="store_true", help="generate DATA.h5 first, unless it exists")
    parser.add_argument("--epochs", type=count, default=epochs, help=f"default: {epochs}")
    parser.add_argument("--seed", type=seed, default=0, help="default: 0")
    add_device(parser)
    add_force(parser)
    parser.set_defaults(dataset=dataset)


def add_start(parser: argparse.ArgumentParser) -> None:
    about = "go on from this one's weights, at a lower learning rate; give it data that it has not seen"
    parser.add_argument("--from", dest="start", metavar="MODEL", help=about)


def _write_model(path: Path, trained: Any, command: str) -> None:
    from ..models.model_file import write_model

    network, info = trained
    write_model(path, network, replace(info, command=command))


def run_training(
    options: argparse.Namespace,
    name: str,
    train: Callable[..., Any],
    write: Callable[[Path, Any, str], None] = _write_model,
    read: Callable[[Path], Any] | None = None,
    made_by: str = "",
) -> None:
    """`train(data, epochs, seed, device, checkpoint)` gives what is written: by default a network and its ModelInfo.

    Where it goes on from trained weights, `made_by` is the command that made those.
    """
    from ..training.checkpoint import Checkpoint
    from ..training.generation import generate, recipe_module
    from ..training.readers import read_dataset

    check_output(options.output, options.force)
    if options.generate and not options.data.exists():
        recipe = recipe_module(options.dataset).RECIPE
        generate(recipe, options.data, recipe.per_cell, options.seed)
    data = (read or read_dataset)(options.data)
    identity = f"{name} {data.frames.shape} {zlib.crc32(data.frames[::97].tobytes())} {options.epochs} {options.seed}"
    checkpoint = Checkpoint.beside(options.output, identity + made_by)
    trained = train(data, options.epochs, options.seed, options.device, checkpoint)
    write(options.output, trained, "; ".join(filter(None, [made_by, command_without_folders(options)])))
    checkpoint.remove()
