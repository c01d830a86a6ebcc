"""The network of `field`. It takes the detector's frames."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from .blind_receiver import SYMBOL_STATISTICS, symbol_statistics
from .frame_math import angle, masked_mean, normalised, power, turn
from .gate import DropoutGate
from .survey import COURSES, POINTS, SPECTRA, STATISTICS, survey

EMBEDDING = 160
WAVEFORMS = 6


class _Convolutions(nn.Sequential):
    """Strided convolutions along a series. They are two-dimensional because channels-last is faster on CPUs."""

    def __init__(self, channels: list[int], kernels: list[int], strides: list[int]) -> None:
        super().__init__()
        for (inputs, outputs), kernel, stride in zip(pairwise(channels), kernels, strides, strict=True):
            padding = (0, (kernel - stride + 1) // 2)
            self.extend(
                [
                    nn.Conv2d(inputs, outputs, (1, kernel), (1, stride), padding, bias=False),
                    nn.BatchNorm2d(outputs),
                    nn.ReLU(),
                ]
            )

    def forward(self, series: Tensor) -> Tensor:
        return super().forward(series[:, :, None].contiguous(memory_format=torch.channels_last))[:, :, 0]


def _dense(inputs: int, outputs: int, dropout: float = 0.0) -> nn.Module:
    return nn.Sequential(
        nn.Dropout(dropout), nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU()
    )


def _pooled(series: Tensor, mask: Tensor) -> Tensor:
    """The mean and the RMS of each channel over the signal's part of the frame."""
    weights = mask.reshape(mask.shape[0], 1, series.shape[2], -1).mean(dim=3)
    return torch.cat([masked_mean(series, weights), torch.sqrt(masked_mean(series * series, weights) + 1e-4)], dim=1)[
        ..., 0
    ]


def waveforms(samples: Tensor) -> Tensor:
    """batch × WAVEFORMS × length: envelope, frequency and delayed products, none of which depend on carrier phase."""
    level = power(samples)
    softened = samples * torch.rsqrt(torch.sqrt(level + 0.1))
    near, far = turn(softened, 2), turn(softened, 6)
    frequency = angle(turn(samples, 1)).clamp(-1.8, 1.8) * (level / 0.4).clamp(max=1)
    return torch.stack(
        [2 * (torch.sqrt(level) - 0.9), 1.5 * frequency, near.real, near.imag, far.real, far.imag], dim=1
    )


class FastPath(nn.Module):
    """Reads the survey of a frame, and gates its own answer."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.spectra = _Convolutions([SPECTRA, 48, 64, 64, 48], [6, 4, 4, 4], [2, 2, 2, 4])
        self.courses = _Convolutions([COURSES, 32, 48, 48], [6, 4, 6], [2, 2, 4])
        self.statistics = _dense(STATISTICS, 64)
        self.embed = nn.Sequential(_dense(48 * POINTS // 32 + 96 + 64, EMBEDDING, 0.1), _dense(EMBEDDING, EMBEDDING))
        self.head = nn.Linear(EMBEDDING, classes)
        self.gate = DropoutGate(EMBEDDING, classes)

    def embedding(self, spectra: Tensor, courses: Tensor, statistics: Tensor) -> Tensor:
        parts = [
            self.spectra(spectra).flatten(1),
            _pooled(self.courses(courses), courses[:, -1]),
            self.statistics(statistics),
        ]
        return self.embed(torch.cat(parts, dim=1))

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        embedding = self.embedding(*survey(*normalised(frames)))
        scores = self.head(embedding).log_softmax(dim=1)
        return scores, self.gate(embedding, scores.argmax(dim=1)), embedding


class Expert(nn.Module):
    """Reads the waveform itself and a blind receiver's symbols, beside the fast path's embedding."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.temporal = _Convolutions([WAVEFORMS, 32, 48, 64, 64], [8, 4, 4, 4], [4, 2, 2, 4])
        self.symbols = nn.Sequential(_dense(SYMBOL_STATISTICS, 128, 0.05), _dense(128, 96))
        self.head = nn.Sequential(_dense(EMBEDDING + 128 + 96, 192, 0.1), _dense(192, 128), nn.Linear(128, classes))

    def logits(self, samples: Tensor, mask: Tensor, symbols: Tensor, embedding: Tensor) -> Tensor:
        """`samples` may be any part of the frame whose length is a multiple of 64."""
        temporal = _pooled(self.temporal(waveforms(samples)), mask)
        return self.head(torch.cat([embedding, temporal, self.symbols(symbols)], dim=1))

    def forward(self, frames: Tensor, embedding: Tensor) -> Tensor:
        samples, mask = normalised(frames)
        return self.logits(samples, mask, symbol_statistics(samples, mask), embedding).log_softmax(dim=1)


class FieldCascade(nn.Module):
    """The two stages that `inference.cascade.Cascade` runs."""

    embedding_size = EMBEDDING

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.fast = FastPath(classes)
        self.expert = Expert(classes)
