"""Training the `field` cascade: both stages and the gate at once, then calibration."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...errors import AmrError
from ...inference.cascade import Cascade
from ...inference.runner import choose_device
from ...models.field_cascade import FieldCascade
from ...models.model_file import ModelInfo
from ...results import UNKNOWN
from ..checkpoint import Checkpoint
from ..dataset import Dataset
from .calibration import calibrate
from .views import Views

OVERSAMPLING = 2.5  # the detector's; stated here because training hosts need not have it built
BATCH = 192
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.08
WARM_UP = 0.04  # of the steps
SMOOTHING = 0.01
RENEWED_EVERY = 4  # epochs, for each frame's augmentation
VALIDATION_EVERY = 20  # signals
FAST_WEIGHT = 0.5


def _loss(network: FieldCascade, batch: list[Tensor], classes: Tensor, log_prior: Tensor) -> Tensor:
    spectra, courses, statistics, symbols, samples, mask = batch
    embedding = network.fast.embedding(spectra, courses, statistics)
    outputs = [
        (network.expert.logits(samples, mask, symbols, embedding), 1.0),
        (network.fast.head(embedding), FAST_WEIGHT),
        (network.fast.gate.logits(embedding.detach()), FAST_WEIGHT),
    ]
    # Adding the training set's prior leaves the network itself with none.
    losses = [
        weight * cross_entropy(logits.float() + log_prior, classes, label_smoothing=SMOOTHING)
        for logits, weight in outputs
    ]
    return torch.stack(losses).sum()


def _learning_rate(progress: float) -> float:
    return LEARNING_RATE * min(progress / WARM_UP + 0.01, (1 + math.cos(math.pi * progress)) / 2)


def _epochs(
    network: FieldCascade,
    data: Dataset,
    rows: Tensor,
    epochs: int,
    seed: int,
    device: torch.device,
    checkpoint: Checkpoint,
) -> Iterator[float]:
    """Train on `rows`, yielding the share that is done after each step."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    first_epoch = 0
    if saved := checkpoint.read():
        groups, first_epoch = saved[0], saved[1]["epochs"]
        network.load_state_dict(groups.pop("network"))
        optimiser.load_state_dict(
            {**optimiser.state_dict(), "state": {int(index): state for index, state in groups.items()}}
        )
    generator = torch.Generator().manual_seed(seed + first_epoch)
    views, classes = Views(torch.from_numpy(data.frames), generator), torch.from_numpy(data.classes)
    log_prior = (classes[rows].bincount(minlength=len(data.labels)) + 1).log().to(device)
    reduced = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.ops.mkldnn._is_mkldnn_bf16_supported()

    for epoch in range(first_epoch, epochs):
        views.renew(rows if epoch == first_epoch else rows[epoch % RENEWED_EVERY :: RENEWED_EVERY])
        steps = max(1, len(rows) // BATCH)
        for step, chosen in enumerate(rows[torch.randperm(len(rows), generator=generator)].tensor_split(steps)):
            done = (epoch + step / steps) / epochs
            optimiser.param_groups[0]["lr"] = _learning_rate(done)
            chosen = chosen[:BATCH]  # one shape, so that the convolutions are planned once
            with torch.autocast(device.type, torch.bfloat16, enabled=reduced):
                loss = _loss(
                    network, [part.to(device) for part in views.batch(chosen)], classes[chosen].to(device), log_prior
                )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            yield done
        moments = {str(index): state for index, state in optimiser.state_dict()["state"].items()}
        checkpoint.write({"network": network.state_dict(), **moments}, {"epochs": epoch + 1})


def train(data: Dataset, epochs: int, seed: int, device: str, checkpoint: Checkpoint) -> tuple[FieldCascade, ModelInfo]:
    """A calibrated cascade. It resumes from `checkpoint`, which it writes after every epoch."""
    if "signal" not in data.columns or UNKNOWN not in data.labels:
        raise AmrError("this dataset was not made by `gr_amr generate field`")
    torch.manual_seed(seed)
    chosen_device = choose_device(device)
    network = FieldCascade(len(data.labels)).to(chosen_device)
    held_out = data.columns["signal"] % VALIDATION_EVERY == 0
    rows = torch.from_numpy(np.flatnonzero(~held_out))
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("training field", total=1)
        for done in _epochs(network, data, rows, epochs, seed, chosen_device, checkpoint):
            progress.update(task, completed=done)
        progress.update(task, completed=1)
    info = ModelInfo("field_cascade", data.labels, data.frames.shape[2], OVERSAMPLING, seed=seed)
    thresholds = calibrate(Cascade(network.eval(), info, device), data.take(np.flatnonzero(held_out)))
    return network, replace(info, thresholds=thresholds)
