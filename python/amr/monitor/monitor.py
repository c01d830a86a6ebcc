"""Giving results their time and their emitter, and putting them in the log."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace
from itertools import count
from typing import Any, TypeVar

from ..errors import AmrError
from ..io.text import Report
from ..io.timeline import Dwell, Timeline
from ..units import iso_time
from .emitters import Emitters
from .log import Log, Origin, Watch
from .signal import Signal, is_settled

JOIN_SECONDS = 0.1  # of a gap that does not break a watch, such as a correction of the clock
EDGE_SECONDS = 0.02  # from the first or last sample, within which a signal counts as cut
LATE_SECONDS = 30.0  # after its end, an hour gets no more signals and is worth a summary
WATCHES_KEPT = 10_000  # results trail the samples by far fewer
FOR_RULES = ("new", "emitter_label")  # keys that alerts go by, and that are not a result's own

Outcome = TypeVar("Outcome")


class Monitor:
    """For each source: `begin`, and `take` until that is told it is the last. Then `finish`.

    A log that fails is given up, with the reason in `error`. Results then still get their time, but no emitter.
    """

    def __init__(self, log: Log | None = None) -> None:
        self._log, self.emitters, self._numbers = log, log.emitters if log else Emitters(), count()
        self.error: AmrError | None = None
        self._watch: Watch | None = None  # the latest

    def _attempt(self, step: Callable[..., Outcome], *arguments: Any) -> Outcome | None:
        """In one transaction."""
        try:
            with self._log.writing() if self._log else nullcontext():
                return None if self.error else step(*arguments)
        except AmrError as error:
            self.error, self._log = error, None
            return None

    def begin(self, origin: Origin, timeline: Timeline, guessed_start: float, reach: float = math.inf) -> None:
        """`guessed_start` stands in for a missing clock. Only `reach` Hz round the centre count as watched."""
        self._timeline, self._reach, self._watched_to = timeline, reach, 0.0
        self._open: dict[int, tuple[Signal, bool]] = {}  # each with whether it has been grouped
        self._new: set[int] = set()  # the open signals that are the first of their emitters
        self._watch_starts = deque[tuple[float, float]](maxlen=WATCHES_KEPT)  # in the stream and in UTC
        start = self._attempt(self._log.begin, origin, guessed_start) if self._log else None
        self._guessed_epoch = start or guessed_start

    def take(self, results: Iterable[Report], until: float = math.inf, is_last: bool = False) -> list[Report]:
        """Each with its `time`, `emitter_id` and FOR_RULES. The source was watched `until` so many seconds in."""
        timed: list[Report] = [
            {**each, "time": iso_time(each["start"], self._timeline.at(each["start"]).epoch)} for each in results
        ]
        return self._attempt(self._take, timed, until, is_last) or timed

    def _take(self, results: list[Report], until: float, is_last: bool) -> list[Report]:
        for dwell in self._timeline.between(self._watched_to, until):
            self._watched(dwell)
        signals = [self._group(result) for result in results]
        if is_last:
            self.emitters.review_all()
        named = [self._named(result, signal) for result, signal in zip(results, signals, strict=True)]
        if not self._log:
            self.emitters.take_changes()
            return named
        if is_last:
            self._log.end()
        if self._watch:
            self._log.summarise_an_hour(self._watch.end - LATE_SECONDS)
        return named

    def finish(self) -> None:
        """Leaves no hour for a report to summarise."""
        while self._log and self._attempt(self._log.summarise_an_hour):
            pass

    def _epoch(self, dwell: Dwell) -> float:
        return self._guessed_epoch if dwell.epoch is None else dwell.epoch

    def _watched(self, dwell: Dwell) -> None:
        epoch, reach, last = self._epoch(dwell), min(self._reach, dwell.sample_rate / 2), self._watch
        start, low, high = epoch + dwell.start, dwell.center_freq - reach, dwell.center_freq + reach
        watch = Watch(start, epoch + dwell.end, low, high, start)
        if last and (last.low, last.high) == (low, high) and abs(start - last.end) < JOIN_SECONDS:
            watch = watch._replace(unbroken_since=last.unbroken_since)
        elif self._log and not self._watch_starts:
            watch = watch._replace(unbroken_since=self._log.unbroken_since(watch))
        if not self._watch_starts or watch.unbroken_since != self._watch_starts[-1][1]:
            self._watch_starts.append((dwell.start, watch.unbroken_since))
        self._watch, self._watched_to = watch, dwell.end
        if self._log:
            self._log.watched(watch)

    def _signal(self, result: Report, dwell: Dwell) -> Signal:
        start, end = result["start"], result["start"] + result["duration"]
        time = self._epoch(dwell) + start
        _, since = self._watch_starts[max(bisect_right(self._watch_starts, (start + 1e-6, math.inf)) - 1, 0)]
        is_cut = start - dwell.start < EDGE_SECONDS or (result["final"] and abs(dwell.end - end) < EDGE_SECONDS)
        return Signal.of(result, next(self._numbers), time, time - since, is_cut)

    def _group(self, result: Report) -> Signal:
        dwell = self._timeline.at(result["start"])
        signal = self._signal(result, dwell)
        earlier, is_grouped = self._open.pop(result["signal_id"], (None, False))
        if earlier:
            signal = replace(signal, id=earlier.id, twin_of=earlier.twin_of, watched_for=earlier.watched_for)
        elif abs(signal.frequency - dwell.center_freq) > self._reach:  # the sweep's next step hears it too
            signal.emitter_id = getattr(self.emitters.match(signal), "id", None)
            return signal
        if self._log:
            self._log.put(signal, result, is_first=earlier is None)
        if earlier and is_grouped:
            signal.emitter_id = earlier.emitter_id
            self.emitters.update(signal)
        else:
            if is_settled(result):
                signal.twin_of, signal.emitter_id = self._log.twin(signal) if self._log else (None, None)
                self.emitters.add(signal)
            else:
                signal.emitter_id = getattr(self.emitters.match(signal), "id", None)
            if self._log:
                self._log.assign(signal)
        if not result["final"]:
            self._open[result["signal_id"]] = signal, is_grouped or is_settled(result)
        return signal

    def _named(self, result: Report, signal: Signal) -> Report:
        emitter = self.emitters.get(signal.emitter_id)
        if emitter and emitter.is_new and is_settled(result):
            emitter.is_new = False
            self._new.add(result["signal_id"])
        is_new = result["signal_id"] in self._new
        if result["final"]:
            self._new.discard(result["signal_id"])
        number, label = (emitter.id, emitter.label) if emitter else (None, None)
        return {**result, "emitter_id": number, "new": is_new, "emitter_label": label}
