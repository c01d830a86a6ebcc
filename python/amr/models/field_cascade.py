"""The network of `field`. It takes the detector's frames."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..errors import AmrError
from .blind_receiver import SYMBOL_STATISTICS, symbol_statistics
from .constellation_fit import FIT_STATISTICS, ConstellationFit
from .context import ContextNetwork
from .frame_math import normalised
from .gate import DropoutGate
from .layers import WAVEFORMS, Convolutions, dense, pooled, waveforms
from .survey import COURSES, POINTS, SPECTRA, STATISTICS, survey
from .symbol_recovery import coarse_symbols, fine_symbols


class Widths(NamedTuple):
    """Of the layers."""

    spectra: list[int]
    courses: list[int]
    statistics: int
    embedding: int
    temporal: list[int]
    symbols: list[int]
    head: list[int]


# Models that users made with 0.2.1 hold revision 1, which has a coarser blind receiver and no context network.
REVISIONS = {
    1: Widths([48, 64, 64, 48], [32, 48, 48], 64, 160, [32, 48, 64, 64], [128, 96], [192, 128]),
    2: Widths([64, 96, 96, 64], [40, 64, 64], 96, 224, [32, 64, 80, 80], [224, 128], [256, 160]),
}
REVISION = max(REVISIONS)


class FastPath(nn.Module):
    """Reads the survey of a frame, and gates its own answer."""

    def __init__(self, classes: int, widths: Widths) -> None:
        super().__init__()
        self.size = widths.spectra[-1] * POINTS // 32 + 2 * widths.courses[-1] + widths.statistics  # of `readings`
        self.spectra = Convolutions([SPECTRA, *widths.spectra], [6, 4, 4, 4], [2, 2, 2, 4])
        self.courses = Convolutions([COURSES, *widths.courses], [6, 4, 6], [2, 2, 4])
        self.statistics = dense(STATISTICS, widths.statistics)
        self.embed = nn.Sequential(dense(self.size, widths.embedding, 0.1), dense(widths.embedding, widths.embedding))
        self.head = nn.Linear(widths.embedding, classes)
        self.gate = DropoutGate(widths.embedding, classes)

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


class BlindReceiver(nn.Module):
    """Complex samples and their mask to batch × `size` statistics of their symbols. It has no weights."""

    def __init__(self, revision: int) -> None:
        super().__init__()
        self.fit = ConstellationFit() if revision > 1 else None
        self.size = SYMBOL_STATISTICS + (FIT_STATISTICS if self.fit else 0)

    def forward(self, samples: Tensor, mask: Tensor) -> Tensor:
        if not self.fit:
            return symbol_statistics(samples, mask, coarse_symbols(samples, mask))
        symbols = fine_symbols(samples, mask)
        return torch.cat([symbol_statistics(samples, mask, symbols), self.fit(symbols)], dim=1)


class Expert(nn.Module):
    """Reads the waveform itself and a blind receiver's symbols, beside the fast path's embedding."""

    def __init__(self, classes: int, widths: Widths, receiver: BlindReceiver) -> None:
        super().__init__()
        self.receiver = receiver
        self.size = widths.embedding + 2 * widths.temporal[-1] + widths.symbols[-1]  # of `readings`
        self.temporal = Convolutions([WAVEFORMS, *widths.temporal], [8, 4, 4, 4], [4, 2, 2, 4])
        self.symbols = nn.Sequential(dense(receiver.size, widths.symbols[0], 0.05), dense(*widths.symbols[:2]))
        self.head = nn.Sequential(
            dense(self.size, widths.head[0], 0.1), dense(*widths.head[:2]), nn.Linear(widths.head[-1], classes)
        )

    def readings(self, samples: Tensor, mask: Tensor, symbols: Tensor, embedding: Tensor) -> Tensor:
        """What `head` takes. `samples` may be any part of the frame whose length is a multiple of 64."""
        return torch.cat([embedding, pooled(self.temporal(waveforms(samples)), mask), self.symbols(symbols)], dim=1)

    def forward(self, frames: Tensor, embedding: Tensor) -> Tensor:
        samples, mask = normalised(frames)
        return self.head(self.readings(samples, mask, self.receiver(samples, mask), embedding)).log_softmax(dim=1)


class FieldCascade(nn.Module):
    """The two stages that `inference.cascade.Cascade` runs, and the network that `inference.context` runs."""

    def __init__(self, classes: int, revision: int = 1) -> None:
        super().__init__()
        if revision not in REVISIONS:
            raise AmrError(f"its network has revision {revision}; upgrade gr-amr, which knows up to {REVISION}")
        self.revision, self.widths = revision, REVISIONS[revision]
        self.embedding_size = self.widths.embedding
        self.fast = FastPath(classes, self.widths)
        self.expert = Expert(classes, self.widths, BlindReceiver(revision))
        self.context = ContextNetwork(classes) if revision > 1 else None
