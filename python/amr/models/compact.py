"""The compact backbone: fixed statistics that both students share, and a small perceptron for each."""

import torch
from torch import Tensor, nn

from .symbol_statistics import TIMINGS, ConstellationStatistics, SpectrumStatistics

DROPOUT = 0.15


class CompactFront(nn.Module):
    """Unit-power frames to standardised statistics. It has nothing to learn, so both students share one pass."""

    def __init__(self, frame_length: int, samples_per_symbol: float) -> None:
        super().__init__()
        self.constellation = ConstellationStatistics(frame_length, samples_per_symbol)
        self.spectrum = SpectrumStatistics(frame_length)
        self.constellation_scale = nn.BatchNorm1d(ConstellationStatistics.SIZE, affine=False)
        self.spectrum_scale = nn.BatchNorm1d(SpectrumStatistics.SIZE, affine=False)

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        constellation = self.constellation_scale(self.constellation(frames).flatten(0, 1))
        return constellation, self.spectrum_scale(self.spectrum(frames))


class CompactStudent(nn.Module):
    """Scores every symbol timing with the same layers, keeps the best evidence, and joins it to the spectrum."""

    def __init__(self, classes: int, width: int = 64) -> None:
        super().__init__()
        self.width = width
        self.dropout = nn.Dropout(DROPOUT)
        self.timing = nn.Sequential(nn.Linear(ConstellationStatistics.SIZE, width), nn.ReLU(), nn.Linear(width, width))
        self.spectrum = nn.Sequential(nn.Linear(SpectrumStatistics.SIZE, width), nn.ReLU())
        self.joint = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.ReLU())
        self.head = nn.Linear(2 * width, classes)

    def forward(self, statistics: tuple[Tensor, Tensor]) -> Tensor:
        """The embedding that `head` classifies."""
        best = self.timing(statistics[0]).reshape(-1, TIMINGS, self.width).amax(1)
        spectrum = self.spectrum(self.dropout(statistics[1]))
        return self.joint(self.dropout(torch.cat([best, spectrum], 1)))
