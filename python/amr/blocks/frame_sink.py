"""What the Python blocks share: frames in, `result` messages out, and no exception into the scheduler."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pmt

from gnuradio import gr

from .. import amr_python
from ..detect.settings import SIGNAL_TAG, TaggedFrame
from ..dsp.tuned_parameters import Place
from ..io.text import Report
from ..limits import LONGEST_FRAME, checked_count
from ..units import iso_time
from .failure import fail
from .lifetime import HeldByFlowgraph
from .result_sink import RESULT_PORT, let_sinks_catch_up
from .tuning import Tuning, radio_tags

SHORTEST_FRAME = 16
LONGEST_RESULT = 1 << 22  # samples
BATCH_SAMPLES = 1 << 20  # half of the buffer that the block asks for
GATHERING, POLLING = 0.02, 0.002  # s; a call costs as much as many frames do, so calls are kept apart
_SIGNAL = pmt.intern(SIGNAL_TAG)


class FrameSink(HeldByFlowgraph, gr.basic_block):
    """Subclasses turn frames into reports. Each report is published, then passed to every one of `listeners`.

    An exception ends the block, and with it the flowgraph; it is logged and kept in `error`.
    """

    def __init__(
        self,
        name: str,
        frame_length: int,
        sample_rate: float,
        center_freq: float,
        frames_per_result: int,
        outputs: Any = None,
        batch_factor: int = 1,
    ) -> None:
        length = checked_count("frame_length", frame_length, SHORTEST_FRAME, LONGEST_FRAME)
        pool = checked_count("frames_per_result", frames_per_result, 1, LONGEST_RESULT // length)
        tuning = Tuning(length, sample_rate, center_freq)
        super().__init__(name, [(np.complex64, length)], outputs)
        self.message_port_register_out(RESULT_PORT)
        self.frame_length, self.frames_per_result, self._tuning = length, pool, tuning
        self.listeners: list[Callable[[Any], None]] = []
        self.error: Exception | None = None
        self._is_tuned, self._next_call = False, 0.0
        self._batch = max(batch_factor * BATCH_SAMPLES // length, pool + 1)
        self.stop()

    @property
    def sample_rate(self) -> float:
        return self._tuning.sample_rate

    @property
    def center_freq(self) -> float:
        return self._tuning.center_freq

    def set_sample_rate(self, sample_rate: float) -> None:
        self._tuning.set_sample_rate(sample_rate)

    def set_center_freq(self, center_freq: float) -> None:
        self._tuning.set_center_freq(center_freq)

    def begin_stream(self) -> None:
        """Forget the last stream, which may have been stopped before its signals ended."""
        self._tuning.restart()

    def report_detected(self, frames: Sequence[TaggedFrame]) -> Sequence[Report]:
        """For frames from `signal_detector`."""
        raise NotImplementedError

    def report_tuned(self, pools: np.ndarray, place: Place) -> Sequence[Report]:
        """For untagged frames, as pools × frames × length."""
        raise NotImplementedError

    def pass_over(self, count: int) -> None:
        """For untagged frames that may hold samples from both sides of an interruption."""

    def start(self) -> bool:
        self.set_output_multiple(1)
        return True

    def stop(self) -> bool:
        """Buffers are sized by their reader's multiple before it starts. Kept longer, that would lose the tail."""
        self.set_output_multiple(self._batch)
        return True

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        # Frames wait in the buffer, since a block is not called again once that is empty and its writer is done.
        has_ended = amr_python.input_state(self.to_basic_block())[2]
        return [self.frames_per_result + self._tuning.has_radio if self._is_tuned and not has_ended else 1]

    def general_work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        try:
            if not self._gathered_more(len(input_items[0])):
                self.consume(0, self._take(input_items[0]))
        except Exception as error:
            return fail(self, error, quietly=bool(self.listeners))  # a program that listens reports it itself
        return 0

    def _gathered_more(self, given: int) -> bool:
        """Wait until the next call is due, unless the buffer fills first."""
        waiting = given
        while self._is_tuned and time.monotonic() < self._next_call:
            waiting, capacity, has_ended = amr_python.input_state(self.to_basic_block())
            if has_ended or 2 * waiting >= capacity:
                break
            time.sleep(POLLING)
        self._next_call = 0 if waiting > given else time.monotonic() + GATHERING
        return waiting > given

    def _take(self, frames: np.ndarray) -> int:
        """Report on the first of `frames`, and return how many."""
        first = self.nitems_read(0)
        if not first:
            self.begin_stream()
        tags = self.get_tags_in_window(0, 0, len(frames))
        detected = [(pmt.to_python(tag.value), frames[tag.offset - first]) for tag in tags if pmt.eq(tag.key, _SIGNAL)]
        self._is_tuned = not detected
        if detected:
            self._publish(self.report_detected(detected))
            return len(frames)

        radio = radio_tags(tags)
        if 0 in radio:
            self._tuning.follow(0, radio.pop(0), self)
        for at in radio:
            if self._tuning.interrupts(at, radio[at]):
                # The tag has moved to the nearest frame's start, so the join is in its frame or the one before.
                whole = self._take_pools(frames[: max(0, at - first - 1)], first, to_the_end=True)
                self._tuning.follow(at, radio[at], self)
                self.pass_over(at - first + 1 - whole)
                return at - first + 1
        waiting, _, has_ended = amr_python.input_state(self.to_basic_block())
        is_last = has_ended and waiting == len(frames)
        return self._take_pools(frames[:-1] if self._tuning.has_radio and not is_last else frames, first, is_last)

    def _take_pools(self, frames: np.ndarray, first: int, to_the_end: bool) -> int:
        whole = len(frames) - len(frames) % self.frames_per_result
        if whole:
            pools = frames[:whole].reshape(-1, self.frames_per_result, self.frame_length)
            self._publish_tuned(pools, first)
        if to_the_end and whole < len(frames):
            self._publish_tuned(frames[None, whole:], first + whole)
        return len(frames) if to_the_end else whole

    def _publish_tuned(self, pools: np.ndarray, first: int) -> None:
        reports = self.report_tuned(pools, self._tuning.place(first))
        self._publish([{**report, "time": iso_time(report["start"], self._tuning.epoch)} for report in reports])

    def _publish(self, reports: Sequence[Report]) -> None:
        amr_python.publish(self.to_basic_block(), RESULT_PORT, list(reports))
        let_sinks_catch_up(self)
        for listener in self.listeners:
            for report in reports:
                listener(report)
