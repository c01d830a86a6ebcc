"""`gr_amr train field`."""

import argparse
from functools import partial

from .training import add_start, add_training_arguments, run_training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser, "field", epochs=12)
    add_start(parser)


def run(options: argparse.Namespace) -> None:
    from ..models.model_file import read_model
    from ..training.field.recipe import train
    from ..training.readers import open_dataset

    start = read_model(options.start) if options.start else None
    run_training(
        options, "field", partial(train, start=start), read=open_dataset, made_by=start[1].command if start else ""
    )
