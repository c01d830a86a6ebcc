"""The context network: what several consecutive frames show that none of them does alone.

That is the cyclic prefix of long OFDM symbols, the rhythm of slots and pulses, and slow keying.
"""

import torch
from torch import Tensor, nn

from .frame_math import EPSILON, masked_mean, moving_mean, normalised, places, power, turn
from .layers import Convolutions, dense, pooled
from .survey import COURSES, POINTS, groups, time_series

STRETCH = 32768  # samples
PERIODICITIES = 4
SHORTEST_LAG = 16  # samples; shorter ones show only the shape of the spectrum
LEAST_SCORE = -10.0  # log-probability


def context_features(stretches: Tensor) -> tuple[Tensor, Tensor]:
    """From batch × 2 × STRETCH: batch × PERIODICITIES × POINTS, and batch × COURSES × POINTS."""
    samples, mask = normalised(stretches)
    level, count, density = power(samples), mask.sum(dim=1, keepdim=True), power(torch.fft.fft(samples))
    # A spur correlates at every lag, so lines are cut down. The lags wrap round, which does not hide a peak.
    density = torch.minimum(density, 8 * moving_mean(density.sqrt().double(), 513).float() ** 2)
    correlation = power(torch.fft.rfft(density / (density.mean(dim=1, keepdim=True) + EPSILON)))[:, 1:]
    lags = places(correlation) + 1
    overlap = ((count - lags).clamp(min=0) + (count + lags - STRETCH).clamp(min=0)).clamp(min=256)
    coefficient = correlation * (lags > SHORTEST_LAG) * (count / STRETCH / overlap) ** 2
    # Where the stretch overlaps itself too little to say, the significance is that of noise.
    is_known, significance = overlap > 256, coefficient * overlap
    significance = torch.where(is_known, significance / (masked_mean(significance, is_known) + EPSILON), 4.0)
    envelope = ((level - 1) * mask).unflatten(1, (16 * POINTS, -1)).mean(dim=2)
    rhythm = power(torch.fft.rfft(envelope))[:, 1:] * (STRETCH / 16 / POINTS) ** 2 / (count + 1)
    rows = [
        torch.log(groups(significance).amax(dim=2) / 4 + 0.3),
        3 * (groups(coefficient * (significance > 14)).amax(dim=2).clamp(max=1)) ** 0.25,
        torch.log(groups(rhythm).amax(dim=2) + 0.1) / 3,
        torch.log(rhythm[:, :POINTS] + 0.1) / 3,
    ]
    return torch.stack(rows, dim=1), time_series(level, turn(samples, 1) * 2, mask)


class ContextNetwork(nn.Module):
    """A stretch and the mean log-probabilities of its frames, to what should be added to those of each frame."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.periodicities = Convolutions([PERIODICITIES, 24, 32], [2, 4], [2, 4])
        self.series = Convolutions([COURSES, 24, 32, 32], [6, 4, 6], [2, 2, 4])
        self.head = nn.Sequential(dense(96 + 64 + classes, 96, 0.1), dense(96, 64), nn.Linear(64, classes))
        for weights in self.head[2].parameters():
            nn.init.zeros_(weights)

    def corrections(self, periodicities: Tensor, series: Tensor, scores: Tensor) -> Tensor:
        found = self.periodicities(periodicities)
        parts = [
            pooled(found),
            found.amax(dim=2),
            pooled(self.series(series), series[:, -1]),
            1 - scores.clamp(min=LEAST_SCORE) / LEAST_SCORE,
        ]
        return self.head(torch.cat(parts, dim=1))

    def forward(self, stretches: Tensor, scores: Tensor) -> Tensor:
        return self.corrections(*context_features(stretches), scores)
