"""What the two classifier blocks share."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from ..dsp.detector import TaggedFrame
from ..errors import AmrError
from ..inference.signals import OpenSignals
from ..inference.tuned import TunedSignal
from ..results import Result
from .frame_sink import FrameSink


class ClassifierSink(FrameSink):
    def __init__(
        self,
        name: str,
        model: str | Path,
        sample_rate: float,
        center_freq: float,
        frame_length: int | None,
        device: str,
    ) -> None:
        from ..inference.load import load_model  # not before it is needed: GRC imports every block, and torch is slow

        classifier = load_model(model, device)
        if frame_length not in (None, classifier.frame_length):
            raise AmrError(
                f"frame_length is {frame_length}, but model {str(model)!r} takes vectors of "
                f"{classifier.frame_length} samples; use that length here and upstream"
            )
        super().__init__(name, classifier.frame_length, sample_rate, center_freq)
        self.classifier = classifier
        self._tuned = TunedSignal(classifier, self.sample_rate, self.center_freq)

    @cached_property
    def _signals(self) -> OpenSignals:
        return OpenSignals(self.classifier)

    def report_detected(self, frames: Sequence[TaggedFrame]) -> list[Result]:
        return self._signals.update(frames)

    def report_tuned(self, frames: np.ndarray, first: int) -> list[Result]:
        return self._tuned.update(frames, first)
