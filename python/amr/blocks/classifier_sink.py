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
from ..inference.signals import OpenSignals
from ..inference.tuned import TunedSignal, takes_detected_frames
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
        from ..inference.load import load_model  # not before it is needed: GRC imports every block, and torch is slow

        classifier = load_model(model, device, labels, frame_length)
        if frames_per_result is None:
            frames_per_result = max(1, RESULT_SAMPLES // classifier.frame_length)
        classes = gr.gateway.py_io_signature(0, 1, [np.int16])
        # A cheap model for tuned streams needs larger batches before a call of its expert is worth its overhead.
        batch = 1 if takes_detected_frames(classifier) else 2
        super().__init__(name, classifier.frame_length, sample_rate, center_freq, frames_per_result, classes, batch)
        self.classifier, self.labels = classifier, classifier.labels
        self._tuned, self._has_warned = TunedSignal(classifier), False
        self._signals: OpenSignals | None = None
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
        self._signals = None

    def report_detected(self, frames: Sequence[TaggedFrame]) -> list[Result]:
        self._signals = self._signals or OpenSignals(self.classifier)  # which refuses a model for tuned frames
        results = self._signals.update(frames)
        if self._has_output:
            self._queue(self.classifier.predict(np.array([samples for _, samples in frames])).classes)
        return results

    def report_tuned(self, pools: np.ndarray, place: Place) -> list[Result]:
        results, evidence = self._tuned.update(pools, place)
        if self._tuned.misfit and not self._has_warned:
            self._has_warned = True
            gr.logger(self.name()).warn(
                f"a signal has {self._tuned.misfit:.3g} samples a symbol, but this model takes "
                f"{self._tuned.samples_per_symbol:g}, so it is reported as unknown; resample it, or use 'field'"
            )
        if self._has_output:
            self._queue(self.classifier.judge.decide(evidence).classes)
        return results

    def pass_over(self, count: int) -> None:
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
