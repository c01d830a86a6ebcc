"""Parts that the compact cascades share."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from .frame_math import angle, masked_mean, power, turn

WAVEFORMS = 6


class Convolutions(nn.Sequential):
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


def dense(inputs: int, outputs: int, dropout: float = 0.0) -> nn.Module:
    return nn.Sequential(
        nn.Dropout(dropout), nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU()
    )


def pooled(series: Tensor, mask: Tensor | None = None) -> Tensor:
    """The mean and the RMS of each channel, over the part of the frame that `mask` marks."""
    weights = None if mask is None else mask.reshape(mask.shape[0], 1, series.shape[2], -1).mean(dim=3)
    mean, square = (
        values.mean(dim=2) if weights is None else masked_mean(values, weights)[..., 0]
        for values in (series, series * series)
    )
    return torch.cat([mean, (square + 1e-4).sqrt()], dim=1)


def waveforms(samples: Tensor) -> Tensor:
    """batch × WAVEFORMS × length: envelope, frequency and delayed products, none of which depend on carrier phase."""
    level = power(samples)
    softened = samples * torch.rsqrt(torch.sqrt(level + 0.1))
    near, far = turn(softened, 2), turn(softened, 6)
    frequency = angle(turn(samples, 1)).clamp(-1.8, 1.8) * (level / 0.4).clamp(max=1)
    return torch.stack(
        [2 * (torch.sqrt(level) - 0.9), 1.5 * frequency, near.real, near.imag, far.real, far.imag], dim=1
    )
