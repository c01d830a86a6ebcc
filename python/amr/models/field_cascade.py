"""The network of `field`. It takes the detector's frames."""

import torch
from torch import Tensor, nn

from .blind_receiver import SYMBOL_STATISTICS, symbol_statistics
from .frame_math import normalised
from .gate import DropoutGate
from .layers import WAVEFORMS, Convolutions, dense, pooled, waveforms
from .survey import COURSES, POINTS, SPECTRA, STATISTICS, survey

EMBEDDING = 160


class FastPath(nn.Module):
    """Reads the survey of a frame, and gates its own answer."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.spectra = Convolutions([SPECTRA, 48, 64, 64, 48], [6, 4, 4, 4], [2, 2, 2, 4])
        self.courses = Convolutions([COURSES, 32, 48, 48], [6, 4, 6], [2, 2, 4])
        self.statistics = dense(STATISTICS, 64)
        self.embed = nn.Sequential(dense(48 * POINTS // 32 + 96 + 64, EMBEDDING, 0.1), dense(EMBEDDING, EMBEDDING))
        self.head = nn.Linear(EMBEDDING, classes)
        self.gate = DropoutGate(EMBEDDING, classes)

    def readings(self, spectra: Tensor, courses: Tensor, statistics: Tensor) -> Tensor:
        """What `embed` takes."""
        parts = [
            self.spectra(spectra).flatten(1),
            pooled(self.courses(courses), courses[:, -1]),
            self.statistics(statistics),
        ]
        return torch.cat(parts, dim=1)

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        embedding = self.embed(self.readings(*survey(*normalised(frames))))
        scores = self.head(embedding).log_softmax(dim=1)
        return scores, self.gate(embedding, scores.argmax(dim=1)), embedding


class Expert(nn.Module):
    """Reads the waveform itself and a blind receiver's symbols, beside the fast path's embedding."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.temporal = Convolutions([WAVEFORMS, 32, 48, 64, 64], [8, 4, 4, 4], [4, 2, 2, 4])
        self.symbols = nn.Sequential(dense(SYMBOL_STATISTICS, 128, 0.05), dense(128, 96))
        self.head = nn.Sequential(dense(EMBEDDING + 128 + 96, 192, 0.1), dense(192, 128), nn.Linear(128, classes))

    def readings(self, samples: Tensor, mask: Tensor, symbols: Tensor, embedding: Tensor) -> Tensor:
        """What `head` takes. `samples` may be any part of the frame whose length is a multiple of 64."""
        return torch.cat([embedding, pooled(self.temporal(waveforms(samples)), mask), self.symbols(symbols)], dim=1)

    def forward(self, frames: Tensor, embedding: Tensor) -> Tensor:
        samples, mask = normalised(frames)
        return self.head(self.readings(samples, mask, symbol_statistics(samples, mask), embedding)).log_softmax(dim=1)


class FieldCascade(nn.Module):
    """The two stages that `inference.cascade.Cascade` runs."""

    embedding_size = EMBEDDING

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.fast = FastPath(classes)
        self.expert = Expert(classes)
