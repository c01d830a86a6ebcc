"""DualBranch inference: the mean of two students."""

import numpy as np
from torch import Tensor, nn

from ..models.model_file import ModelInfo
from ..models.runner import Runner, choose_device
from .classifier import Classifier


class Consensus(nn.Module):
    def __init__(self, pair: nn.Module) -> None:
        super().__init__()
        self.pair = pair

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        first, second = self.pair(frames).softmax(dim=2).unbind(dim=1)
        return ((first + second) / 2).clamp(min=1e-12).log(), (first - second).abs().sum(dim=1) / 2


class Students(Classifier):
    """Its uncertainty is the total variation between the two students' probabilities."""

    def __init__(self, network: nn.Module, info: ModelInfo, device: str) -> None:
        super().__init__(info, choose_device(device))
        self._runner = Runner(Consensus(network), [(2, info.frame_length)], device)

    def _run(self, frames: Tensor) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scores, disagreement = self._runner(frames)
        return scores, disagreement, np.zeros(len(frames), bool)
