"""On-off and amplitude keying: its envelope, its timing and its chips."""

from typing import NamedTuple

import numpy as np

from ..dsp.excerpt import Excerpt, interpolated
from .lines import Lines, swells
from .runs import Runs, Timing, smoothed, timing_of, two_levels

LEAST_CLARITY = 0.76  # the share of the envelope's variance that two levels explain; for noise it is 0.66
CLEAR = 0.9
SHALLOWEST = 0.62  # the low level over the high one
LONGEST_CHIP = 70  # cycles; anything longer is a burst of another modulation


class Envelope(NamedTuple):
    """Smoothed as far as that makes its two levels clearer."""

    trace: np.ndarray
    low: float
    high: float
    clarity: float

    @classmethod
    def of(cls, excerpt: Excerpt) -> "Envelope":
        """Coherently first, which gains the most, and then after detection, which a wandering carrier allows too."""
        trace = np.sqrt(excerpt.power)
        best = cls(trace, *two_levels(trace))
        for is_coherent in (True, False):
            source = excerpt.samples if is_coherent else best.trace
            for cycles in (1, 2, 4, 8, 16):
                if best.clarity > CLEAR:
                    return best
                trace = np.abs(smoothed(source, cycles * excerpt.cycle))
                if (candidate := cls(trace, *two_levels(trace))).clarity < best.clarity + 0.003:
                    break
                best = candidate
        return best

    def runs(self) -> Runs:
        return Runs.of(self.trace, (self.low + self.high) / 2, (self.high - self.low) / 6)


class Keying(NamedTuple):
    symbol_rate: float
    envelope: Envelope
    runs: Runs
    timing: Timing


def _has_only_dips(excerpt: Excerpt, runs: Runs) -> bool:
    """Whether the gaps are only where PSK passes near zero."""
    gaps = np.flatnonzero(~runs.is_on)
    turns = excerpt.at(runs.edges[gaps + 1]) * excerpt.at(runs.edges[gaps]).conj()
    longer = np.quantile(runs.lengths[gaps], 0.8) / excerpt.cycle
    return bool(longer < 0.7 or (longer < 3 and np.mean(turns.real < 0) > 0.8))


def find_keying(excerpt: Excerpt) -> Keying | None:
    envelope = Envelope.of(excerpt)
    if envelope.clarity < LEAST_CLARITY or envelope.low > SHALLOWEST * envelope.high:
        return None
    timing = timing_of(runs := envelope.runs())
    if not timing or timing.unit > LONGEST_CHIP * excerpt.cycle or _has_only_dips(excerpt, runs):
        return None
    return Keying(excerpt.rate / timing.unit, envelope, runs, timing)


def chips(excerpt: Excerpt, keying: Keying) -> tuple[np.ndarray, np.ndarray]:
    """The time of each in samples, and whether it is on. A steady clock is followed; any other keying edge by edge."""
    period = keying.timing.unit
    matched = np.abs(smoothed(excerpt.samples, period))
    lag = max(1, round(period / 2))
    steps = np.pad(np.abs(matched[lag:] - matched[:-lag]), (lag // 2, lag - lag // 2))
    if keying.envelope.clarity < CLEAR and (
        found := Lines(steps**2, 1).strongest(0.98 / period, 1.02 / period, least=40)
    ):
        instants = swells(steps**2, period := 1 / found[0].frequency) + period / 2
        low, high, clarity = two_levels(values := interpolated(matched, instants))
        if clarity > keying.envelope.clarity:
            return instants, values > (low + high) / 2 - (high - low) * low / high / 6  # Rayleigh noise lifts `low`
    return keying.timing.symbols(keying.runs)
