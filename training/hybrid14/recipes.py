"""The two recipes for the hybrid paper's dataset. Both train on seven tenths of it and calibrate on one tenth."""

from dataclasses import replace

import numpy as np
import torch
from torch import nn

from ...errors import AmrError
from ...inference.cascade import Cascade
from ...models.model_file import ModelInfo
from ...models.paper_cascade import PaperCascade
from ...models.runner import choose_device
from ...models.tuned_features import LENGTH
from ...results import UNKNOWN
from ..calibration import Aims, calibrate
from ..checkpoint import Checkpoint
from ..dataset import Dataset
from ..splits import split_dataset
from . import compact, paper

OVERSAMPLING = 20 / 1.35  # of the shaped constellations
GATES = (0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 1)
COMPACT_AIMS = Aims(GATES, accuracy_spared=0.0001, false_novelty=0.0005, most_to_expert=0.02)
PAPER_AIMS = Aims(GATES, accuracy_spared=0.0005, false_novelty=0.001, novelty_limits=(0, 1), reject=0)


def _parts(data: Dataset) -> tuple[Dataset, Dataset]:
    if data.frames.shape[2] != LENGTH or "signal" in data.columns:
        raise AmrError("this dataset was not made by `gr_amr generate hybrid14`")
    split = split_dataset(data)
    return data.take(np.sort(np.concatenate(split.train))), data.take(split.validation[::2])


def _calibrated(network: nn.Module, info: ModelInfo, validation: Dataset, aims: Aims, device: str) -> ModelInfo:
    return replace(info, thresholds=calibrate(Cascade(network.eval(), info, device), validation, aims))


def train_compact(
    data: Dataset, epochs: int, seed: int, device: str, checkpoint: Checkpoint
) -> tuple[nn.Module, ModelInfo]:
    training, validation = _parts(data)
    network = compact.train_network(training, epochs, seed, choose_device(device), checkpoint)
    info = ModelInfo("hybrid_cascade", [*data.labels, UNKNOWN], LENGTH, OVERSAMPLING, seed=seed)
    return network, _calibrated(network, info, validation, COMPACT_AIMS, device)


def train_paper(
    data: Dataset, epochs: int, seed: int, device: str, checkpoint: Checkpoint, lstm_epochs: int
) -> tuple[nn.Module, ModelInfo]:
    """With no `lstm_epochs` the gate stays shut, and the expert, if it is asked, favours no class."""
    training, validation = _parts(data)
    torch.manual_seed(seed)
    network = PaperCascade(len(data.labels)).to(choose_device(device))
    lstm = network.expert.network
    nn.init.zeros_(lstm.output.weight)
    nn.init.zeros_(lstm.output.bias)
    paper.train_network(network.fast.cnn, training, epochs, seed, validation, checkpoint.part("cnn"))
    paper.train_network(network.fast.gate, training, epochs, seed, validation, checkpoint.part("gate"))
    if lstm_epochs:
        paper.train_network(lstm, training, lstm_epochs, seed, validation, checkpoint.part("lstm"))
    info = ModelInfo("paper_cascade", data.labels, LENGTH, OVERSAMPLING, seed=seed)
    aims = PAPER_AIMS if lstm_epochs else replace(PAPER_AIMS, gates=[1])
    return network, _calibrated(network, info, validation, aims, device)
