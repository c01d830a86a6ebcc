"""Training the rescorer."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...errors import AmrError
from ...inference.rescoring import FAMILY_NAMES
from ...models.rescorer import OUTCOMES, rescorer_network
from ..checkpoint import Checkpoint
from ..dataset import Dataset
from ..fitting import Schedule, fit
from ..readers import read_dataset

SCHEDULE = Schedule(batch=128, learning_rate=6e-3, weight_decay=0.1, warm_up=0.05)
INPUT_NOISE = 0.1  # real recordings differ from generated ones, so no sharp boundary is to be trusted
NO_FAMILY = 0.15  # of the examples, which stand for a user's own labels


def _checked(data: Dataset) -> Dataset:
    if data.labels != OUTCOMES:
        raise AmrError("it was not made by `gr_amr generate results`")
    return data


def read_results(path: Path) -> Dataset:
    return read_dataset(path, _checked)


def train(data: Dataset, epochs: int, seed: int, device: str, checkpoint: Checkpoint | None) -> nn.Module:
    """On the CPU whatever the `device`, since it takes seconds."""
    torch.manual_seed(seed)
    seen, outcomes = torch.from_numpy(data.frames[:, 0]), torch.from_numpy(data.classes)
    network = rescorer_network(seen.shape[1])

    def loss(rows: Tensor) -> Tensor:
        given = seen[rows]
        given[torch.rand(len(rows)) < NO_FAMILY, -len(FAMILY_NAMES) :] = 0
        return cross_entropy(network(given + INPUT_NOISE * torch.randn_like(given)), outcomes[rows])

    fit("rescorer", network, loss, torch.arange(len(data)), replace(SCHEDULE, epochs=epochs, seed=seed), checkpoint)
    return network
