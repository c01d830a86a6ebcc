"""The `param_extract` block."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..detect.settings import TaggedFrame
from ..dsp.detector import DEFAULTS
from ..dsp.parameters import DetectedSignal
from ..dsp.symbol_rate import ANY_CLOCK
from ..dsp.tuned_parameters import Place, tuned_parameters
from ..results import Parameters
from .frame_sink import FrameSink


class param_extract(FrameSink):
    """Estimates carrier, occupied and −3 dB bandwidth, power, SNR and symbol rate, with no model.

    Input: complex vectors, from signal_detector or stream_to_vector.
    Message port `result`: a dictionary for each frame, with a classifier's keys but for its verdict.

    sample_rate: Hz, of untagged frames
    center_freq: Hz, of untagged frames
    frame_length: samples
    frames_per_result: untagged frames that are measured together

        estimates = amr.param_extract(sample_rate=250e3)
        graph.connect(source, blocks.stream_to_vector(gr.sizeof_gr_complex, estimates.frame_length), estimates)
    """

    def __init__(
        self,
        sample_rate: float = 1e6,
        center_freq: float = 0.0,
        frame_length: int = DEFAULTS.frame_length,
        frames_per_result: int = 1,
    ) -> None:
        super().__init__("param_extract", frame_length, sample_rate, center_freq, frames_per_result)
        self._open: defaultdict[int, DetectedSignal] = defaultdict(DetectedSignal)

    def begin_stream(self) -> None:
        super().begin_stream()
        self._open.clear()

    def report_detected(self, frames: Sequence[TaggedFrame]) -> list[Parameters]:
        reports = []
        for tag, samples in frames:
            signal = self._open[tag["signal_id"]]
            signal.add(tag, samples)
            reports.append(signal.parameters(tag))
            if tag["last"]:
                del self._open[tag["signal_id"]]
        return reports

    def report_tuned(self, pools: np.ndarray, place: Place) -> list[Parameters]:
        return tuned_parameters(pools, place, [ANY_CLOCK] * len(pools))
