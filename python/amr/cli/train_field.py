"""`gr_amr train field`."""

import argparse

from .training import add_training_arguments, run_training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser, "field", epochs=12)


def run(options: argparse.Namespace) -> None:
    from ..training.field.recipe import train

    run_training(options, "field", train)
