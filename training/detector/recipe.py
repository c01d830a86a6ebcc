"""Training the scene network."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from ...detect.features import FEATURES, mirrored
from ...detect.network import IS_NARROW, NOISE_FLOOR, OUTPUTS, REACHES, SIZES, SceneNetwork
from ...detect.spectrogram import COLUMNS
from ...errors import AmrError
from ...models.runner import choose_device
from ..checkpoint import Checkpoint
from ..dataset import Dataset
from ..fitting import Schedule, fit, reduced_precision
from ..readers import read_dataset
from .examples import FEATURE_STEPS

SCHEDULE = Schedule(batch=48, learning_rate=3e-3, weight_decay=0.05, warm_up=0.02, longest_gradient=3)
FURTHER = replace(SCHEDULE, learning_rate=8e-4)  # for a network that is already trained

NARROW_WEIGHT, EDGE_WEIGHT, FLOOR_WEIGHT = 1.5, 2.0, 6.0


def _checked(data: Dataset) -> Dataset:
    shapes = data.frames.shape, data.columns.get("targets", data.snr).shape
    if not len(data) or shapes != ((len(data), FEATURES, COLUMNS), (len(data), OUTPUTS, COLUMNS)):
        raise AmrError("it was not made by this version's `gr_amr generate scenes`")
    return data


def read_scenes(path: Path) -> Dataset:
    return read_dataset(path, _checked)


def loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Each column counts in inverse proportion to the width of its signal, so that every signal counts about alike."""

    def classes(logits: Tensor, wanted: Tensor, weights: Tensor | float) -> Tensor:
        errors = functional.binary_cross_entropy_with_logits(logits, wanted.clamp(min=0), reduction="none")
        return (errors * weights * (wanted >= 0)).sum()

    floor = functional.smooth_l1_loss(outputs[:, NOISE_FLOOR], targets[:, NOISE_FLOOR], beta=0.03)
    total = NARROW_WEIGHT * classes(outputs[:, IS_NARROW], targets[:, IS_NARROW], 1 / 6)
    for size, reach in zip(SIZES, REACHES, strict=True):
        (logits, *logarithms), (is_in, lower, upper) = outputs[:, size].unbind(1), targets[:, size].unbind(1)
        width = torch.where(is_in == 1, lower + upper, 2 * reach)
        weights = (width * 2 * reach).rsqrt()
        errors = sum(
            (reach * found.clamp(max=4).exp() - wanted).abs()
            for found, wanted in zip(logarithms, (lower, upper), strict=True)
        )
        # The root makes the network choose between two readings of a crowd, where their mean would be neither.
        total += (
            classes(logits, is_in, weights)
            + EDGE_WEIGHT * ((errors / width + 0.1).sqrt() * weights * (is_in == 1)).sum()
        )
    return total / len(outputs) + FLOOR_WEIGHT * floor


def batch(data: Dataset, rows: Tensor, is_mirrored: bool = False) -> tuple[Tensor, Tensor]:
    seen = torch.from_numpy(data.frames[rows]).float() / FEATURE_STEPS
    targets = torch.from_numpy(data.columns["targets"][rows]).float()
    return (mirrored(seen), targets.flip(2)[:, [0, 1, 2, 4, 3, 5, 7, 6]]) if is_mirrored else (seen, targets)


def train(
    data: Dataset,
    epochs: int,
    seed: int,
    device: str,
    checkpoint: Checkpoint | None,
    start: SceneNetwork | None = None,
) -> SceneNetwork:
    """It resumes from `checkpoint`, which it writes after every epoch. `start` is a network to train further."""
    torch.manual_seed(seed)
    where = choose_device(device)
    network = (start or SceneNetwork()).to(where, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def batch_loss(rows: Tensor) -> Tensor:
        halves = [batch(data, half, bool(index)) for index, half in enumerate(rows.chunk(2))]
        seen, targets = (torch.cat(parts).to(where) for parts in zip(*halves, strict=True))
        with reduced_precision(where):
            outputs = network(seen)
        return loss(outputs.float(), targets)

    schedule = replace(FURTHER if start else SCHEDULE, epochs=epochs, seed=seed)
    fit("detector", network, batch_loss, torch.arange(len(data)), schedule, checkpoint)
    return network
