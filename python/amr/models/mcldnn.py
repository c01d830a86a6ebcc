"""MCLDNN, the DualBranch-AMR paper's backbone: 406,199 parameters for 11 classes."""

import torch
from torch import Tensor, nn

FILTERS = 50
UNITS = 128
DROPOUT = 0.5


def _convolution(inputs: int, kernel: tuple[int, int], padding: tuple[int, int, int, int]) -> nn.Module:
    """`padding` is before and after in time, then above and below."""
    return nn.Sequential(nn.ZeroPad2d(padding), nn.Conv2d(inputs, FILTERS, kernel), nn.ReLU())


class Mcldnn(nn.Module):
    """Convolutions over I and Q, together and apart, then two LSTM layers and two dense layers."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.together = _convolution(1, (2, 8), (3, 4, 0, 1))
        self.in_phase = _convolution(1, (1, 8), (7, 0, 0, 0))
        self.quadrature = _convolution(1, (1, 8), (7, 0, 0, 0))
        self.apart = _convolution(FILTERS, (1, 8), (3, 4, 0, 0))
        self.joint = nn.Sequential(nn.Conv2d(2 * FILTERS, 2 * FILTERS, (2, 5)), nn.ReLU())
        self.lstm = nn.LSTM(2 * FILTERS, UNITS, num_layers=2, batch_first=True)
        self.dense = nn.Sequential(
            *(layer for _ in range(2) for layer in (nn.Linear(UNITS, UNITS), nn.SELU(), nn.Dropout(DROPOUT)))
        )
        self.head = nn.Linear(UNITS, classes)

    def forward(self, frames: Tensor) -> Tensor:
        """The embedding that `head` classifies, from frames of batch × 2 × length."""
        image = frames.unsqueeze(1)
        apart = self.apart(torch.cat([self.in_phase(image[:, :, :1]), self.quadrature(image[:, :, 1:])], 2))
        steps = self.joint(torch.cat([self.together(image), apart], 1)).squeeze(2).transpose(1, 2)
        return self.dense(self.lstm(steps)[0][:, -1])
