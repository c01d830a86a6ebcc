"""The network of `hybrid14`. It takes frames of one tuned signal."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .gate import DropoutGate
from .layers import WAVEFORMS, Convolutions, dense, pooled, waveforms
from .tuned_features import GLANCE, SCRUTINY, TONES, Receiver, glance, near_centre, scrutiny, tones

EMBEDDING = 96


class FastPath(nn.Module):
    """A perceptron over a glance at the frame, which gates its own answer."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.receiver = Receiver()
        self.embed = nn.Sequential(
            nn.BatchNorm1d(GLANCE, affine=False), dense(GLANCE, 192), dense(192, 128), dense(128, EMBEDDING)
        )
        self.head = nn.Linear(EMBEDDING, classes)
        self.gate = DropoutGate(EMBEDDING, classes, hidden=48)

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        samples, _, central, symbols = self.receiver(frames)
        embedding = self.embed(glance(samples, central, symbols))
        scores = self.head(embedding).log_softmax(dim=1)
        return scores, self.gate(embedding, scores.argmax(dim=1)), embedding


class Expert(nn.Module):
    """Follows the frame through time, across the whole band and near its centre, beside the fast path's embedding."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.receiver = Receiver()
        self.tones = Convolutions([TONES, 48, 48, 64], [4, 4, 6], [2, 2, 4])
        self.waveforms = Convolutions([WAVEFORMS, 32, 48, 48], [10, 4, 4], [5, 2, 4])
        self.statistics = nn.Sequential(nn.BatchNorm1d(SCRUTINY, affine=False), dense(SCRUTINY, 96))
        self.head = nn.Sequential(dense(EMBEDDING + 128 + 96 + 96, 128, 0.05), dense(128, 96), nn.Linear(96, classes))

    def logits(self, received: Sequence[Tensor], embedding: Tensor) -> Tensor:
        samples, spectrum, central, symbols = received
        parts = [
            embedding,
            pooled(self.tones(tones(samples))),
            pooled(self.waveforms(waveforms(near_centre(central)[0]))),
            self.statistics(scrutiny(samples, spectrum, symbols)),
        ]
        return self.head(torch.cat(parts, dim=1))

    def forward(self, frames: Tensor, embedding: Tensor) -> Tensor:
        return self.logits(self.receiver(frames), embedding).log_softmax(dim=1)


class HybridCascade(nn.Module):
    """The two stages that `inference.cascade.Cascade` runs."""

    embedding_size = EMBEDDING

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.fast = FastPath(classes)
        self.expert = Expert(classes)
