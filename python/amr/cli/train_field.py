"""`gr_amr train field`."""

import argparse
import os
import shlex
import zlib
from dataclasses import replace
from pathlib import Path

from .arguments import add_device, add_force, check_output, count

EPOCHS = 18


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA.h5", help="from `gr_amr generate field`")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--generate", action="store_true", help="generate DATA.h5 first, unless it exists")
    parser.add_argument("--epochs", type=count, default=EPOCHS, help=f"default: {EPOCHS}")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    add_device(parser)
    add_force(parser)


def run(options: argparse.Namespace) -> None:
    from ..models.model_file import write_model
    from ..training.checkpoint import Checkpoint
    from ..training.dataset import read_hdf5
    from ..training.field.recipe import train

    check_output(options.output, options.force)
    if options.generate and not options.data.exists():
        from ..training.field.examples import RECIPE
        from ..training.generation import generate

        generate(RECIPE, options.data, RECIPE.per_cell, options.seed, os.cpu_count() or 1)
    data = read_hdf5(options.data)
    identity = f"field {data.frames.shape} {zlib.crc32(data.frames[::97].tobytes())} {options.epochs} {options.seed}"
    checkpoint = Checkpoint(options.output.with_name(options.output.name + ".checkpoint"), identity)
    network, info = train(data, options.epochs, options.seed, options.device, checkpoint)
    write_model(options.output, network, replace(info, command=shlex.join(options.command_line)))
    checkpoint.path.unlink()
