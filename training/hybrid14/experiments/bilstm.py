"""The paper's BiLSTM at full size, on four classes without much noise."""

from collections.abc import Iterator

import numpy as np
import torch

from ....models.paper_cascade import BiLstm
from ....models.runner import choose_device
from ...dataset import Dataset
from ..paper import answers, features_of, train_network
from .setting import Chart, Setting, by_label, percent

LABELS = ["AM", "OOK", "2FSK", "OFDM"]
CLEAR_SNR = 20  # dB
BATCH = 16


def _small(data: Dataset) -> Dataset:
    names = np.array(data.labels)[data.classes]
    rows = np.flatnonzero(np.isin(names, LABELS) & (data.snr >= CLEAR_SNR))
    classes = np.array([LABELS.index(name) for name in names[rows]])
    return Dataset(data.frames[rows], classes, data.snr[rows], LABELS)


def run(setting: Setting) -> Iterator[Chart]:
    training, test = _small(setting.training()), _small(setting.test())
    torch.manual_seed(setting.seed)
    network = BiLstm(len(training.labels)).to(choose_device(setting.device))
    train_network(network, training, setting.epochs, setting.seed, batch=BATCH)
    right = answers(network, features_of(network, test.frames)) == test.classes
    yield Chart(
        f"From {CLEAR_SNR} dB up", "class", "recall (%)", {"BiLSTM": by_label(right, test) | {"all": percent(right)}}
    )
