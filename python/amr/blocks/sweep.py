"""Stepping a radio through a range of frequencies."""

import math
import time
from collections import deque

import numpy as np
import pmt

from gnuradio import gr

from ..errors import AmrError
from ..io.text import Report
from .failure import fail
from .lifetime import HeldByFlowgraph
from .radio_source import Radio

USABLE_SHARE = 0.75  # of the sample rate; radios' filters roll off beyond it
IN_FLIGHT_SAMPLES = 1 << 17  # one USB transfer of an RTL-SDR or a HackRF, which may have begun before a retune
MOST_STEPS = 100_000
VISITS_KEPT = 1000  # results trail the samples by far fewer


def sweep_centers(low: float, high: float, sample_rate: float) -> list[float]:
    """Evenly spaced, so that the usable parts of their bands cover `low` to `high`."""
    steps = math.ceil((high - low) / (USABLE_SHARE * sample_rate))
    if steps > MOST_STEPS:
        raise AmrError(f"the sweep would take {steps} steps, more than {MOST_STEPS}; narrow it or raise --rate")
    return [round(low + (step + 0.5) * (high - low) / steps) for step in range(steps)]


class Sweep(HeldByFlowgraph, gr.basic_block):
    """Follows a Soapy source directly. It passes `dwell` seconds, retunes, and drops samples until it has settled.

    The source's own tags do not do: it tags the first sample read after a retune, which its driver may have received
    before it, and on GNU Radio 3.10.5 not even that.
    """

    def __init__(
        self, radio: Radio, low: float, high: float, centers: list[float], dwell: float, settle: float
    ) -> None:
        super().__init__("sweep", [np.complex64], [np.complex64])
        self.set_tag_propagation_policy(gr.TPP_DONT)
        self.set_min_output_buffer(0, 1 << 18)
        self._radio, self._centers, self._settle, self._rate = radio, centers, settle, radio.sample_rate
        self._dwell, self.reach = (
            max(round(dwell * self._rate), 1),
            (high - low) / len(centers) / 2,
        )  # the second is in Hz
        self._step, self._left, self._is_tagged = 0, self._dwell if len(centers) > 1 else math.inf, False
        self._center = radio.center_freq
        self._good_from, self._good_after = 0, 0.0  # a sample number, and a time on the monotonic clock
        self._visits: deque[tuple[float, float]] = deque(maxlen=VISITS_KEPT)  # when each began, and where
        self.error: Exception | None = None

    def covers(self, result: Report) -> bool:
        """Whether a signal touches the part of the range that its step stands for, and not just the band's edge."""
        middle = result["start"] + result["duration"] / 2
        center = next((center for start, center in reversed(self._visits.copy()) if start <= middle), None)
        return center is None or abs(result["frequency"] - center) <= self.reach + result["bandwidth"] / 2

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [1]

    def general_work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        samples, first = input_items[0], self.nitems_read(0)
        if time.monotonic() < self._good_after:  # which also empties any backlog in the driver
            self._good_from = max(self._good_from, first + len(samples))
        if first < self._good_from:
            self.consume_each(min(len(samples), self._good_from - first))
            return 0
        count = int(min(len(samples), len(output_items[0]), self._left))
        overflows = {tag.offset - first for tag in self.get_tags_in_window(0, 0, count)}
        for offset in overflows if self._is_tagged else overflows | {0}:
            self._tag(self.nitems_written(0) + offset, (first + offset) / self._rate)
        if not self._is_tagged:
            self._visits.append((first / self._rate, self._center))
        output_items[0][:count] = samples[:count]
        self.consume_each(count)
        self._left, self._is_tagged = self._left - count, True
        if not self._left:
            try:
                self._retune()
            except AmrError as error:
                return fail(self, error, quietly=True)
        return count

    def _tag(self, offset: int, seconds: float) -> None:
        values = {
            "rx_freq": pmt.from_double(self._center),
            "rx_time": pmt.make_tuple(pmt.from_uint64(int(seconds)), pmt.from_double(seconds % 1)),
        }
        for key, value in values.items():
            self.add_item_tag(0, offset, pmt.intern(key), value)

    def _retune(self) -> None:
        self._step = (self._step + 1) % len(self._centers)
        self._radio.tune(self._centers[self._step])
        self._center, self._left, self._is_tagged = self._radio.center_freq, self._dwell, False
        self._good_from = self._radio.block.nitems_written(0) + IN_FLIGHT_SAMPLES + round(self._settle * self._rate)
        self._good_after = time.monotonic() + self._settle
