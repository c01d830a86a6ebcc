"""Cutting whole signals out of a stream, each as centred and decimated IQ."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .detector import Chunk, Retune
from .excerpt import Excerpt, Probe
from .resampler import Resampler

PASSED = 2.0  # bandwidths that a cut keeps: the signal, its skirts and the filter's slopes
PASSED_KEYED = 12.0  # where the rate that is asked for allows: a decoder times pulses by edges that must stay steep
OVERSAMPLING = 4  # the least rate of a cut, in bandwidths, unless one is asked for
# A decoder needs some noise before a signal, and silence after it. The margin is this long, or as long as the signal if
# that is shorter, but never fewer than MARGIN_CYCLES ÷ bandwidth.
MARGIN_S, MARGIN_CYCLES, LONGEST_MARGIN_S = 0.02, 32, 1.0
BLOCK = 1 << 17  # samples

Signal = Mapping[str, Any]  # a result


def margin(signal: Signal) -> float:
    """Seconds that are cut before a signal and after it."""
    return min(max(min(MARGIN_S, signal["duration"]), MARGIN_CYCLES / signal["bandwidth"]), LONGEST_MARGIN_S)


class Piece(NamedTuple):
    """The next samples of one signal's cut."""

    signal: Signal
    samples: Any  # an array, or what can be measured and sliced like one
    sample_rate: float
    center_freq: float  # Hz, which is at zero
    start: float  # seconds, of the cut's very first sample
    is_last: bool

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / self.sample_rate

    def excerpt(self, start: float, end: float) -> Excerpt:
        """From a piece that is a whole cut."""
        signal, rate = self.signal, self.sample_rate
        first, last = (min(max(0, round((time - self.start) * rate)), len(self.samples)) for time in (start, end))
        samples = self.samples[first:last] * np.float32(10 ** (-signal["power_db"] / 20))
        snr, centre = 10 ** (signal["snr_db"] / 10), self.center_freq - signal["frequency"]
        return Excerpt(samples, rate, signal["bandwidth"], snr, centre, self.start + first / rate)

    def probe(self) -> Probe:
        """Likewise, without its margins."""
        signal = self.signal
        start, end = max(self.start, signal["start"]), min(self.end, signal["start"] + signal["duration"])
        return Probe(
            lambda start, end, _: self.excerpt(start, end), start, end, signal["bandwidth"], signal["frequency"]
        )

    def blocks(self) -> Iterator[np.ndarray]:
        """Likewise, since its samples may be on a disk."""
        return (self.samples[first : first + BLOCK] for first in range(0, len(self.samples), BLOCK))


class Stretch(NamedTuple):
    """Unbroken samples of a stream."""

    samples: np.ndarray
    start: float  # seconds
    sample_rate: float
    center_freq: float

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / self.sample_rate


class Cutter:
    """Of one signal. Give it stretches that follow each other; it takes the signal and its margins from them."""

    def __init__(self, signal: Signal, first: Stretch, out_rate: float | None = None) -> None:
        rate, bandwidth = first.sample_rate, signal["bandwidth"]
        passed = PASSED_KEYED if out_rate and signal.get("label") in ("OOK", "pulse") else PASSED
        out_rate = out_rate or rate / max(1, rate // (OVERSAMPLING * bandwidth))
        self._resampler = Resampler(rate, out_rate, signal["frequency"] - first.center_freq, passed * bandwidth)
        skipped = max(0, math.floor((signal["start"] - margin(signal) - first.start) * rate))
        self._start = self.next = first.start + skipped / rate  # seconds
        self._center_freq, self.signal = signal["frequency"], signal  # a later result may take its place

    @property
    def end(self) -> float:
        return self.signal["start"] + self.signal["duration"] + margin(self.signal)

    def take(self, stretch: Stretch, until: float | None = None) -> Piece:
        """What is new in `stretch`, `until` a time or else as far as the signal is known to last."""
        times = self.next, self.end if until is None else until
        first, end = (max(0, round((time - stretch.start) * stretch.sample_rate)) for time in times)
        samples = stretch.samples[first:end]
        self.next = stretch.start + (first + len(samples)) / stretch.sample_rate if len(samples) else self.next
        return self._piece(np.nan_to_num(samples, posinf=0, neginf=0), is_last=False)

    def finish(self) -> Piece:
        return self._piece(np.zeros(0, np.complex64), is_last=True)

    def _piece(self, samples: np.ndarray, is_last: bool) -> Piece:
        samples = self._resampler.push(samples.astype(np.complex64, copy=False), is_last)
        return Piece(self.signal, samples, self._resampler.rate, self._center_freq, self._start, is_last)


def joined(pieces: Sequence[Piece]) -> Piece:
    return pieces[-1]._replace(samples=np.concatenate([piece.samples for piece in pieces]))


def cut(signal: Signal, stretch: Stretch, out_rate: float | None = None) -> Piece:
    """As much of a signal as `stretch` holds, in one piece."""
    cutter = Cutter(signal, stretch, out_rate)
    return joined([cutter.take(stretch), cutter.finish()])


def _stretches(chunks: Iterable[Chunk], sample_rate: float, center_freq: float) -> Iterator[Stretch | None]:
    """With None where the stream is broken, and at its end."""
    origin, count = 0.0, 0
    for chunk in chunks:
        if isinstance(chunk, Retune):
            origin, count = origin + count / sample_rate + chunk.gap, 0
            sample_rate = chunk.sample_rate or sample_rate
            center_freq = center_freq if chunk.center_freq is None else chunk.center_freq
            yield None
        else:
            yield Stretch(chunk, origin + count / sample_rate, sample_rate, center_freq)
            count += len(chunk)
    yield None


def cut_signals(
    signals: Iterable[Signal],
    chunks: Iterable[Chunk],
    sample_rate: float,
    center_freq: float,
    out_rate: float | None = None,
) -> Iterator[Piece]:
    """The pieces of signals that a scan of the same stream has found, in one pass. No cut reaches across a retune."""
    waiting = sorted(signals, key=lambda signal: margin(signal) - signal["start"])
    cutters: list[Cutter] = []
    time = 0.0
    for stretch in _stretches(chunks, sample_rate, center_freq):
        if stretch is None:
            # Where only the margin has been cut, the signal itself is in the next capture.
            early = [cutter for cutter in cutters if cutter.signal["start"] + cutter.signal["duration"] / 2 > time]
            yield from (cutter.finish() for cutter in cutters if cutter not in early)
            waiting, cutters = waiting + [cutter.signal for cutter in early], []
            continue
        time = stretch.end
        while waiting and waiting[-1]["start"] - margin(waiting[-1]) < time:
            cutters.append(Cutter(waiting.pop(), stretch, out_rate))
        for cutter in cutters:
            yield cutter.take(stretch)
            if cutter.end <= time:
                yield cutter.finish()
        if not (cutters := [cutter for cutter in cutters if cutter.end > time]) and not waiting:
            return
