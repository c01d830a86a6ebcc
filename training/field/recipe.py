"""Training the `field` cascade: both stages and the gate at once, then the context network, then calibration."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...detect.settings import OVERSAMPLING
from ...errors import AmrError
from ...inference.cascade import Cascade
from ...models.field_cascade import REVISION, BlindReceiver, FieldCascade
from ...models.model_file import ModelInfo
from ...models.runner import choose_device
from ...results import UNKNOWN
from ..calibration import Aims, calibrate
from ..checkpoint import Checkpoint
from ..dataset import Dataset
from ..fitting import Schedule, fit, reduced_precision
from .context import train_context
from .unseen import with_unseen_impairments
from .views import Views

SCHEDULE = Schedule(batch=256, learning_rate=4e-3, weight_decay=0.08, warm_up=0.04)
FURTHER = replace(SCHEDULE, learning_rate=1.6e-3)  # for a network that is already trained
AIMS = Aims(gates=(0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1), accuracy_spared=0.001, false_novelty=0.008, clear_snr=10)
SMOOTHING = 0.01
RENEWED_EVERY = 12  # epochs, for each frame's augmentation
VALIDATION_EVERY = 30  # signals
FAST_WEIGHT = 0.5


def _logits(network: FieldCascade, batch: list[Tensor]) -> list[Tensor]:
    """Of the expert, the fast path and the gate."""
    spectra, courses, statistics, symbols, samples, mask = batch
    with reduced_precision(spectra.device):
        embedding = network.fast.embed(network.fast.readings(spectra, courses, statistics))
        expert = network.expert.head(network.expert.readings(samples, mask, symbols, embedding))
        return [
            expert.float(),
            network.fast.head(embedding).float(),
            network.fast.gate.logits(embedding.detach()).float(),
        ]


def train_network(
    data: Dataset,
    chosen_rows: np.ndarray,
    epochs: int,
    seed: int,
    device: torch.device,
    checkpoint: Checkpoint | None,
    start: FieldCascade | None = None,
) -> FieldCascade:
    """The dataset's mix of labels is the network's prior. `start` is a network to train further."""
    torch.manual_seed(seed)
    # A dataset from 0.2.1 does not say which frames were cut together. It trains that version's network, so that a
    # run which that version began can be resumed.
    revision, rows = REVISION if "cut" in data.columns else 1, torch.from_numpy(chosen_rows)
    network, classes = (start or FieldCascade(len(data.labels), revision)).to(device), torch.from_numpy(data.classes)
    views = Views(data.frames, BlindReceiver(network.revision), torch.default_generator)

    def renew(epoch: int, is_first: bool) -> None:
        if not is_first:
            views.renew(rows[epoch % RENEWED_EVERY :: RENEWED_EVERY])

    def logits(chosen: Tensor) -> list[Tensor]:
        return _logits(network, [part.to(device) for part in views.batch(chosen)])

    def loss(chosen: Tensor) -> Tensor:
        wanted = classes[chosen].to(device)
        expert, fast, gate = (cross_entropy(part, wanted, label_smoothing=SMOOTHING) for part in logits(chosen))
        return expert + FAST_WEIGHT * (fast + gate)

    views.renew(rows)
    schedule = replace(FURTHER if start else SCHEDULE, epochs=epochs, seed=seed)
    fit("field", network, loss, rows, schedule, checkpoint, before_epoch=renew)
    if network.context:
        scores_of = torch.no_grad()(lambda chosen: logits(chosen)[0].log_softmax(dim=1))
        train_context(network.context, data, chosen_rows, scores_of, seed)
    for weights in network.parameters():  # which halves the file
        weights.data = weights.data.half().float()
    return network


def train(
    data: Dataset,
    epochs: int,
    seed: int,
    device: str,
    checkpoint: Checkpoint,
    start: tuple[nn.Module, ModelInfo] | None = None,
) -> tuple[FieldCascade, ModelInfo]:
    """A calibrated cascade. It resumes from `checkpoint`, which it writes after every epoch."""
    if "signal" not in data.columns or UNKNOWN not in data.labels:
        raise AmrError("this dataset was not made by `gr_amr generate field`")
    trained = start[0] if start and isinstance(start[0], FieldCascade) and start[1].labels == data.labels else None
    if start and not trained:
        raise AmrError("--from needs a model that `gr_amr train field` made, with this dataset's labels")
    held_out = data.columns["signal"] % VALIDATION_EVERY == 0
    network = train_network(data, np.flatnonzero(~held_out), epochs, seed, choose_device(device), checkpoint, trained)
    config = {"revision": network.revision}
    info = ModelInfo("field_cascade", data.labels, data.frames.shape[2], OVERSAMPLING, config, seed=seed)
    validation = with_unseen_impairments(data.take(np.flatnonzero(held_out)), seed)
    return network, replace(info, thresholds=calibrate(Cascade(network.eval(), info, device), validation, AIMS))
