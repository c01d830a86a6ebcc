"""The `waterfall` block."""

import math
from typing import Any

from gnuradio import gr

from ..errors import AmrError
from .result_sink import ResultSink
from .tuning import Tuning

KEPT_SPANS = 1.2  # of samples, for each span that is shown


class waterfall(gr.hier_block2):
    """A Qt waterfall with a labelled box round each signal, a spectrum, and a list of the emitters. It needs pyqtgraph.

    Input: the complex samples that the scanner gets. It follows a radio's tags.
    Message port `result`: from that scanner.

    sample_rate, center_freq: Hz; each has a set_ method
    seconds: how much of the past is shown at first, and kept for zooming and inspecting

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
        from ..io.samples import RecentSamples
        from .sample_sink import SampleSink

        super().__init__("waterfall", gr.io_signature(1, 1, gr.sizeof_gr_complex), gr.io_signature(0, 0, 0))
        samples, self._tuning = RecentSamples(KEPT_SPANS * seconds), tuning
        self.widget: Any = Window(samples, seconds)
        # Two blocks, because the last results come after the last samples.
        self._samples = SampleSink(samples, tuning)
        self._results = ResultSink("waterfall_results", self.widget.history.add_result)
        self.message_port_register_hier_in("result")
        self.connect(self, self._samples)
        self.msg_connect(self, "result", self._results, "result")

    @property
    def error(self) -> Exception | None:
        return self._samples.error or self._results.error

    def set_sample_rate(self, sample_rate: float) -> None:
        self._tuning.set_sample_rate(sample_rate)

    def set_center_freq(self, center_freq: float) -> None:
        self._tuning.set_center_freq(center_freq)
