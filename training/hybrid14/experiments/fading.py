"""Training on one channel and testing on another."""

from collections.abc import Iterator

import torch

from ....models.paper_cascade import SpectrogramCnn
from ..paper import answers, features_of
from .models import given_models, trained
from .setting import Chart, Setting, by_snr

TRAINED_ON, TESTED_ON = ("awgn", "rayleigh", "mixed"), ("awgn", "rayleigh", "rician")


def run(setting: Setting) -> Iterator[Chart]:
    networks = {}
    for channel in TRAINED_ON:
        data = setting.training(channel)
        torch.manual_seed(setting.seed)
        networks[f"CNN trained on {channel}"] = trained(SpectrogramCnn(len(data.labels)), setting, data)
    models = dict(given_models(setting, data))
    for channel in TESTED_ON:
        test = setting.test(channel)
        said = {name: model.predict(test.frames).classes for name, model in models.items()}
        said |= {name: answers(network, features_of(network, test.frames)) for name, network in networks.items()}
        curves = {name: by_snr(classes == test.classes, test) for name, classes in said.items()}
        yield Chart(f"Tested on {channel}", "SNR (dB)", "accuracy (%)", curves)
