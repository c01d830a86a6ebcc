"""The decided symbols of a signal that has been measured, burst by burst, in bounded memory."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..dsp.excerpt import Excerpt, Probe
from . import constellation, fsk, linear, ook
from .constellation import Lock
from .measure import Measurement, tuned
from .runs import BURST_CYCLES, bursts, smoothed, typical_level

BLOCK_SYMBOLS, OVERLAP_SYMBOLS = 4096, 256  # that are demodulated together, and shared with the block before
LONGEST_BLOCK = 100_000  # cycles
FEWEST_SYMBOLS = 16  # in a burst
PAUSE_CHIPS = 24  # of silence, that end a burst of OOK


class Symbols(NamedTuple):
    times: np.ndarray  # seconds
    numbers: np.ndarray  # what each symbol stands for, in `width` bits
    width: int
    lock: Lock | None = None  # of PSK and QAM, with as many values

    def after(self, start: float, end: float = np.inf) -> "Symbols":
        kept = (self.times > start) & (self.times <= end)
        return self._replace(times=self.times[kept], numbers=self.numbers[kept])

    def bits(self) -> np.ndarray:
        """The most significant of each symbol first."""
        return (self.numbers[:, None] >> np.arange(self.width)[::-1] & 1).astype(np.uint8).ravel()


def has_symbols(measurement: Measurement) -> bool:
    return isinstance(measurement.found, ook.Keying | fsk.Tones | linear.Clock)


def _times(excerpt: Excerpt, instants: np.ndarray) -> np.ndarray:
    return excerpt.start + instants / excerpt.rate


def _of_keying(block: Excerpt, like: ook.Keying, rate: float) -> Iterator[Symbols]:
    """`like` was measured on samples at `rate`."""
    envelope = ook.Envelope.of(block)
    if not like.envelope.high / 3 < envelope.high or envelope.clarity < ook.LEAST_CLARITY - 0.05:
        envelope = envelope._replace(low=like.envelope.low, high=like.envelope.high)
    timing = ook.Timing(*(value * block.rate / rate for value in like.timing))
    # Silence at both ends, so that the first pulse and the last are whole runs.
    envelope = envelope._replace(trace=np.concatenate([[0], envelope.trace[1:-1], [0]]))
    instants, is_on = ook.chips(block, like._replace(envelope=envelope, runs=envelope.runs(), timing=timing))
    marks = np.flatnonzero(is_on)
    for burst in np.split(marks, np.flatnonzero(np.diff(marks) > PAUSE_CHIPS) + 1) if len(marks) else ():
        chips = slice(burst[0], burst[-1] + 1)
        yield Symbols(_times(block, instants[chips]), is_on[chips].astype(int), 1)


def _of_tones(burst: Excerpt, like: fsk.Tones) -> Symbols:
    receiver, order = fsk.FskReceiver(burst), like.levels.order
    tones = receiver.clocked(like.symbol_rate) or receiver.unclocked(1 / like.symbol_rate)
    if not tones or tones.levels.order != order or abs(tones.symbol_rate / like.symbol_rate - 1) > 0.03:
        # A preamble, an idle tone or a deep fade says little of itself.
        instants = fsk.symbol_instants(burst, burst.rate / like.symbol_rate)
        values = fsk.mean_frequency(burst, instants, burst.rate / like.symbol_rate) - like.levels.centre
        symbols = (values / like.levels.spacing + (order - 1) / 2).round().clip(0, order - 1).astype(int)
        tones = like._replace(instants=instants, levels=like.levels._replace(symbols=symbols))
    numbers = constellation.gray(fsk.best_symbols(burst, tones))
    return Symbols(_times(burst, tones.instants), numbers, (order - 1).bit_length())


def _of_points(burst: Excerpt, clock: linear.Clock, before: Symbols | None) -> Symbols:
    instants, values = linear.sampled(burst, clock)
    times, turn = _times(burst, instants), 1 + 0j
    known = before and before.lock and before.lock.is_locked and before.lock.name
    names = ("QPSK",) if clock.is_offset or known == "PI4DQPSK" else (known,) if known else None
    lock = constellation.lock(values, names)
    if before and before.lock and len(shared := np.flatnonzero(times < before.times[-1])) > FEWEST_SYMBOLS:
        # Blocks lock on their own, so this one is turned to agree with the last where they overlap.
        places = np.interp(times[shared], before.times, np.arange(len(before.times))).round().astype(int)
        turn = constellation.nearest_symmetry(lock, np.vdot(lock.values[shared], before.lock.values[places]))
    lock = constellation.turned(lock, turn)
    return Symbols(times, constellation.point_numbers(lock), (len(lock.points) - 1).bit_length(), lock)


def symbols_of(block: Excerpt, measurement: Measurement, before: Symbols | None = None) -> Iterator[Symbols]:
    """For each burst in a `tuned` block. `before` is the last of the block before."""
    found, sample = measurement.found, measurement.excerpt
    if isinstance(found, ook.Keying):
        yield from _of_keying(block, found, sample.rate)
        return
    assert measurement.symbol_rate
    period = block.rate / measurement.symbol_rate
    for first, end in bursts(block, typical_level(smoothed(sample.power, BURST_CYCLES * sample.cycle))):
        if end - first > (FEWEST_SYMBOLS + 4) * period:
            burst = block.part(first, end)
            if isinstance(found, fsk.Tones):
                yield _of_tones(burst, found)
            elif isinstance(found, linear.Clock):
                yield (before := _of_points(burst, found, before))


def all_symbols(probe: Probe, measurement: Measurement) -> Iterator[tuple[bool, Symbols]]:
    """In pieces, each with whether it begins a burst. For a measurement that `has_symbols`."""
    assert measurement.symbol_rate
    period = 1 / measurement.symbol_rate
    length = min(BLOCK_SYMBOLS * period, max(LONGEST_BLOCK / probe.bandwidth, 4 * OVERLAP_SYMBOLS * period))
    gap = period * (PAUSE_CHIPS if isinstance(measurement.found, ook.Keying) else 1.75)
    start, latest, before = probe.start - period, -np.inf, None
    while True:
        is_last = start + 1.3 * length > probe.end
        end = probe.end + period if is_last else start + length
        trusted = np.inf if is_last else end - OVERLAP_SYMBOLS * period / 2
        for symbols in symbols_of(tuned(probe.read(start, end, 2 * probe.bandwidth)), measurement, before):
            before, new = symbols, symbols.after(latest + period / 2, trusted)
            if len(new.times):
                is_new_burst, missing = new.times[0] - latest > gap, (new.times[0] - latest) / period - 1
                if not is_new_burst and missing > 0.75:  # the silence of OOK between two blocks
                    new = new._replace(numbers=np.pad(new.numbers, (round(missing), 0)))
                yield is_new_burst, new
                latest = new.times[-1]
        if is_last:
            return
        start = end - OVERLAP_SYMBOLS * period
