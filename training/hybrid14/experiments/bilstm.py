"""The paper's BiLSTM at full size, on four classes without much noise."""

from collections.abc import Iterator

import numpy as np
import torch

from ....inference.runner import choose_device
from ....models.paper_cascade import BiLstm
from ...dataset import Dataset
from ..paper import answers, features_of, train_network
from .setting import Chart, Setting, percent

LABELS = ("AM", "OOK", "2FSK", "OFDM")
CLEAR_SNR = 20  # dB
BATCH = 16


def _small(data: Dataset) -> Dataset:
    chosen = np.isin(data.classes, [data.labels.index(label) for label in LABELS]) & (data.snr >= CLEAR_SNR)
    return data.take(np.flatnonzero(chosen))


def run(setting: Setting) -> Iterator[Chart]:
    training, test = _small(setting.training()), _small(setting.test())
    torch.manual_seed(setting.seed)
    network = BiLstm(len(training.labels)).to(choose_device(setting.device))
    train_network(network, training, setting.epochs, setting.seed, batch=BATCH)
    right = answers(network, features_of(network, test.frames)) == test.classes
    recall = {label: percent(right[test.classes == test.labels.index(label)]) for label in LABELS}
    yield Chart(f"From {CLEAR_SNR} dB up", "class", "recall (%)", {"BiLSTM": recall | {"all": percent(right)}})
