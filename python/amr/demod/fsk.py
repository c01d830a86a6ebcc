"""Frequency-shift keying of any order: its clock, its tones and its symbols."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from ..dsp.excerpt import Excerpt, interpolated, power
from .levels import PLAIN_BLUR, Levels, fit_levels
from .line_codes import line_code
from .lines import Line, Lines, distinct, swells
from .runs import Runs, smoothed, timing_of, two_levels, typical_level

FASTEST, SLOWEST = 1.6, 0.004  # symbol rates, in bandwidths
SPANS = (2, 6, 18, 54)  # samples over which the frequency is averaged before its steps are taken
MOST_TRIED = 5  # clocks
EYE_CONTRAST = 1.25  # the blur between the symbols over that in their middle
ORTHOGONAL_INDEX = 0.85  # from which a filter for each tone tells the symbols apart
SEQUENCE = 5  # symbols that are weighed together where the tones are closer


class Tones(NamedTuple):
    """Times are samples of the excerpt, and the levels are in Hz."""

    symbol_rate: float
    instants: np.ndarray  # the middle of each symbol
    levels: Levels

    @property
    def deviation(self) -> float:
        return self.levels.spacing * (self.levels.order - 1) / 2

    @property
    def modulation_index(self) -> float:
        return self.levels.spacing / self.symbol_rate


def _steps(excerpt: Excerpt, span: int) -> np.ndarray:
    """How much the frequency changes at every half `span`, from the first whole one on."""
    stride = max(1, span // 2)
    turns, level, lag = excerpt.turns[::stride], excerpt.power[::stride], span // stride
    steps = np.abs(turns[2 * lag :] - 2 * turns[lag:-lag] + turns[: -2 * lag]).astype(np.float32)
    level = smoothed(level, 9)[lag:-lag]
    is_on = level > 0.1 * typical_level(level)
    typical = np.dot(steps, is_on) / (is_on.sum() + 1)
    return (np.minimum(steps, 8 * typical) - typical) * is_on


def symbol_instants(excerpt: Excerpt, period: float) -> np.ndarray:
    """The middle of each symbol, for a clock of about `period` samples."""
    span = max(1, round(period / 2)) if period < 8 else 2 * int(period / 5)
    stride = max(1, span // 2)
    if len(excerpt.samples) < 4 * period:
        return np.zeros(0)
    edges = swells(_steps(excerpt, span), period / stride) * stride + span
    return np.concatenate([edges[:1] - period / 2, edges + period / 2])


def mean_frequency(excerpt: Excerpt, instants: np.ndarray, span: float) -> np.ndarray:
    """Hz, over `span` samples round each instant."""
    early, late = (interpolated(excerpt.turns, instants + side * span / 2) for side in (-1, 1))
    return (late - early) * (excerpt.rate / span)


def code_of(levels: Levels) -> str | None:
    """The line code of two levels."""
    changes = np.flatnonzero(np.diff(levels.symbols))
    return line_code(np.diff(changes), levels.symbols[changes[1:]] > 0) if levels.order == 2 else None


def _shortest_run(levels: Levels) -> int:
    """In symbols, of those runs that are not rare."""
    runs = np.sort(levels.runs)
    if levels.order > 8:
        return int(np.median(runs)) if len(runs) else 0
    if len(runs) < 8 or runs[len(runs) // 25] == (longest := runs[-1 - max(1, len(runs) // 50)]):
        return 0  # nothing but reversals, which a tone makes too
    if longest == 2 and levels.order == 2 and len(runs) > 40 and not code_of(levels):
        return 0  # and so does a tone at another rate, with no code to its runs
    return int(runs[len(runs) // 8])


class FskReceiver:
    """For an excerpt at about three samples a cycle."""

    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt = excerpt

    @cached_property
    def _lines(self) -> dict[int, Lines]:
        excerpt = self._excerpt
        spans = [span for span in SPANS if len(excerpt.samples) > 30 * span]
        return {span: Lines(_steps(excerpt, span), excerpt.rate / max(1, span // 2)) for span in spans}

    def clock_height(self, symbol_rate: float, tolerance: float) -> float:
        return max((lines.height(symbol_rate, tolerance) for lines in self._lines.values()), default=0.0)

    def _clocks(self) -> Iterator[float]:
        excerpt, found = self._excerpt, list[tuple[Line, int]]()
        for span, lines in self._lines.items():
            fastest = min(FASTEST * excerpt.bandwidth, excerpt.rate / span)
            slowest = max(SLOWEST * excerpt.bandwidth, fastest / 16)
            found += [(line, span) for line in lines.strongest(slowest, fastest, 3, least=12)]
        found.sort(key=lambda pair: -pair[0].height)
        rates = [line.frequency for line, _ in found]
        if len(found) > 1:  # harmonics and the combs of repeated words stand out too, but the clock has the most power
            for span in dict.fromkeys([SPANS[0], found[0][1]]):
                fastest = min(FASTEST * excerpt.bandwidth, excerpt.rate / span)
                powerful = self._lines[span].most_powerful(fastest / (4 if span == SPANS[0] else 12), fastest)
                rates[int(span != found[0][1]) : 0] = powerful
        return islice(distinct(rates, 0.01), MOST_TRIED)

    def _levels(self, instants: np.ndarray, period: float, like: Levels | None = None) -> Levels | None:
        excerpt = self._excerpt
        # Slow symbols are read in their middle, clear of any jump in phase between them.
        span = period * (1 if period * 0.45 < excerpt.cycle else 0.6)
        level = smoothed(interpolated(excerpt.power, instants), 5)
        used = (
            (level > max(0.03, min(0.25, 4 / excerpt.snr)) * typical_level(level))
            & (instants > span)
            & (instants < len(excerpt.samples) - span)
        )
        return fit_levels(mean_frequency(excerpt, instants, span), used, like)

    def _is_keyed(self, tones: Tones) -> bool:
        """The power of PSK dips as its phase moves, and the frequency of analogue FM never holds still."""
        excerpt, instants = self._excerpt, tones.instants[tones.levels.used]
        period = excerpt.rate / tones.symbol_rate
        levels = tones.levels
        if period * 0.45 < excerpt.cycle:
            middle, edge = (interpolated(excerpt.power, instants + shift) for shift in (0, period / 2))
            is_even = middle.mean() > 0.88 * edge.mean() or middle.var() < 0.05 * middle.mean() ** 2 + 1.5 * edge.var()
            if levels.order > 2:
                return bool(is_even)
            # Audio tones on FM can pass for reversals, but blur more than the envelope's noise and echoes account for.
            explained = 0.5 * middle.std() / middle.mean() / tones.modulation_index
            return bool(levels.blur < (np.hypot(PLAIN_BLUR, explained) if is_even else PLAIN_BLUR / 2))
        places = instants[:200, None] + np.array([-0.17, 0, 0.17]) * period
        within = mean_frequency(excerpt, places, min(period / 4, excerpt.cycle))
        spread, hiss = np.abs(within - within.mean()).mean(), 0.3 * excerpt.bandwidth / excerpt.snr**0.5
        is_flat = np.abs(np.diff(within, axis=1)).mean() < 0.3 * spread + hiss * (1 + excerpt.cycle * 4 / period)
        noise = tones.symbol_rate / levels.spacing / excerpt.snr**0.5 + 3 / excerpt.snr  # and clicks
        return bool(is_flat and levels.blur < 0.17 + 0.02 * min(levels.order, 8) + 2 * noise)

    def _tones_at(self, symbol_rate: float, instants: np.ndarray) -> Tones | None:
        """The eye must be open at the instants and shut between them, or the other way round.

        A gentle pulse can put the clock half a symbol out, where the means of neighbours make an odd number of levels.
        """
        period = self._excerpt.rate / symbol_rate
        if len(instants) < 20:
            return None
        levels = self._levels(instants, period)
        if not levels or levels.order % 2:
            other = self._levels(instants + period / 2, period) if period * 0.45 < self._excerpt.cycle else None
            if other and (not levels or other.order < levels.order):
                levels, instants = other, instants + period / 2
        if not levels or levels.order == 3 or not self._is_keyed(tones := Tones(symbol_rate, instants, levels)):
            return None
        between = self._levels(instants + period / 2, period, like=levels)
        is_shut = not between or between.blur > EYE_CONTRAST * levels.blur or between.smear > levels.smear + 0.2
        return tones if is_shut else None

    def clocked(self, symbol_rate: float) -> Tones | None:
        """With a clock near `symbol_rate`, or at a fraction of it if the symbols turn out to be longer."""
        tones = self._tones_at(symbol_rate, symbol_instants(self._excerpt, self._excerpt.rate / symbol_rate))
        if not tones or not (shortest := _shortest_run(tones.levels)):
            return None
        if shortest == 1:
            # Characters with a stop bit and a half have lines a little off their true rate, where the eye is half open.
            is_slow = tones.levels.order == 2 and symbol_rate < self._excerpt.bandwidth / 2
            other = self.unclocked(1 / symbol_rate) if is_slow else None
            is_other = other and 0.01 < abs(other.symbol_rate / symbol_rate - 1) < 0.2
            return other if other and is_other and other.levels.blur < 1.05 * tones.levels.blur else tones
        is_on_grid = np.mean(tones.levels.runs % shortest == 0) > 0.85
        return self.clocked(symbol_rate / shortest) if is_on_grid else self.unclocked(shortest / symbol_rate)

    def unclocked(self, seconds: float) -> Tones | None:
        """Two tones whose symbols of about so many `seconds` keep to no grid, as start-stop characters do not."""
        excerpt = self._excerpt
        trace = smoothed(excerpt.frequency, seconds * excerpt.rate / 2)
        low, high, clarity = two_levels(trace)
        runs = Runs.of(trace, (low + high) / 2, (high - low) / 5)
        if clarity < 0.75 or not (timing := timing_of(runs, has_half_units=True)):
            return None
        # The half waves of two audio tones on FM are nearly, but not quite, one and two units long.
        units = timing.units(runs)
        errors = [np.median(units[np.abs(units - whole) < 0.35].tolist() or [whole]) - whole for whole in (1, 2)]
        is_exact = abs(errors[1] - errors[0]) < 0.09
        return self._tones_at(excerpt.rate / timing.unit, timing.symbols(runs)[0] + 0.5) if is_exact else None

    def search(self) -> Tones | None:
        found = []
        for tones in filter(None, map(self.clocked, self._clocks())):
            found.append(tones)
            is_fast = tones.symbol_rate > self._excerpt.bandwidth / 2  # and so no harmonic or alias of another
            if tones.levels.blur < PLAIN_BLUR * (1.5 if is_fast and tones.symbol_rate < self._excerpt.bandwidth else 1):
                break
        best = min(found, key=lambda tones: tones.levels.blur * tones.levels.order**0.5, default=None)
        return best or self.unclocked(2 / self._excerpt.bandwidth)


class Shape(NamedTuple):
    """What FSK looks like, as in `Levels`."""

    symbol_rate: float
    order: int
    spacing: float
    centre: float
    smear: float
    length: int  # symbols that are weighed together; more than one takes a continuous phase


def best_symbols(excerpt: Excerpt, tones: Tones) -> np.ndarray:
    """Decided by matched filters, which need several dB less than the discriminator that found the tones."""
    levels, are_apart = tones.levels, tones.modulation_index >= ORTHOGONAL_INDEX
    if levels.order > 2 and not are_apart:
        return levels.symbols
    is_smooth = levels.order == 2 and levels.smear > 0.03 and tones.modulation_index < 1.5
    length = 3 if are_apart and is_smooth else 1 if are_apart else SEQUENCE
    shape = Shape(tones.symbol_rate, levels.order, levels.spacing, levels.centre, levels.smear, length)
    return matched_symbols(excerpt, tones.instants, shape)


def matched_symbols(excerpt: Excerpt, instants: np.ndarray, shape: Shape) -> np.ndarray:
    """Each symbol from the waveform that matches best round it, at any carrier phase."""
    length, period = shape.length, excerpt.rate / shape.symbol_rate
    points = int(period) + 1  # in each symbol
    sequences = np.array(list(product(range(shape.order), repeat=length)))
    sent = sequences - (shape.order - 1) / 2
    if length > 1:
        padded = np.pad(sent, ((0, 0), (1, 1)))
        sent = sent + shape.smear * (padded[:, :-2] + padded[:, 2:] - 2 * sent)
    steps = np.repeat(shape.centre + shape.spacing * sent, points, axis=1) / shape.symbol_rate / points
    waveforms = np.exp(-2j * np.pi * (np.cumsum(steps, axis=1) - steps / 2)).astype(np.complex64)
    values = excerpt.at(instants[:, None] + ((np.arange(points) + 0.5) / points - 0.5) * period)
    values = np.pad(values, ((length // 2, length // 2), (0, 0)))
    windows = np.hstack([values[first : first + len(instants)] for first in range(length)])
    return sequences[power(windows @ waveforms.T).argmax(axis=1), length // 2]
