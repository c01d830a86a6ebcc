"""Confirming a system by its timing: the lengths of its marks and spaces, its regular pulses, or its stop bits."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..demod.line_codes import PULSE_WIDTH, line_code
from ..demod.runs import Runs, smoothed, two_levels
from ..dsp.excerpt import Excerpt, interpolated
from .system import Evidence, System, needs, surprise
from .trial import Trial

KEYING_SECONDS, FADING_SECONDS = 25.0, 1.5  # that are examined, and over which a keyed carrier's level is taken
SLANT = 0.003  # the share by which a sound card may stretch a period
MOST_FOR_A_PAUSE = 1.0  # bits, since silence is no sign of any code


def _odds(units: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    """For each run, in bits: its chance by `shares` over its chance in random data, which halves with each unit."""
    if not shares:
        return np.zeros(len(units))
    whole = np.maximum(1, units.round()).astype(int)
    listed = np.append(shares, max(0.01, 1 - sum(shares)))[np.minimum(whole - 1, len(shares))]
    odds = np.where(
        whole > len(shares), np.minimum(np.log2(listed) + len(shares), MOST_FOR_A_PAUSE), np.log2(listed) + whole
    )
    return np.where(units < 0.4, -3, odds)  # a click


@dataclass(frozen=True)
class Keying:
    """Of OOK at any speed, or of the phase reversals of BPSK, which are its spaces."""

    spaces: tuple[float, ...]  # the shares of those that last 1, 2, 3 and so on units
    marks: tuple[float, ...] = ()
    units: tuple[float, ...] = ()  # seconds: the shortest and the longest, for OOK

    def check(self, system: System) -> None:
        needs(all(0 < share < 1 for share in self.marks + self.spaces) and self.spaces, "shares are between 0 and 1")
        is_keyed = system.modulation == "OOK" and len(self.units) == 2 and self.units[0] > 0 and self.marks
        needs(
            is_keyed or (system.modulation == "BPSK" and system.symbol_rate),
            "keying takes OOK with marks and units, or BPSK",
        )

    def seconds(self, system: System, symbol_rate: float) -> float:
        return KEYING_SECONDS

    def _reversals(self, trial: Trial) -> tuple[np.ndarray, np.ndarray]:
        excerpt = trial.band(2 * trial.symbol_rate, 8 * trial.symbol_rate)
        period = excerpt.rate / trial.symbol_rate
        symbols = excerpt.at((np.arange(int(len(excerpt.samples) / period)) + np.arange(6)[:, None] / 6) * period)
        steps = symbols[:, 1:] * symbols[:, :-1].conj()
        steps = steps[np.abs((steps**2).sum(axis=1)).argmax()]
        runs = Runs.of(np.sign((steps * np.exp(-0.5j * np.angle((steps**2).sum()))).real), 0)
        return runs.lengths, runs.is_on

    def _marks(self, excerpt: Excerpt, seconds: float) -> tuple[np.ndarray, np.ndarray]:
        """The runs of an envelope that is smoothed over so many `seconds`, in the unit that suits them."""
        envelope = np.abs(smoothed(excerpt.samples, seconds * excerpt.rate))
        high = two_levels(envelope)[1]
        level = np.maximum(maximum_filter1d(envelope, int(FADING_SECONDS * excerpt.rate) | 1), 0.6 * high) + 1e-30
        runs = Runs.of(envelope / level, 0.45, 0.1)
        if min(np.count_nonzero(runs.is_on), np.count_nonzero(~runs.is_on)) < 8:
            return np.zeros(0), np.zeros(0, bool)
        short, long, _ = np.exp(two_levels(np.log(runs.lengths[runs.is_on])))
        longest = 1 + int(np.argmax(self.marks[1:] or [0])) + (len(self.marks) > 1)
        gap = np.quantile(runs.lengths[~runs.is_on], 0.3)
        unit, marks = (short + gap) / 2, runs.lengths[runs.is_on]
        if not (self.units[0] < unit / excerpt.rate < self.units[1] and 0.7 < long / short / longest < 1.6):
            return np.zeros(0), np.zeros(0, bool)
        # A hand makes its long marks in its own proportion, and a filter lengthens or shortens all of them.
        units = (runs.lengths - gap) / unit + 1
        units[runs.is_on] = np.where(
            marks < 0.45 * short, 0, np.maximum(0.5, 1 + (longest - 1) * np.log(marks / short) / np.log(long / short))
        )
        return units, runs.is_on

    def _evidence(self, units: np.ndarray, is_on: np.ndarray) -> Evidence | None:
        if not len(units):
            return None
        totals = np.cumsum(np.append(0, np.where(is_on, _odds(units, self.marks), _odds(units, self.spaces))))
        end = int((totals - np.minimum.accumulate(totals)).argmax())
        first = int(totals[: end + 1].argmin())
        units, is_on = units[first:end], is_on[first:end]
        for shares, kind in ((self.marks, is_on), (self.spaces, ~is_on)):
            counts = np.bincount(units[kind].round().clip(0, 99).astype(int), minlength=101)[1:]
            if any(
                count < 0.3 * share * kind.sum() for count, share in zip(counts, shares, strict=False) if share > 0.3
            ):
                return None
        if self.marks and line_code(units, is_on) == PULSE_WIDTH:
            return None
        bits = totals[end] - totals[first] - np.log2(1 + first) - 2 * bool(self.marks)
        return Evidence(float(bits), f"the lengths of {end - first} marks and spaces")

    def confirm(self, trial: Trial) -> Evidence | None:
        if trial.system.modulation == "BPSK":
            return self._evidence(*self._reversals(trial))
        excerpt = trial.band(width := min(2 * trial.probe.bandwidth, 5 / self.units[0]), max(width, 10 / self.units[0]))
        found = (self._evidence(*self._marks(excerpt, share * self.units[0])) for share in (0.5, 1.6))
        return max(filter(None, found), key=lambda evidence: evidence.bits, default=None)


@dataclass(frozen=True)
class Pulses:
    """Drops of the carrier for AM and OOK, or of the frequency for FM."""

    pulses: tuple[tuple[float, ...], ...]  # seconds: for each mode, the period and then the lengths that all occur
    width: float  # Hz, of the filter
    drop: tuple[float, ...]  # the least and the most: of the amplitude that is left, or in Hz below the rest

    def check(self, system: System) -> None:
        is_sound = self.pulses and all(
            len(mode) > 1 and 0 < min(mode) <= max(mode[1:]) < mode[0] for mode in self.pulses
        )
        needs(is_sound and self.width and len(self.drop) == 2, "give pulses as [period, length, ...], width and drop")

    def seconds(self, system: System, symbol_rate: float) -> float:
        return (8 if system.modulation == "FM" else 20) * max(mode[0] for mode in self.pulses)

    def _train(self, runs: Runs, rate: float) -> tuple[Evidence, np.ndarray] | None:
        """Also, rows of the first sample and the end of each pulse in the best train."""
        spans, best = np.column_stack([runs.edges[:-1], runs.edges[1:]])[~runs.is_on], None
        starts, lengths = spans[:, 0] / rate, np.diff(spans)[:, 0] / rate
        for period, *wanted in self.pulses:
            slack = 0.3 * min(wanted)
            fits = np.abs(lengths[:, None] - wanted) < slack
            times, others = starts[fits.any(axis=1)], np.count_nonzero(lengths > 0.6 * min(wanted))
            if len(times) < 5 or not fits.any(axis=0).all():
                continue
            following = times.take(np.searchsorted(times, times + period - slack), mode="clip")
            errors = following - times - period
            is_due = np.abs(errors) < slack
            is_due &= abs(np.dot(errors, is_due)) < is_due.sum() * (SLANT * period + slack / 10)
            bits = is_due.sum() * min(4, np.log2(period / slack / 4))
            if is_due.sum() > 0.6 * others and (not best or bits > best[0].bits):
                text = f"{is_due.sum() + 1} pulses of the right length, {period:g} s apart"
                best = Evidence(bits, text, {"frame_period": period}), spans[fits.any(axis=1)]
        return best

    def confirm(self, trial: Trial) -> Evidence | None:
        # The detector may take pulses on a frequency of their own for a neighbour.
        is_apart = trial.system.modulation == "FM" and not trial.system.carried_on
        bands = (trial.band(self.width, 2.5 * self.width, each) for each in (False, True)[: 1 + is_apart])
        return next(filter(None, (self._confirm(trial, band) for band in bands)), None)

    def _confirm(self, trial: Trial, excerpt: Excerpt) -> Evidence | None:
        span = min(min(mode[1:]) for mode in self.pulses) * excerpt.rate
        if trial.system.modulation == "FM":
            frequency = smoothed(excerpt.frequency, span / 2)
            is_on, (least, most) = excerpt.power[1:] > 0.2 * excerpt.power.mean(), self.drop
            for trace in (frequency, -frequency) if is_on.any() else ():
                lowest, middle, highest = np.quantile(trace[is_on], [0.004, 0.5, 0.93])
                for share in (0.45, 0.8) if 0.8 * least < middle - lowest and highest - lowest < 1.25 * most else ():
                    if found := self._train(Runs.of(trace, lowest + share * least, least / 8), excerpt.rate):
                        return found[0]
            return None
        envelope = smoothed(np.abs(excerpt.samples), span / 4)
        level = np.median(envelope)
        if not (found := self._train(Runs.of(envelope, 0.6 * level, 0.1 * level), excerpt.rate)):
            return None
        # The noise in a pulse's two halves is unrelated, so their product measures only what is left of the carrier.
        places = found[1][:, :1, None] + span * (np.array([[0.2], [0.6]]) + np.linspace(0, 0.2, 5))
        early, late = excerpt.at(places).mean(axis=2).T
        left = abs(np.vdot(early, late) / len(early)) ** 0.5 / level
        return found[0] if self.drop[0] < left < self.drop[1] else None


@dataclass(frozen=True)
class StartStop:
    data_bits: int
    stop_bits: tuple[float, ...]

    def check(self, system: System) -> None:
        needs(
            system.modulation == "2FSK" and system.symbol_rate and self.stop_bits, "start_stop takes 2FSK and stop_bits"
        )

    def seconds(self, system: System, symbol_rate: float) -> float:
        return 60 * (self.data_bits + 2) / symbol_rate

    def _characters(self, trace: np.ndarray, period: float) -> Evidence | None:
        """As a teleprinter reads them, where marks are positive: each fall after a stop bit starts a character."""
        runs = Runs.of(trace, 0, 0.2)
        falls, stop = runs.edges[:-1][~runs.is_on], self.data_bits + 1.5
        following, starts = np.searchsorted(falls, falls + stop * period), [0]
        while starts[-1] < len(falls):
            starts.append(following[starts[-1]])
        times = falls[starts[:-2]]
        if len(times) < 8:
            return None
        values = interpolated(trace, times[:, None] + np.arange(0.5, stop + 0.1) * period)
        is_framed = (values[:, 0] < 0) & (values[:, -1] > 0) & (np.abs(values).mean(axis=1) > 0.6)
        kinds = len(np.unique(values[is_framed] > 0, axis=0))
        if is_framed.mean() < 0.88 or kinds < 2 or (values[:, 1:-1] > 0).mean() > 0.8:
            return None
        # In a machine's unbroken run of characters, each starts just as the last one's stop bits end.
        extra = np.diff(times)[:, None] / period - self.data_bits - 1 - self.stop_bits
        on_time = int((np.abs(extra) < 0.2).sum(axis=0).max())
        chance = max(0.5, float((values[:, 1:-1] > 0).mean()))
        bits = surprise(is_framed.sum(), len(times), chance) + surprise(on_time, len(extra), 0.5) - 4
        return Evidence(float(bits), f"{is_framed.sum()} of {len(times)} characters between start and stop bits")

    def confirm(self, trial: Trial) -> Evidence | None:
        excerpt = trial.band(trial.width, max(2 * trial.width, 12 * trial.symbol_rate))
        period = excerpt.rate / trial.symbol_rate
        trace = smoothed(excerpt.frequency, 0.6 * period)
        low, high, clarity = two_levels(trace)
        if clarity < 0.7:
            return None
        found = (self._characters(sign * (2 * trace - low - high) / (high - low), period) for sign in (1, -1))
        return max(filter(None, found), key=lambda evidence: evidence.bits, default=None)
