"""`gr_amr train detector`."""

import argparse
from functools import partial
from pathlib import Path

from .training import add_start, add_training_arguments, run_training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser, "scenes", epochs=14)
    add_start(parser)


def run(options: argparse.Namespace) -> None:
    from ..detect.network import read_network, write_network
    from ..training.detector.recipe import read_scenes, train

    start, made_by = read_network(Path(options.start)) if options.start else (None, "")
    run_training(options, "detector", partial(train, start=start), write_network, read_scenes, made_by)
