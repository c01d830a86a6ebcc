"""Classifiers in TorchScript files: a user's own, and those that `gr_amr export` writes. Such a file is a program."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..errors import AmrError, cause
from ..limits import LONGEST_FRAME, checked_count
from ..models.model_file import ModelInfo
from ..models.runner import choose_device, run_compiled
from .classifier import Classifier

SUFFIXES = (".pt", ".pth", ".ts", ".jit", ".torchscript")
PROBE_FRAMES = 3  # not 2, which is also the size of the next axis
FRAMES_AT_ONCE = 64
UNSTATED = 0.0  # oversampling


def _call(method: Any, frames: Tensor) -> list[np.ndarray]:
    return run_compiled(method, [frames], FRAMES_AT_ONCE, frames.device)


class Exported(Classifier):
    """A model that `gr_amr export` wrote. It pools and rejects as the model it came from does."""

    def __init__(self, module: Any, device: torch.device) -> None:
        super().__init__(ModelInfo(**json.loads(module.gr_amr)), device)
        self._module = module

    def _run(self, frames: Tensor) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scores, uncertainty, used_expert = _call(self._module.evidence, frames)
        return scores, uncertainty, used_expert


class Foreign(Classifier):
    """A user's own classifier. Its uncertainty is 1 minus its highest probability."""

    keeps_scale = True  # it may have been trained at any

    def __init__(self, module: Any, info: ModelInfo, device: torch.device, path: Path) -> None:
        super().__init__(info, device)
        self._module = module
        probe = torch.randn(PROBE_FRAMES, 2, self.frame_length, generator=torch.Generator().manual_seed(0))
        try:
            scores = _call(module, probe.to(device))[0]
        except (RuntimeError, TypeError, torch.jit.Error) as error:
            raise AmrError(
                f"{path} must turn float32 frames of batch × 2 × {self.frame_length} into a tensor of scores, for "
                f"any batch size; check frame_length ({cause(error)})"
            ) from error
        if scores.shape != (PROBE_FRAMES, len(self.labels)):
            raise AmrError(
                f"{path} gives scores of shape {scores.shape} for {PROBE_FRAMES} frames, but there are "
                f"{len(self.labels)} labels; give one label for each score of a frame"
            )
        self._gives_probabilities = scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=1e-3)

    def _run(self, frames: Tensor) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scores = torch.from_numpy(_call(self._module, frames)[0]).double()
        scores = (scores.clamp(min=1e-30).log() if self._gives_probabilities else scores).log_softmax(dim=1)
        scores[scores.isnan().any(dim=1)] = -np.log(len(self.labels))
        return scores.numpy(), 1 - scores.amax(dim=1).exp().numpy(), np.zeros(len(frames), bool)


def load_torchscript(path: Path, device: str, labels: Sequence[str] | None, frame_length: int | None) -> Classifier:
    """`labels` and `frame_length` default to the module's attributes of those names."""
    chosen = choose_device(device)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # TorchScript's deprecation notice is not the user's concern
            module = torch.jit.load(path, map_location=chosen).eval()
    except RuntimeError as error:
        raise AmrError(
            f"{path} is not a whole TorchScript file; write one with torch.jit.save, not torch.save ({cause(error)})"
        ) from error
    if hasattr(module, "gr_amr"):
        return Exported(module, chosen)
    labels = labels or getattr(module, "labels", None)
    frame_length = frame_length or getattr(module, "frame_length", None)
    if not labels or not frame_length:
        raise AmrError(
            f"{path} does not say its {'frame_length' if labels else 'labels'}; give labels and frame_length to "
            "the block or to load_model, or make them attributes of the module"
        )
    if len(labels) < 2 or not all(isinstance(label, str) and label for label in labels):
        raise AmrError(f"labels {labels!r} are not two or more names, one for each of the model's scores")
    frame_length = checked_count("frame_length", frame_length, 1, LONGEST_FRAME)
    info = ModelInfo("torchscript", list(labels), frame_length, getattr(module, "oversampling", UNSTATED))
    return Foreign(module, info, chosen, path)
