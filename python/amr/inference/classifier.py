"""What every loaded model can do."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor

from ..errors import AmrError
from ..models.context import ContextNetwork
from ..models.model_file import ModelInfo
from ..models.runner import batch_size, one_thread
from ..results import Verdict
from .context import Context, runs_of
from .pooling import Evidence, Judge, Prediction

BATCHES_AT_ONCE = 8  # bounds memory, and lets one call of an expert serve them all


class Classifier(ABC):
    """A model ready to run. Frames are complex, batch × length, or real, batch × 2 × length, at any scale."""

    keeps_scale = False  # whether `_run` gets frames as they are, rather than peaking at 1

    def __init__(
        self, info: ModelInfo, device: torch.device | None = None, context: ContextNetwork | None = None
    ) -> None:
        self.info, self.device = info, device or torch.device("cpu")
        self.labels = info.labels
        self.frame_length = info.frame_length
        self.thresholds = dict(info.thresholds)
        self.judge = Judge(self.labels, self.thresholds)
        self._context = Context(self.labels, context)

    def classify(self, frames: np.ndarray) -> list[Verdict]:
        """The label, confidence, uncertainty and path of each frame."""
        return self.judge.verdicts(self.predict(frames))

    def predict(self, frames: np.ndarray, signals: np.ndarray | None = None) -> Prediction:
        """Arrays with one row per frame, or one per run of equal values in `signals`."""
        evidence = self.evidence(frames)
        return self.judge.decide(evidence if signals is None else evidence.pooled(signals))

    def evidence(self, frames: np.ndarray, cuts: np.ndarray | None = None) -> Evidence:
        """One row per frame. A run of equal values in `cuts` marks frames that the detector cut together."""
        frames = self._checked(np.asarray(frames))
        # Class by class in memory, so that sums over classes run along the frames.
        scores = np.empty((len(frames), len(self.labels)), np.float32, order="F")
        uncertainty, used_expert = np.empty(len(frames)), np.empty(len(frames), bool)
        step = BATCHES_AT_ONCE * batch_size((2, self.frame_length), self.device)
        with one_thread(), torch.inference_mode():
            for first in range(0, len(frames), step):
                rows = slice(first, first + step)
                batch, unusable = self._prepared(frames[rows])
                scores[rows], uncertainty[rows], used_expert[rows] = self._run(batch)
                if len(unusable):  # silence, denormals and broken samples say nothing: every class gets the same score
                    unusable += first
                    scores[unusable], uncertainty[unusable], used_expert[unusable] = -np.log(len(self.labels)), 1, False
            for rows in runs_of(cuts) if cuts is not None else []:
                if self._context.is_needed(scores[rows]):
                    self._context.correct(scores[rows], self._prepared(frames[rows])[0].cpu().numpy())
                    used_expert[rows] = True
        return self.judge.weigh(scores, uncertainty, used_expert)

    def _prepared(self, frames: np.ndarray) -> tuple[Tensor, np.ndarray]:
        """Float32 batch × 2 × length on the device, and the rows that hold only a stand-in for an unusable frame."""
        least = np.float16 if frames.dtype.kind == "f" else np.float32
        given = torch.from_numpy(np.require(frames, np.result_type(frames, least), ["C", "W"])).to(self.device)
        values = torch.view_as_real(given) if given.is_complex() else given.float() if given.itemsize < 4 else given
        peaks = torch.maximum(values.amax(dim=(1, 2)), -values.amin(dim=(1, 2)))
        unusable = (~(peaks.isfinite() & (peaks >= torch.finfo(peaks.dtype).tiny))).nonzero()[:, 0]
        batch = torch.empty(len(frames), 2, self.frame_length, device=self.device)
        planes = values.transpose(1, 2) if given.is_complex() else values
        if self.keeps_scale:
            batch.copy_(planes)
        elif values.dtype == torch.float32:  # the quicker order
            batch.copy_(planes).div_(peaks[:, None, None])
        else:
            torch.div(planes, peaks[:, None, None], out=batch)
        batch[unusable] = 1
        return batch, unusable.cpu().numpy()

    def _checked(self, frames: np.ndarray) -> np.ndarray:
        row = (self.frame_length,) if np.iscomplexobj(frames) else (2, self.frame_length)
        if frames.shape == row:
            return frames[None]
        if frames.shape[1:] != row:
            raise AmrError(
                f"frames of shape {frames.shape} and type {frames.dtype} do not suit this model: give complex "
                f"(batch, {self.frame_length}) or real (batch, 2, {self.frame_length})"
            )
        return frames

    @abstractmethod
    def _run(self, frames: Tensor) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Log-probabilities, uncertainty and whether an expert decided, for float32 batch × 2 × length."""
