"""Training the `field` cascade: both stages and the gate at once, then calibration."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...detect.settings import OVERSAMPLING
from ...errors import AmrError
from ...inference.cascade import Cascade
from ...models.field_cascade import FieldCascade
from ...models.model_file import ModelInfo
from ...models.runner import choose_device
from ...results import UNKNOWN
from ..calibration import Aims, calibrate
from ..checkpoint import Checkpoint
from ..dataset import Dataset
from ..fitting import Schedule, fit, reduced_precision
from .views import Views

SCHEDULE = Schedule(batch=192, learning_rate=4e-3, weight_decay=0.08, warm_up=0.04)
AIMS = Aims(gates=(0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1), accuracy_spared=0.0005, false_novelty=0.008, clear_snr=10)
SMOOTHING = 0.01
RENEWED_EVERY = 4  # epochs, for each frame's augmentation
VALIDATION_EVERY = 20  # signals
FAST_WEIGHT = 0.5


def _loss(network: FieldCascade, batch: list[Tensor], classes: Tensor, log_prior: Tensor) -> Tensor:
    spectra, courses, statistics, symbols, samples, mask = batch
    embedding = network.fast.embed(network.fast.readings(spectra, courses, statistics))
    outputs = [
        (network.expert.head(network.expert.readings(samples, mask, symbols, embedding)), 1.0),
        (network.fast.head(embedding), FAST_WEIGHT),
        (network.fast.gate.logits(embedding.detach()), FAST_WEIGHT),
    ]
    # Adding the training set's prior leaves the network itself with none.
    losses = [
        weight * cross_entropy(logits.float() + log_prior, classes, label_smoothing=SMOOTHING)
        for logits, weight in outputs
    ]
    return torch.stack(losses).sum()


def train_network(
    data: Dataset, chosen_rows: np.ndarray, epochs: int, seed: int, device: torch.device, checkpoint: Checkpoint | None
) -> FieldCascade:
    torch.manual_seed(seed)
    network, rows = FieldCascade(len(data.labels)).to(device), torch.from_numpy(chosen_rows)
    views, classes = Views(torch.from_numpy(data.frames), torch.default_generator), torch.from_numpy(data.classes)
    log_prior = (classes[rows].bincount(minlength=len(data.labels)) + 1).log().to(device)

    def renew(epoch: int, is_first: bool) -> None:
        views.renew(rows if is_first else rows[epoch % RENEWED_EVERY :: RENEWED_EVERY])

    def loss(chosen: Tensor) -> Tensor:
        batch = [part.to(device) for part in views.batch(chosen)]
        with reduced_precision(device):
            return _loss(network, batch, classes[chosen].to(device), log_prior)

    fit("field", network, loss, rows, replace(SCHEDULE, epochs=epochs, seed=seed), checkpoint, before_epoch=renew)
    return network


def train(data: Dataset, epochs: int, seed: int, device: str, checkpoint: Checkpoint) -> tuple[FieldCascade, ModelInfo]:
    """A calibrated cascade. It resumes from `checkpoint`, which it writes after every epoch."""
    if "signal" not in data.columns or UNKNOWN not in data.labels:
        raise AmrError("this dataset was not made by `gr_amr generate field`")
    held_out = data.columns["signal"] % VALIDATION_EVERY == 0
    network = train_network(data, np.flatnonzero(~held_out), epochs, seed, choose_device(device), checkpoint)
    info = ModelInfo("field_cascade", data.labels, data.frames.shape[2], OVERSAMPLING, seed=seed)
    thresholds = calibrate(Cascade(network.eval(), info, device), data.take(np.flatnonzero(held_out)), AIMS)
    return network, replace(info, thresholds=thresholds)
