"""The `result_filter` block."""

import pmt

from .. import amr_python
from ..detect.settings import require
from ..io.text import Report
from ..rules import Rule
from .result_sink import RESULT_PORT, ResultSink, let_sinks_catch_up

FREQ_PORT = pmt.intern("freq")


class result_filter(ResultSink):
    """Passes on the results that meet a rule, and tunes other blocks to their signals.

    Message input `result`: from a scanner, a classifier or param_extract.
    Message output `result`: those that meet the rule, and then the rest of that signal's, up to its final one.
    Message output `freq`: the pair (freq . Hz), as Frequency Xlating FIR Filter takes it. It stays on one signal until
    that ends or no longer meets the rule, and then moves to the strongest other that does.

    rule: such as "label=FM,snr_db>10"; an empty one passes all
    center_freq: Hz, taken off what `freq` sends. Give the scanner's for an offset, or 0 for the frequency itself.
    Each has a setter that works while running.

        active = amr.result_filter("label=FM", center_freq=145e6)
        graph.msg_connect(scanner, "result", active, "result")
        graph.msg_connect(active, "freq", channel_filter, "freq")
    """

    def __init__(self, rule: str = "", center_freq: float = 0.0) -> None:
        super().__init__("result_filter", self._sift)
        self.set_rule(rule)
        self.set_center_freq(center_freq)
        self._passed: dict[int, Report] = {}  # the latest result of each signal that is still on the air
        self.message_port_register_out(RESULT_PORT)
        self.message_port_register_out(FREQ_PORT)

    def set_rule(self, rule: str) -> None:
        self._rule = Rule(rule)

    def set_center_freq(self, center_freq: float) -> None:
        require("center_freq", center_freq, "a number of Hz")
        self._center_freq = float(center_freq)
        self._tuned: int | None = None

    def start(self) -> bool:
        self._passed.clear()  # a new stream numbers its signals from 0 again
        return super().start()

    def _sift(self, result: Report) -> None:
        if self._passed.pop(result["signal_id"], None) is None and not self._rule(result):
            return
        if not result["final"]:
            self._passed[result["signal_id"]] = result
        amr_python.publish(self.to_basic_block(), RESULT_PORT, [result])
        self._tune(result)
        let_sinks_catch_up(self)

    def _tune(self, latest: Report) -> None:
        if self._tuned in self._passed and self._rule(self._passed[self._tuned]):
            return
        choices = [result for result in self._passed.values() if self._rule(result)]
        if not choices and latest["signal_id"] != self._tuned and self._rule(latest):
            choices = [latest]  # a burst that has only a final result may come again
        if chosen := max(choices, key=lambda result: result["power_db"], default=None):
            self.message_port_pub(
                FREQ_PORT, pmt.cons(FREQ_PORT, pmt.from_double(chosen["frequency"] - self._center_freq))
            )
        self._tuned = chosen["signal_id"] if chosen and not chosen["final"] else None
