"""Uncertainty-gated inference: a fast network for every frame, an expert for the doubtful ones."""

from typing import Any

import numpy as np
from torch import Tensor

from ..models.model_file import ModelInfo
from ..models.runner import Runner, batch_size, choose_device
from .classifier import Classifier


class Cascade(Classifier):
    """Runs a network that has two modules.

    `fast(frames)` gives log-probabilities, the gate's uncertainty and an embedding.
    `expert(frames, embedding)` gives log-probabilities. It is asked where uncertainty exceeds the `expert` threshold.
    """

    def __init__(self, network: Any, info: ModelInfo, device: str) -> None:
        super().__init__(info, choose_device(device), getattr(network, "context", None))
        frame = (2, info.frame_length)
        self._fast = Runner(network.fast, [frame], device)
        batch = batch_size(frame, self.device)
        batch = min(batch, getattr(network, "most_for_expert", batch))
        self._expert = Runner(network.expert, [frame, (network.embedding_size,)], device, batch)

    def _run(self, frames: Tensor) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scores, uncertainty, embedding = self._fast(frames)
        doubtful = uncertainty > self.thresholds.get("expert", 0.0)
        if doubtful.any():
            rows = np.flatnonzero(doubtful)
            (scores[rows],) = self._expert(frames[rows], embedding[rows])
        return scores, uncertainty, doubtful
