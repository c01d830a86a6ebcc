"""A frame's signature: a unit vector that is alike for one protocol through any channel, and unlike for two."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from .field_cascade import FieldCascade
from .frame_math import angle, histogram, moving_mean, normalised, power, turn
from .survey import POINTS, STATISTICS, survey

HIDDEN, SIGNATURE = 256, 96
SWEEP_LAGS = (5, 25, 125)  # samples
SWEEP_BINS = 16
FARTHEST = 5.0  # standard deviations
DROPOUT = 0.25


def _sweeps(samples: Tensor, mask: Tensor) -> list[Tensor]:
    """How the frequency moves, with its sign: `field` learnt to take a signal and its mirror image for the same."""
    turns, rows = turn(samples, 1), []
    for lag in SWEEP_LAGS:
        change = turn(torch.complex(moving_mean(turns.real, lag), moving_mean(turns.imag, lag)), lag)
        shift = angle(change) / math.pi
        rows.append(histogram(0.5 + shift.sign() * shift.abs().sqrt() / 2, power(change).sqrt() * mask, SWEEP_BINS))
    return rows


def traits(field: FieldCascade, frames: Tensor) -> tuple[Tensor, Tensor]:
    """batch × traits, and the log-probabilities of `field`'s expert.

    The traits include `field`'s inputs and early layers, since its last ones have dropped whatever tells two
    protocols of one modulation apart: index, pulse shape, line code, time slots.
    """
    samples, mask = normalised(frames)
    spectra, courses, statistics = survey(samples, mask)
    fast, expert, symbols = field.fast, field.expert, field.expert.receiver(samples, mask)
    early = fast.readings(spectra, courses, statistics)
    late = expert.readings(samples, mask, symbols, fast.embed(early))
    hidden = expert.head[1](expert.head[0](late))
    outline = spectra[:, 0, POINTS // 4 : -POINTS // 4].reshape(-1, POINTS // 4, 2).mean(dim=2)
    every = [early, late, hidden, symbols, statistics, outline, *_sweeps(samples, mask)]
    return torch.cat(every, dim=1), expert.head[2](hidden).log_softmax(dim=1)


class Signature(nn.Module):
    """The `traits` that `field` gives, to batch × SIGNATURE."""

    mean: Tensor
    spread: Tensor

    def __init__(self, field: FieldCascade) -> None:
        super().__init__()
        layers = field.fast.size + field.expert.size + field.widths.head[-1]
        size = layers + field.expert.receiver.size + STATISTICS + POINTS // 4 + len(SWEEP_LAGS) * SWEEP_BINS
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))
        self.layers = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(size, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, SIGNATURE)
        )

    def forward(self, traits: Tensor) -> Tensor:
        return functional.normalize(self.layers(((traits - self.mean) / self.spread).clamp(-FARTHEST, FARTHEST)))
