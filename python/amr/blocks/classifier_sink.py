"""What the two classifier blocks share."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gnuradio import gr

from ..detect.settings import TaggedFrame
from ..dsp.tuned_parameters import Place
from ..errors import AmrError
from ..inference.pooling import REJECTED
from ..results import Result
from .failure import WORK_DONE
from .frame_sink import FrameSink

RESULT_SAMPLES = 4096  # shorter frames are pooled up to this, unless the user says otherwise


class ClassifierSink(FrameSink):
    """Its optional output is each frame's index into `labels`, or −1."""

    def __init__(
        self,
        name: str,
        model: str | Path,
        sample_rate: float,
        center_freq: float,
        frame_length: int | None,
        device: str,
        labels: Sequence[str] | None,
        frames_per_result: int | None,
    ) -> None:
        # Not before they are needed: GRC imports every block when it starts, and torch is slow to import.
        from ..inference.follower import takes_any_form
        from ..inference.load import load_model
        from ..inference.signals import OpenSignals
        from ..inference.tuned import TunedSignal

        classifier = load_model(model, device, labels, frame_length)
        if frames_per_result is None:
            frames_per_result = max(1, RESULT_SAMPLES // classifier.frame_length)
        classes = gr.gateway.py_io_signature(0, 1, [np.int16])
        # A cheap model for tuned streams needs larger batches before a call of its expert is worth its overhead.
        batch = 1 if takes_any_form(classifier.info) else 2
        super().__init__(name, classifier.frame_length, sample_rate, center_freq, frames_per_result, classes, batch)
        self.classifier, self.labels = classifier, classifier.labels
        self._tuned = TunedSignal(classifier)
        self._signals = OpenSignals(classifier)
        self._has_output, self._classes = False, np.zeros(0, np.int16)

    def set_reject_threshold(self, threshold: float | None) -> None:
        self._set_threshold("reject", threshold)

    def set_novelty_threshold(self, threshold: float | None) -> None:
        self._set_threshold("novelty", threshold)

    def _set_threshold(self, name: str, value: float | None) -> None:
        """None is the model's own."""
        if value is not None and not (isinstance(value, int | float | np.number) and math.isfinite(value)):
            raise AmrError(f"{name}_threshold is {value!r}, but must be a number from 0 to 1, or None for the model's")
        chosen = self.classifier.info.thresholds.get(name) if value is None else float(value)
        if chosen is None:
            self.classifier.thresholds.pop(name, None)
        else:
            self.classifier.thresholds[name] = chosen

    def begin_stream(self) -> None:
        super().begin_stream()
        self._signals.restart()
        self._tuned.restart()

    def report_detected(self, frames: Sequence[TaggedFrame]) -> list[Result]:
        results = self._signals.update(frames)
        if self._has_output:
            self._queue(self.classifier.predict(np.array([samples for _, samples in frames])).classes)
        return results

    def report_tuned(self, pools: np.ndarray, place: Place) -> list[Result]:
        results, classes = self._tuned.update(pools, place, self._has_output)
        if self._has_output:
            self._queue(classes)
        return results

    def pass_over(self, count: int) -> None:
        self._tuned.restart()
        if self._has_output:
            self._queue(np.full(count, REJECTED))

    def _queue(self, classes: np.ndarray) -> None:
        self._classes = np.append(self._classes, classes)

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [0] if len(self._classes) else super().forecast(noutput_items, ninputs)

    def general_work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        self._has_output = bool(output_items)
        if not len(self._classes) and super().general_work(input_items, output_items) == WORK_DONE:
            return WORK_DONE
        if not output_items:
            return 0
        count = min(len(self._classes), len(output_items[0]))
        output_items[0][:count], self._classes = self._classes[:count], self._classes[count:]
        return count
