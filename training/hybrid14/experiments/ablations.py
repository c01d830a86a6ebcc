"""One of the paper's choices changed at a time."""

from collections.abc import Iterator
from typing import Any

import torch

from ....models.paper_cascade import BayesianMlp, SpectrogramCnn
from ..paper import answers, features_of
from .models import trained
from .setting import Chart, Setting, percent

# The network, its keyword, and the values.
ABLATIONS: dict[str, tuple[Any, str, list[float]]] = {
    "CNN image size": (SpectrogramCnn, "image_size", [32, 64, 128]),
    "CNN FFT length": (SpectrogramCnn, "fft_length", [64, 256, 512, 1024]),
    "CNN dropout": (SpectrogramCnn, "dropout", [0, 0.4]),
    "Gate passes": (BayesianMlp, "passes", [5, 10, 20, 30, 50]),
    "Gate dropout": (BayesianMlp, "dropout", [0.1, 0.2, 0.3, 0.4, 0.5]),
}


def run(setting: Setting) -> Iterator[Chart]:
    training, test = setting.training(), setting.test()
    for title, (kind, keyword, values) in ABLATIONS.items():
        curve = {}
        for value in values:
            torch.manual_seed(setting.seed)
            network = trained(kind(len(training.labels), **{keyword: value}), setting, training)
            curve[f"{value:g}"] = percent(answers(network, features_of(network, test.frames)) == test.classes)
        yield Chart(title, keyword.replace("_", " "), "accuracy (%)", {"accuracy": curve})
