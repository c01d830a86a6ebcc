"""The scene network: a U-Net along frequency that says which columns of a tile are one transmission."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..models.tensor_file import TensorFile
from .features import FEATURES

NETWORK_FILE = TensorFile("scene network", "gr-amr-scene-network", format_version=1, remedy="install gr-amr again")
SHIPPED = Path(__file__).with_name("network.safetensors")
WIDTHS = (56, 64, 80, 96, 112)  # channels, as the columns are halved from one stage to the next

# The outputs for each column. A signal narrower than NARROW columns is only marked, and is left to the next level. The
# others each belong to one or both of two sizes, so that a signal can lie on a wider one. For each size there are
# the logit that the column is in such a signal, and the logarithms of its distances to that signal's two edges.
NOISE_FLOOR, IS_NARROW, SIZES = 0, 1, (slice(2, 5), slice(5, 8))
OUTPUTS = 8
NARROW = 8.0
SIZE_RANGES = ((6.0, 48.0), (36.0, 1e3))  # columns
REACHES = (8.0, 48.0)  # columns: the distance that an output of 0 stands for, for each size
FLOOR_STEP_DB = 10.0  # that an output of 1 puts the noise floor below the column's mean power


def _convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    """Two-dimensional, because channels-last is faster on CPUs."""
    padding = (0, dilation * (kernel - stride + 1) // 2 if dilation == 1 else dilation)
    convolution = nn.Conv2d(inputs, outputs, (1, kernel), (1, stride), padding, (1, dilation), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.first, self.second = _convolution(width, width), _convolution(width, width, dilation=dilation)

    def forward(self, values: Tensor) -> Tensor:
        return (values + self.second(self.first(values).relu())).relu()


class SceneNetwork(nn.Module):
    """batch × FEATURES × COLUMNS to batch × OUTPUTS × COLUMNS."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(_convolution(FEATURES, 96, 1), nn.ReLU(), _convolution(96, WIDTHS[0]), nn.ReLU())
        self.downs = nn.ModuleList(
            nn.Sequential(_convolution(finer, coarser, 4, 2), nn.ReLU(), Residual(coarser, dilation=2))
            for finer, coarser in pairwise(WIDTHS)
        )
        self.whole = nn.Conv2d(2 * WIDTHS[-1], WIDTHS[-1], 1)
        self.bottom = Residual(WIDTHS[-1], dilation=4)
        self.laterals = nn.ModuleList(_convolution(coarser, finer, 1) for finer, coarser in pairwise(WIDTHS))
        self.ups = nn.ModuleList(Residual(width) for width in WIDTHS[:-1])
        self.head = nn.Conv2d(WIDTHS[0], OUTPUTS, 1)

    def forward(self, features: Tensor) -> Tensor:
        stages = [self.stem(features[:, :, None].contiguous(memory_format=torch.channels_last))]
        for down in self.downs:
            stages.append(down(stages[-1]))
        values = stages.pop()
        summary = torch.cat([values.mean(dim=3, keepdim=True), values.amax(dim=3, keepdim=True)], dim=1)
        values = self.bottom(values + self.whole(summary))
        for lateral, up in zip(reversed(self.laterals), reversed(self.ups), strict=True):
            values = up(stages.pop() + functional.interpolate(lateral(values), scale_factor=(1.0, 2.0)))
        return self.head(values)[:, :, 0]


def write_network(path: Path, network: SceneNetwork, command: str) -> None:
    weights = {name: values.half() if values.dim() > 1 else values for name, values in network.state_dict().items()}
    NETWORK_FILE.write(path, weights, {"command": command})


def read_network(path: Path = SHIPPED) -> tuple[SceneNetwork, str]:
    """And the command that made it."""
    network, (weights, details) = SceneNetwork(), NETWORK_FILE.read(path)
    with NETWORK_FILE.understanding(path):
        network.load_state_dict(weights)
        network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        return network.eval(), details["command"]
