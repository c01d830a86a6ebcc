"""Samples by their time: any part of a recording, or the recent past of a stream. Any thread may read them."""

import math
import threading
import weakref
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import deque
from contextlib import ExitStack
from itertools import islice
from typing import Any

import numpy as np

from ..dsp.cutter import OVERSAMPLING, Cutter, Piece, Stretch, joined, margin
from ..units import iso_time, unix_time
from .real_signal import GUARD
from .recording import Recording
from .span import SpanReader
from .text import Report
from .timeline import Dwell, Timeline

BLOCK, BLOCKS_KEPT = 1 << 18, 32  # stored samples that are read at once
MOST_RECENT = 1 << 27  # samples, 1 GiB
LONGEST_CUT, MOST_CUT = 10.0, 1 << 23  # seconds and samples


class Samples(ABC):
    timeline: Timeline
    start: float  # the seconds of the stream that are held
    end: float
    is_growing = False

    @abstractmethod
    def _between(self, dwell: Dwell, first: int, end: int) -> np.ndarray:
        """Counted from the start of the dwell."""

    def read(self, start: float, end: float, moment: float) -> Stretch | None:
        """What there is between those times, of the unbroken samples that hold `moment`."""
        if not self.start <= moment < self.end or moment > (dwell := self.timeline.at(moment)).end:
            return None
        times = max(start, dwell.start, self.start), min(end, dwell.end, self.end)
        first, last = (round((time - dwell.start) * dwell.sample_rate) for time in times)
        if last <= first or len(samples := self._between(dwell, first, last)) < last - first:
            return None
        return Stretch(samples, dwell.start + first / dwell.sample_rate, dwell.sample_rate, dwell.center_freq)

    def cut(self, signal: Report, longest: float = LONGEST_CUT) -> Piece | None:
        """A signal with its margins. Of a long one, the beginning if that is still held, or else its latest part."""
        start, end = signal["start"], signal["start"] + signal["duration"]
        rate = self.timeline.at(start).sample_rate
        longest = min(longest, MOST_CUT / min(OVERSAMPLING * signal["bandwidth"], rate))
        if start < self.start:
            start = max(end - longest, (self.start + self.end) / 2 if self.is_growing else self.start)
        if start >= end:
            return None
        time = signal.get("time") and iso_time(start - signal["start"], unix_time(signal["time"]))
        signal = {**signal, "start": start, "time": time, "duration": min(end - start, longest)}
        moment = start + min(signal["duration"] / 2, BLOCK / rate)
        if not (stretch := self.read(start - margin(signal), moment + 1 / rate, moment)):
            return None
        cutter, pieces = Cutter(signal, stretch), []
        while stretch:
            pieces.append(cutter.take(stretch))
            stretch = self.read(stretch.end, min(stretch.end + BLOCK / rate, cutter.end), moment)
        return joined([*pieces, cutter.finish()])


class RecordingSamples(Samples):
    def __init__(self, recording: Recording) -> None:
        self.recording, self.timeline = recording, Timeline(recording.dwells())
        self.start, self.end = 0.0, recording.duration
        self._lock, self._stack = threading.Lock(), ExitStack()
        weakref.finalize(self, self._stack.close)  # an alert's thread may read long after the scan has moved on
        self._file: Any = None  # it stays open, since a compressed one is decoded from its start each time
        self._blocks: dict[int, np.ndarray] = {}  # the latest that were read

    def _block(self, index: int) -> np.ndarray:
        span = self.recording.span
        with self._lock:
            if index not in self._blocks:
                self._file = self._file or self._stack.enter_context(span.file.open())
                reader = SpanReader(span, self._file)
                reader.skip(index * BLOCK)
                block = np.concatenate(list(reader.chunks(min(BLOCK, span.samples - index * BLOCK))))
                self._blocks = dict([*self._blocks.items(), (index, block)][-BLOCKS_KEPT:])
            return self._blocks[index]

    def _between(self, dwell: Dwell, first: int, end: int) -> np.ndarray:
        rate, is_complex = self.recording.true_rate, self.recording.span.format.is_complex
        # A real signal needs samples for its filter to settle in, and must keep in step with its mixer.
        step, lead = (1, 0) if is_complex else (2, min(GUARD + first % 2, first))
        origin, last = round(dwell.start * rate), round(dwell.end * rate)
        begin, finish = origin + (first - lead) * step, min(origin + end * step + GUARD * (step - 1), last)
        blocks = range(begin // BLOCK, math.ceil(finish / BLOCK))
        stored = (self._block(each)[max(begin - each * BLOCK, 0) : finish - each * BLOCK] for each in blocks)
        samples = np.concatenate([np.zeros(0, np.complex64), *self.recording.converted(stored)])
        return np.pad(samples, (0, step - 1))[lead : lead + end - first]  # an odd count leaves half a sample


class RecentSamples(Samples):
    """It keeps `seconds` of them, or `least` samples if that is more."""

    def __init__(self, seconds: float, least: int = 0) -> None:
        self._seconds, self._least, self._lock = seconds, least, threading.Lock()
        self.timeline, self.start, self.end, self.is_growing = Timeline(), 0.0, 0.0, True
        self._chunks: deque[Stretch] = deque()
        self._held = 0

    def add(self, chunk: Stretch) -> None:
        """It keeps the array, so give one that nobody will change."""
        room = min(max(self._seconds * chunk.sample_rate, self._least), MOST_RECENT)
        with self._lock:
            if self._chunks and chunk.start <= self._chunks[-1].start:  # the flowgraph was started again
                self._chunks, self._held = deque(), 0
            self._chunks.append(chunk)
            self._held += len(chunk.samples)
            while self._held - len(self._chunks[0].samples) >= room:
                self._held -= len(self._chunks.popleft().samples)
            self.timeline.extend(Dwell(chunk.start, chunk.end, chunk.center_freq, chunk.sample_rate))
            self.start, self.end = self._chunks[0].start, chunk.end

    def frozen(self) -> "RecentSamples":
        """As they are now. It shares their memory, until these move on."""
        copy = RecentSamples(self._seconds)
        with self._lock:
            copy._chunks, copy.timeline, copy.is_growing = self._chunks.copy(), self.timeline, False
            copy.start, copy.end = self.start, self.end
        return copy

    def _between(self, dwell: Dwell, first: int, end: int) -> np.ndarray:
        def number(chunk: Stretch) -> int:
            return round((chunk.start - dwell.start) * dwell.sample_rate)

        with self._lock:
            begin, finish = (bisect_right(self._chunks, place, key=number) for place in (first, end - 1))
            chunks = list(islice(self._chunks, max(begin - 1, 0), finish))
        parts = [chunk.samples[max(first - number(chunk), 0) : end - number(chunk)] for chunk in chunks]
        return np.concatenate([np.zeros(0, np.complex64), *parts])
