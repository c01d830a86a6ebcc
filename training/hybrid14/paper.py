"""Training the paper's three networks, one after another and with no augmentation."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...models.paper_cascade import BayesianMlp, BiLstm, SpectrogramCnn
from ..checkpoint import Checkpoint
from ..dataset import Dataset
from ..fitting import Schedule, fit, reduced_precision
from ..scoring import in_batches

Network = SpectrogramCnn | BayesianMlp | BiLstm

SCHEDULE = Schedule(batch=256, learning_rate=1e-3)
LSTM_SCHEDULE = Schedule(batch=512, learning_rate=1e-3, warm_up=0.02, longest_gradient=1, patience=10)
AT_ONCE = 128  # frames


def features_of(network: Network, frames: np.ndarray) -> Tensor:
    return in_batches(network.features, frames, AT_ONCE, next(network.parameters()).device)


def answers(network: nn.Module, features: Tensor) -> np.ndarray:
    return in_batches(network, features, AT_ONCE).argmax(dim=1).cpu().numpy()


def train_network(
    network: Network,
    data: Dataset,
    epochs: int,
    seed: int = 0,
    validation: Dataset | None = None,
    checkpoint: Checkpoint | None = None,
    batch: int | None = None,
) -> None:
    """On the device that `network` is on, with each class weighted by its rarity."""
    features = features_of(network, data.frames)
    nn.utils.convert_conv2d_weight_memory_format(network, torch.channels_last)
    classes = torch.from_numpy(data.classes).long().to(features.device)
    weights = 1 / classes.bincount(minlength=len(data.labels)).clamp(min=1)

    def loss(rows: Tensor) -> Tensor:
        with reduced_precision(features.device, wanted=isinstance(network, SpectrogramCnn)):
            return cross_entropy(network(features[rows]).float(), classes[rows], weights)

    validate = None
    if validation:
        held_out, truth = features_of(network, validation.frames), validation.classes

        def validate() -> float:
            return float(np.mean(answers(network, held_out) == truth))

    schedule = LSTM_SCHEDULE if isinstance(network, BiLstm) else SCHEDULE
    schedule = replace(schedule, epochs=epochs, seed=seed, batch=batch or schedule.batch)
    rows = torch.arange(len(data), device=features.device)
    fit(type(network).__name__, network, loss, rows, schedule, checkpoint, validate=validate)
