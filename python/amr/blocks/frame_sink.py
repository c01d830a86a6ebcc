"""What the Python blocks share: frames in, `result` messages out, and no exception into the scheduler."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pmt

from gnuradio import gr

from ..dsp.detector import SIGNAL_TAG, TaggedFrame
from ..errors import AmrError

RESULT_PORT = pmt.intern("result")
WORK_DONE = -1
SHORTEST_FRAME, LONGEST_FRAME = 16, 1 << 20

Report = Mapping[str, Any]


class FrameSink(gr.sync_block):
    """Subclasses turn frames into reports. Each report is published, then passed to every one of `listeners`.

    An exception ends the block, and with it the flowgraph; it is logged and kept in `error`.
    """

    def __init__(self, name: str, frame_length: int, sample_rate: float, center_freq: float) -> None:
        if not (isinstance(frame_length, int | np.integer) and SHORTEST_FRAME <= frame_length <= LONGEST_FRAME):
            raise AmrError(
                f"frame_length is {frame_length!r}, but must be a whole number from {SHORTEST_FRAME} to {LONGEST_FRAME}"
            )
        if not 0 < sample_rate < math.inf:
            raise AmrError(f"sample_rate is {sample_rate}, but must be above 0 Hz")
        if not math.isfinite(center_freq):
            raise AmrError(f"center_freq is {center_freq}, but must be a number of Hz")
        super().__init__(name, [(np.complex64, int(frame_length))], None)
        self.message_port_register_out(RESULT_PORT)
        self.frame_length, self.sample_rate, self.center_freq = (
            int(frame_length),
            float(sample_rate),
            float(center_freq),
        )
        self.listeners: list[Callable[[Any], None]] = []
        self.error: Exception | None = None

    def report_detected(self, frames: Sequence[TaggedFrame]) -> Sequence[Report]:
        """For frames from `signal_detector`."""
        raise NotImplementedError

    def report_tuned(self, frames: np.ndarray, first: int) -> Sequence[Report]:
        """For untagged frames, numbered from `first`."""
        raise NotImplementedError

    def work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        frames = input_items[0]
        try:
            for report in self._reports(frames):
                self.message_port_pub(RESULT_PORT, pmt.to_pmt(report))
                for listener in self.listeners:
                    listener(report)
        except Exception as error:
            self.error = error
            if not self.listeners:  # a program that listens reports the error itself
                gr.logger(self.name()).error(str(error))
            return WORK_DONE
        return len(frames)

    def _reports(self, frames: np.ndarray) -> Sequence[Report]:
        first = self.nitems_read(0)
        tags = self.get_tags_in_window(0, 0, len(frames), pmt.intern(SIGNAL_TAG))
        if tags:
            return self.report_detected([(pmt.to_python(tag.value), frames[tag.offset - first]) for tag in tags])
        return self.report_tuned(frames, first)
