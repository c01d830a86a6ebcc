"""Training the context network, once the cascade is trained, on the frames that were cut together."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...inference.context import runs_of, stretch
from ...inference.pooling import SUREST_FRAME
from ...models.context import ContextNetwork, context_features
from ..dataset import Dataset
from ..fitting import Schedule, fit

SCHEDULE = Schedule(batch=128, learning_rate=4e-3, epochs=12, weight_decay=0.1, warm_up=0.05)
# The cascade is surer of the frames that it was trained on than it will be of others, so their scores are blurred.
SCORE_NOISE = 1.0
RESTRAINT = 0.002  # the cost of a correction's square


def train_context(
    network: ContextNetwork, data: Dataset, rows: np.ndarray, scores_of: Callable[[Tensor], Tensor], seed: int
) -> None:
    """`scores_of` gives the cascade's log-probabilities for rows of `data`."""
    cuts = [rows[run] for run in runs_of(data.columns["signal"][rows], data.columns["cut"][rows])]
    if len(cuts) < 2:
        return
    device = next(network.parameters()).device
    features = [context_features(torch.from_numpy(stretch(data.frames[cut]))[None]) for cut in cuts]
    periodicities, series = (torch.cat(parts).to(device) for parts in zip(*features, strict=True))
    each_frame = torch.cat([scores_of(part) for part in torch.from_numpy(np.concatenate(cuts)).split(256)])
    scores = torch.stack([part.clamp(min=SUREST_FRAME).mean(dim=0) for part in each_frame.split([*map(len, cuts)])])
    every_class = torch.from_numpy(data.classes).to(device)
    classes = every_class[[cut[0] for cut in cuts]]
    # Some labels have more long examples than others. With that in the logits, the network need not learn it.
    surplus = torch.sub(*((part.bincount(minlength=len(data.labels)) + 1).log() for part in (classes, every_class)))

    def loss(chosen: Tensor) -> Tensor:
        given = (scores[chosen] + SCORE_NOISE * torch.randn_like(scores[chosen])).log_softmax(dim=1)
        corrections = network.corrections(periodicities[chosen], series[chosen], given)
        return cross_entropy(given + corrections + surplus, classes[chosen]) + RESTRAINT * corrections.square().mean()

    fit("context", network, loss, torch.arange(len(cuts)), replace(SCHEDULE, seed=seed))
