"""`gr_amr train detector`."""

import argparse

from .training import add_training_arguments, run_training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser, "scenes", epochs=14)


def run(options: argparse.Namespace) -> None:
    from ..detect.network import write_network
    from ..training.detector.recipe import read_scenes, train

    run_training(options, "detector", train, write_network, read_scenes)
