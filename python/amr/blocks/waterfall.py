"""The `waterfall` block."""

import math
from typing import Any

import numpy as np

from gnuradio import gr

from ..errors import AmrError
from ..gui.history import ROWS, History
from .failure import fail
from .lifetime import HeldByFlowgraph
from .result_sink import ResultSink
from .tuning import Tuning, radio_tags

CALLS_PER_SECOND = 50  # few and large, since each costs Python the same


class _Spectra(HeldByFlowgraph, gr.sync_block):
    def __init__(self, history: History, tuning: Tuning) -> None:
        super().__init__("waterfall", [np.complex64], None)
        # Samples for one call. At the end of the stream, fewer are not drawn.
        samples = tuning.sample_rate * min(1 / CALLS_PER_SECOND, history.seconds / ROWS)
        self.set_output_multiple(1 << int(np.clip(math.log2(samples), 10, 18)))
        self._history, self._tuning = history, tuning
        self.error: Exception | None = None

    def work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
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
        return len(samples)

    def _add(self, samples: np.ndarray, first: int) -> None:
        origin, since, sample_rate, center_freq = self._tuning.place(first)
        if len(samples):
            self._history.add_samples(samples, origin + since / sample_rate, sample_rate, center_freq)


class waterfall(gr.hier_block2):
    """A Qt waterfall with a labelled box round each signal, above a list of the signals. It needs pyqtgraph.

    Input: the complex samples that the scanner gets. It follows a radio's tags.
    Message port `result`: from that scanner.

    sample_rate, center_freq: Hz; each has a set_ method
    seconds: how much of the past is shown

        display = amr.waterfall(sample_rate=2.4e6)  # once there is a QApplication
        graph.connect(source, display)
        graph.msg_connect(scanner, "result", display, "result")
        display.widget.show()
    """

    def __init__(self, sample_rate: float = 1e6, center_freq: float = 0.0, seconds: float = 10.0) -> None:
        tuning = Tuning(1, sample_rate, center_freq)
        if not 0 < seconds < math.inf:
            raise AmrError(f"seconds is {seconds}, but must be above 0")
        try:
            from ..gui.window import Window  # Qt is optional, and GRC imports every block when it starts
        except ImportError as error:
            raise AmrError(f"the waterfall needs PyQt5 and pyqtgraph ({error}); see `gr_amr doctor`") from error
        super().__init__("waterfall", gr.io_signature(1, 1, gr.sizeof_gr_complex), gr.io_signature(0, 0, 0))
        self.history, self._tuning = History(seconds), tuning
        self.widget: Any = Window(self.history)
        # Two blocks, because the last results come after the last samples.
        self._spectra = _Spectra(self.history, tuning)
        self._results = ResultSink("waterfall_results", self.history.add_result)
        self.message_port_register_hier_in("result")
        self.connect(self, self._spectra)
        self.msg_connect(self, "result", self._results, "result")

    @property
    def error(self) -> Exception | None:
        return self._spectra.error or self._results.error

    def set_sample_rate(self, sample_rate: float) -> None:
        self._tuning.set_sample_rate(sample_rate)

    def set_center_freq(self, center_freq: float) -> None:
        self._tuning.set_center_freq(center_freq)
