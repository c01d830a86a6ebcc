"""`gr_amr train rescorer`."""

import argparse

from .training import add_training_arguments, run_training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser, "results", epochs=30)


def run(options: argparse.Namespace) -> None:
    from ..models.rescorer import write_rescorer
    from ..training.detector.rescorer_recipe import read_results, train

    run_training(options, "rescorer", train, write_rescorer, read_results)
