"""`gr_amr train paper`."""

import argparse
from functools import partial

from ..errors import AmrError
from .training import add_training_arguments, run_training
from .warning import warn

LSTM_EPOCHS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser, "hybrid14", epochs=60)
    parser.add_argument(
        "--lstm-epochs", type=int, help=f"default: {LSTM_EPOCHS} on CUDA; 0 on a CPU, where one takes hours"
    )


def run(options: argparse.Namespace) -> None:
    from ..models.runner import choose_device
    from ..training.hybrid14.recipes import train_paper

    epochs = options.lstm_epochs
    if epochs is None:
        epochs = LSTM_EPOCHS if choose_device(options.device).type == "cuda" else 0
    if epochs < 0:
        raise AmrError(f"--lstm-epochs is {epochs}; give 0 or more")
    if not epochs:
        warn("the BiLSTM stays untrained and unused; --lstm-epochs trains it")
    run_training(options, f"paper {epochs}", partial(train_paper, lstm_epochs=epochs))
