"""`gr_amr train hybrid14`."""

import argparse

from .training import add_training_arguments, run_training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser, "hybrid14", epochs=12)


def run(options: argparse.Namespace) -> None:
    from ..training.hybrid14.recipes import train_compact

    run_training(options, "hybrid14", train_compact)
