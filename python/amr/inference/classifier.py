"""What every loaded model can do."""

from abc import ABC, abstractmethod

import numpy as np

from ..errors import AmrError
from ..models.model_file import ModelInfo
from ..results import Verdict
from .pooling import Evidence, Judge, Prediction

FRAMES_AT_ONCE = 1024  # bounds the memory that a large input needs


class Classifier(ABC):
    """A model ready to run. Frames are complex, batch × length, or real, batch × 2 × length, at any scale."""

    def __init__(self, info: ModelInfo) -> None:
        self.info = info
        self.labels = info.labels
        self.frame_length = info.frame_length
        self.thresholds = dict(info.thresholds)
        self.judge = Judge(self.labels, self.thresholds)

    def classify(self, frames: np.ndarray) -> list[Verdict]:
        """The label, confidence, uncertainty and path of each frame."""
        return self.judge.verdicts(self.predict(frames))

    def predict(self, frames: np.ndarray, signals: np.ndarray | None = None) -> Prediction:
        """Arrays with one row per frame, or one per run of equal values in `signals`."""
        evidence = self.evidence(frames)
        return self.judge.decide(evidence if signals is None else evidence.pooled(signals))

    def evidence(self, frames: np.ndarray) -> Evidence:
        frames = self._checked(np.asarray(frames))
        scores = np.zeros((len(frames), len(self.labels)))
        uncertainty, used_expert = np.ones(len(frames)), np.zeros(len(frames), bool)
        for first in range(0, len(frames), FRAMES_AT_ONCE):
            batch = frames[first : first + FRAMES_AT_ONCE]
            if np.iscomplexobj(batch):
                batch = np.stack([batch.real, batch.imag], axis=1)
            batch = batch.astype(np.result_type(batch, np.float32), copy=False)
            peaks = np.abs(batch).max(axis=(1, 2))
            # Silence and broken samples say nothing: they keep equal scores for every class.
            usable = np.flatnonzero(np.isfinite(peaks) & (peaks > 0))
            if len(usable):
                scaled = (batch[usable] / peaks[usable, None, None]).astype(np.float32, copy=False)
                rows = first + usable
                scores[rows], uncertainty[rows], used_expert[rows] = self._run(scaled)
        scores[~scores.any(axis=1)] = -np.log(len(self.labels))
        return self.judge.weigh(scores, uncertainty, used_expert)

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
    def _run(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Log-probabilities, uncertainty and whether an expert decided, for float32 batch × 2 × length."""
