"""Cutting signals whole out of a stream's recent past, although they are named long after they begin."""

from collections.abc import Callable, Iterator

from ..dsp.cutter import BLOCK, Cutter, Piece, margin
from .samples import RecentSamples
from .text import Report

KEPT = 1 << 24  # samples: as many as the detector keeps, so a first result always comes in time
SPARE = 0.1  # the oldest share of the samples, in which a signal that is still on the air must be cut before it is lost


class LateCuts:
    """A signal is cut when it has ended, by its final result. One that outlasts the samples is cut as it goes on."""

    def __init__(self, is_wanted: Callable[[Report], bool], out_rate: float | None) -> None:
        self.samples, self._is_wanted, self._out_rate = RecentSamples(0, KEPT), is_wanted, out_rate
        self.most_added = int(SPARE * KEPT / 2)  # samples between two calls of `pieces`, for none to be lost
        self._latest: dict[int, Report] = {}
        self._cutters: dict[int, Cutter] = {}

    def _is_full(self) -> bool:
        """Or so nearly that the next samples may push the oldest out."""
        samples = self.samples
        return samples.start > 0 or (samples.end > 0 and samples.end * samples.timeline.at(0).sample_rate > 0.8 * KEPT)

    def note(self, result: Report) -> None:
        self._latest[result["signal_id"]] = result

    def _cut(self, signal: Report, until: float) -> Iterator[Piece]:
        samples, cutter = self.samples, self._cutters.get(signal["signal_id"])
        moment = max(signal["start"] + signal["duration"] / 2, samples.start)  # which picks the tuning that it was on
        start = max(cutter.next if cutter else signal["start"] - margin(signal), samples.timeline.at(moment).start)
        rate = samples.timeline.at(moment).sample_rate
        while stretch := samples.read(start, min(until, max(start, samples.start) + BLOCK / rate), moment):
            cutter = self._cutters.setdefault(signal["signal_id"], cutter or Cutter(signal, stretch, self._out_rate))
            cutter.signal, start = signal, stretch.end
            yield cutter.take(stretch, until)

    def pieces(self, has_ended: bool = False) -> Iterator[Piece]:
        """What is due, now that results and samples have come. At the stream's end, all that is left."""
        samples = self.samples
        at_risk = samples.start + SPARE * (samples.end - samples.start) if self._is_full() else -1.0
        for number, signal in list(self._latest.items()):
            end = signal["start"] + signal["duration"] + margin(signal)
            is_over = has_ended or (signal["final"] and end <= samples.end)
            is_due = is_over or signal["start"] - margin(signal) < at_risk
            if is_due and (number in self._cutters or self._is_wanted(signal)):
                yield from self._cut(signal, end if is_over else min(end, at_risk) if signal["final"] else at_risk)
            if is_over:
                del self._latest[number]
                if cutter := self._cutters.pop(number, None):
                    cutter.signal = signal
                    yield cutter.finish()
