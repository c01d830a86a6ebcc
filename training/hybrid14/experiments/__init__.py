"""The hybrid paper's experiments. Each is a function from a `setting.Setting` to charts."""

from importlib import import_module
from typing import Any

# Each lives in the module of its name.
EXPERIMENTS = {
    "stages": "each stage and the cascade against SNR, recall, the gate's AUROC, and accuracy against cost",
    "baselines": "an SVM, gradient-boosted trees and a rule-based analyser against SNR",
    "fading": "the models, and the paper's CNN trained on each channel, tested on each channel",
    "novelty": "how well the models notice modulations that were left out of training",
    "bilstm": "the full-size BiLSTM on a task small enough for a CPU",
    "ablations": "the paper's image size, FFT length, passes and dropout",
}


def experiment(name: str) -> Any:
    return import_module(f".{name}", __package__).run
