"""A block that keeps a stream's recent samples, with their times and their tuning."""

import math

import numpy as np

from gnuradio import gr

from .. import amr_python
from ..dsp.cutter import Stretch
from ..io.samples import RecentSamples
from .failure import fail
from .lifetime import HeldByFlowgraph
from .tuning import Tuning, radio_tags

CALLS_PER_SECOND = 100  # few and large, since each costs Python the same


class SampleSink(HeldByFlowgraph, gr.basic_block):
    """It follows a radio's tags as the detector does, so its times are those of the results."""

    def __init__(self, samples: RecentSamples, tuning: Tuning) -> None:
        super().__init__("sample_sink", [np.complex64], None)
        self._samples, self._tuning = samples, tuning
        self.error: Exception | None = None

    def start(self) -> bool:
        self._samples.is_growing = True
        return True

    def stop(self) -> bool:
        self._samples.is_growing = False
        return True

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        _, capacity, has_ended = amr_python.input_state(self.to_basic_block())
        return [1 if has_ended else min(math.ceil(self._tuning.sample_rate / CALLS_PER_SECOND), capacity // 4)]

    def general_work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        samples, first, done = input_items[0], self.nitems_read(0), 0
        try:
            if not first:
                self._tuning.restart()
            for offset, tags in radio_tags(self.get_tags_in_window(0, 0, len(samples))).items():
                self._add(samples[done : offset - first], first + done)
                self._tuning.follow(offset, tags, self)
                done = offset - first
            self._add(samples[done:], first + done)
        except Exception as error:
            return fail(self, error)
        self.consume(0, len(samples))
        return 0

    def _add(self, samples: np.ndarray, first: int) -> None:
        origin, since, sample_rate, center_freq = self._tuning.place(first)
        if len(samples):
            self._samples.add(Stretch(samples.copy(), origin + since / sample_rate, sample_rate, center_freq))
