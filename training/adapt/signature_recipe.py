"""Training the signature: recordings of one protocol are drawn together, and less so those of one modulation."""

import torch
from torch import Tensor

from ...errors import AmrError
from ...models.signature import Signature
from ...results import UNKNOWN
from ..dataset import Dataset
from ..synth.modulations import MODULATIONS
from .foundation import Foundation, all_traits, read_field
from .protocols import FAMILIES

STEPS, PROTOCOLS, FRAMES = 1500, 128, 3  # in all; in a batch; of each protocol there
LEARNING_RATE, WEIGHT_DECAY = 2e-3, 0.1
TEMPERATURE = 0.08
KEPT_STRANGERS = 1200  # protocols outside `field`'s labels that join the other signals


class _Signals:
    """Where each signal's frames are in a dataset."""

    def __init__(self, data: Dataset) -> None:
        self.counts = torch.from_numpy(data.columns["signal"]).unique_consecutive(return_counts=True)[1]
        self.firsts = self.counts.cumsum(0) - self.counts
        self.classes = torch.from_numpy(data.classes)[self.firsts]

    def ends(self) -> Tensor:
        """signals × 2 rows: the first and the last frame."""
        return torch.stack([self.firsts, self.firsts + self.counts - 1], dim=1)


def contrastive_loss(signatures: Tensor, groups: Tensor) -> Tensor:
    """The cross-entropy of picking, by likeness, another member of one's own group (arXiv:2004.11362)."""
    picks = (signatures @ signatures.T / TEMPERATURE).fill_diagonal_(-1e4).log_softmax(dim=1)
    fellows = (groups[:, None] == groups).float().fill_diagonal_(0)
    return -((picks * fellows).sum(dim=1) / fellows.sum(dim=1).clamp(min=1)).mean()


def _learn(signature: Signature, found: Tensor, protocols: _Signals, steps: int) -> Signature:
    spread = found.std(dim=0)
    signature.mean, signature.spread = found.mean(dim=0), spread + 0.05 * spread.mean()
    optimiser = torch.optim.AdamW(signature.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        chosen = torch.randperm(len(protocols.counts))[:PROTOCOLS].repeat(FRAMES)
        rows = protocols.firsts[chosen] + torch.randint(1 << 30, chosen.shape) % protocols.counts[chosen]
        signatures = signature(found[rows])
        optimiser.zero_grad()
        (contrastive_loss(signatures, chosen) + contrastive_loss(signatures, protocols.classes[chosen])).backward()
        optimiser.step()
        schedule.step()
    return signature.eval()


def train(protocol_data: Dataset, field_data: Dataset, seed: int, steps: int = STEPS) -> Foundation:
    """From the datasets of `protocols.RECIPE` and of `field`."""
    torch.manual_seed(seed)
    field, info = read_field()
    if protocol_data.labels != list(FAMILIES) or field_data.labels != info.labels:
        raise AmrError("these datasets were not made by `gr_amr train signature`; give an empty folder")
    protocols, signals = _Signals(protocol_data), _Signals(field_data)
    found = all_traits(field, torch.from_numpy(protocol_data.frames))[0]
    signature = _learn(Signature(field), found, protocols, steps)

    strange = torch.tensor([family not in MODULATIONS for family in FAMILIES])[protocols.classes]
    strangers = protocols.ends()[strange][torch.randperm(int(strange.sum()))[:KEPT_STRANGERS]]
    usual = all_traits(field, torch.from_numpy(field_data.frames)[signals.ends().flatten()])[0]
    with torch.no_grad():
        others = signature(torch.cat([usual, found[strangers.flatten()]])).unflatten(0, (-1, 2))
    classes = torch.cat([signals.classes, torch.full((len(strangers),), info.labels.index(UNKNOWN))])
    return Foundation(field, info, signature, others, classes)
