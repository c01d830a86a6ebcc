"""The `signal_extractor` block."""

import time
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
import pmt

from .. import amr_python
from ..dsp.cutter import Piece, joined
from ..dsp.detector import DEFAULTS
from ..inference.extract import check_request
from ..io.late_cuts import LateCuts
from ..io.signal_files import writable_folder, write_sigmf
from ..io.spool import Spooler
from ..io.text import Report
from ..rules import Rule
from .failure import fail
from .sample_sink import SampleSink
from .scanner import scanner
from .tuning import Tuning

PDU_PORT = pmt.intern("pdus")
LONGEST_PDU = 1 << 20  # samples
POLLING = 0.002  # s


class _CuttingSink(SampleSink):
    """It keeps the samples, and cuts from them in its own thread what the classifier's results ask for."""

    def __init__(self, owner: scanner, tuning: Tuning, out_rate: float | None, folder: Path | None, shed: bool | None):
        self._cuts = LateCuts(lambda result: self.rule(result), out_rate)
        super().__init__(self._cuts.samples, tuning)
        self.message_port_register_out(PDU_PORT)
        self.rule, self._folder, self._spooler = Rule(), folder, Spooler(folder)
        self._detector, self._classifier, self._shed = owner.detector, owner.classifier, shed
        self._results: deque[Report] = deque()
        self._classifier.listeners.append(self._results.append)
        # Each signal's samples that wait for a PDU, and how many have left.
        self._held: dict[int, tuple[Piece, int]] = {}

    def start(self) -> bool:
        self._has_radio = amr_python.is_fed_by_radio(self.to_basic_block()) if self._shed is None else self._shed
        return super().start()

    def stop(self) -> bool:
        if not self.error:
            self._emit(has_ended=True)  # the signals that last until the end, or until the flowgraph is stopped
        return super().stop()

    def general_work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        if error := self._detector.error or self._classifier.error:
            return fail(self, error, quietly=error is self._detector.error)  # a classifier with listeners logs nothing
        # One sample is held back until the last results have come, since a sink whose input is used up is ended.
        unread, _, has_ended = amr_python.input_state(self._classifier.to_basic_block())
        samples = input_items[0] if has_ended and not unread else input_items[0][:-1]
        # A file would run so far ahead of the classifier that a signal's start was forgotten before it was named.
        is_ahead = not self._has_radio and self._classifier.nitems_read(0) < self._detector.nitems_written(0)
        if is_ahead or not len(samples):
            time.sleep(POLLING)
            return 0
        return super().general_work([samples[: self._cuts.most_added]], output_items) or self._emit(has_ended=False)

    def _emit(self, has_ended: bool) -> int:
        try:
            while self._results:
                self._cuts.note(self._results.popleft())
            for piece in self._cuts.pieces(has_ended):
                if self._folder and (whole := self._spooler.add(piece)):
                    write_sigmf(whole, self._folder)
                if not pmt.is_null(self.message_subscribers(PDU_PORT)):
                    self._publish(piece)
        except Exception as error:
            return fail(self, error)
        return 0

    def _publish(self, piece: Piece) -> None:
        held, offset = self._held.pop(piece.signal["signal_id"], (None, 0))
        samples = joined([held, piece]).samples if held else piece.samples
        while len(samples) > LONGEST_PDU or piece.is_last:
            part, samples = samples[:LONGEST_PDU], samples[LONGEST_PDU:]
            place = {"sample_rate": piece.sample_rate, "center_freq": piece.center_freq, "cut_start": piece.start}
            (meta,) = amr_python.as_messages([{**piece.signal, **place, "offset": offset, "last": not len(samples)}])
            self.message_port_pub(PDU_PORT, pmt.cons(meta, pmt.init_c32vector(len(part), part)))
            if not len(samples):
                return
            offset += len(part)
        self._held[piece.signal["signal_id"]] = piece._replace(samples=samples), offset


class signal_extractor(scanner):
    """A scanner that also hands over the whole IQ of each signal that meets a rule, from before it began.

    Input: complex samples, from a radio or from a file at any speed.
    Message port `pdus`: a signal's centred and decimated samples, when it ends. Their metadata are its result, with
    sample_rate, center_freq, cut_start (seconds), offset (samples) and last. A PDU holds at most 2^20 samples, so a
    long signal comes in several.
    Message port `result`: as the scanner's, for every signal.

    sample_rate, center_freq: Hz
    rule: such as "label=unknown,duration<1"; an empty one takes all. It has a setter that works while running.
    out_rate: Hz; 0 is about four times each signal's bandwidth
    folder: where each signal is also written as SigMF; empty for nowhere
    All other keywords are the scanner's.

        graph.connect(source, amr.signal_extractor(2.4e6, 433.92e6, "label=OOK", folder="bursts"))
    """

    def __init__(
        self,
        sample_rate: float = DEFAULTS.sample_rate,
        center_freq: float = DEFAULTS.center_freq,
        rule: str = "",
        out_rate: float = 0.0,
        folder: str | Path = "",
        **settings: Any,
    ) -> None:
        Rule(rule)
        check_request("iq", out_rate or None, "none")
        super().__init__(sample_rate, center_freq, **settings)
        self._tuning = Tuning(1, sample_rate, center_freq)
        place = writable_folder(Path(folder).expanduser()) if folder else None
        self._sink = _CuttingSink(self, self._tuning, out_rate or None, place, settings.get("shed"))
        self.set_rule(rule)
        self.message_port_register_hier_out("pdus")
        self.connect(self, self._sink)
        self.msg_connect(self._sink, "pdus", self, "pdus")

    @property
    def error(self) -> Exception | None:
        return super().error or self._sink.error

    def set_rule(self, rule: str) -> None:
        self._sink.rule = Rule(rule)

    def set_sample_rate(self, sample_rate: float) -> None:
        super().set_sample_rate(sample_rate)
        self._tuning.set_sample_rate(sample_rate)

    def set_center_freq(self, center_freq: float) -> None:
        super().set_center_freq(center_freq)
        self._tuning.set_center_freq(center_freq)
