"""Matching a signal to the catalogue: its measured parameters pick the candidates, and a confirmer must then agree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft

from ..demod.analogue import has_carrier
from ..demod.chirp import Sweep
from ..demod.fsk import Tones
from ..demod.levels import PLAIN_BLUR
from ..demod.linear import Clock
from ..demod.measure import (
    EVEN,
    FSK,
    GAUSSIAN,
    LINEAR,
    NOISE_LIKE,
    OFDM,
    OOK,
    RIPPLING,
    UNEVEN,
    VOICE,
    VSB,
    Measurement,
)
from ..demod.runs import smoothed
from ..dsp.excerpt import Excerpt, Probe, power
from .packets import Packet
from .sync import Sync
from .system import Evidence, System
from .trial import Shared, Trial, detected
from .waveforms import Pilot

CONFIRMING_BITS = 17.0  # at a signal's first try. Each further try needs more, so that all together err as seldom.
RATE_ERROR, SPACING_ERROR, SUBCARRIER_ERROR = 0.006, 0.015, 0.02  # of measurements
FAINT_CLOCK, SURE_SYMBOLS = 8.0, 700  # a clock's line stands this high at least, once there are so many symbols
MOST_KURTOSIS = 1.5  # of a subcarrier; noise has 2, and speech more
PULSED = 0.8  # the least ripple of on-off keying
MOST_RIPPLE = {"2FSK": UNEVEN, "4FSK": UNEVEN, "MSK": NOISE_LIKE, "OQPSK": NOISE_LIKE, "OOK": math.inf, "AM": math.inf}
LONGEST_PAUSE = 16  # looks between two tries of one system
# What a modulation may be measured as; all others, as FSK or PSK. The shades of a picture on FM can pass for tones.
KINDS = {
    "OOK": (OOK,),
    "AM": (OOK, LINEAR),
    "FM": (FSK,),
    "OFDM": (OFDM,),
    "PI2BPSK": (LINEAR,),
    "BPSK": (LINEAR,),
    "8VSB": (VSB,),
}


class Match(NamedTuple):
    system: System
    symbol_rate: float
    evidence: Evidence
    start: float  # seconds, of the samples that confirmed it


def measured_rate(system: System, measurement: Measurement) -> float | None:
    """The symbol rate to try, if the measured one fits the system.

    MSK and OQPSK may be taken for each other, and a system of two or four tones may send its data at twice the rate.
    """
    if not (rate := measurement.symbol_rate) or not system.symbol_rate:
        return rate
    factors = [1.0]
    if isinstance(measurement.found, Clock) and measurement.found.is_offset and system.modulation in ("MSK", "2FSK"):
        factors.append(0.5)
    if measurement.kind == FSK and (system.modulation == "OQPSK" or {"2FSK", "4FSK"} <= set(system.labels)):
        factors.append(2)
    for factor in factors:
        if abs(rate / factor / system.symbol_rate - 1) < system.tolerance + RATE_ERROR:
            return rate / factor if system.tolerance else system.symbol_rate
    return None


def _has_subcarrier(system: System, measurement: Measurement, audio: dict[str, Excerpt]) -> bool:
    """Whether the audio holds a steady carrier or a steady level there, as speech and noise do not."""
    found = measurement.found
    if measurement.kind not in (None, FSK, OOK) or (isinstance(found, Tones) and found.levels.blur < PLAIN_BLUR):
        return False
    if system.carried_on not in audio:
        audio[system.carried_on] = detected(measurement.excerpt, system.carried_on)
    width = system.width(system.symbol_rate) or system.subcarrier
    band = audio[system.carried_on].band(1.2 * width, 1.2 * width, system.subcarrier)
    if system.modulation == "AM":
        density, offsets = power(band.spectrum), fft.fftfreq(len(band.spectrum), 1 / band.rate)
        return bool(density[np.abs(offsets) < SUBCARRIER_ERROR * system.subcarrier].max() > 0.1 * density.sum())
    level = band.power[smoothed(band.power, 30) > 0.3 * band.power.mean()]
    return bool(len(level) and np.mean(level**2) < MOST_KURTOSIS * level.mean() ** 2)


def _shows_clock(system: System, measurement: Measurement) -> bool:
    """Whether a signal that no receiver locks to has a faint clock at the right rate, or is too short to."""
    rate, tolerance = system.symbol_rate, system.tolerance + 2e-4
    if not measurement.receivers or measurement.excerpt.duration * rate < SURE_SYMBOLS:
        return True
    fsk, linear = measurement.receivers
    heights = (
        lambda: linear.clock_height(rate, tolerance),
        lambda: fsk.clock_height(rate, tolerance) if "SK" in system.modulation and measurement.ripple < GAUSSIAN else 0,
        lambda: linear.pair_height(rate * (2 if system.modulation == "OQPSK" else 1)),
    )
    return any(height() > FAINT_CLOCK for height in heights)


def _is_gaussian(measurement: Measurement) -> bool:
    return abs(measurement.ripple - 1) < 0.2 and measurement.excerpt.cycles > SURE_SYMBOLS


def _may_be_unmeasured(system: System, measurement: Measurement) -> bool:
    modulation, ripple = system.modulation, measurement.ripple
    has_words = isinstance(system.confirmer, Sync | Packet)
    if modulation in ("OFDM", "8VSB"):
        return measurement.kind is None and ripple > NOISE_LIKE
    if has_words and (
        measurement.kind == VOICE or not system.symbol_rate or ripple > MOST_RIPPLE.get(modulation, GAUSSIAN)
    ):
        return False
    if modulation == "OOK":
        return ripple > (PULSED if has_words else RIPPLING) and not (has_words and _is_gaussian(measurement))
    if modulation == "AM":
        return (ripple > EVEN and has_carrier(measurement.excerpt)) or not has_words  # narrow FM has a carrier too
    if modulation == "FM":
        return ripple < GAUSSIAN and measurement.kind is None
    return (has_words or modulation != "BPSK") and _shows_clock(system, measurement)


def _rate_to_try(system: System, measurement: Measurement, audio: dict[str, Excerpt]) -> float | None:
    """None if what was measured rules the system out; 0 for one that has no symbol rate."""
    kind, found, rate = measurement.kind, measurement.found, system.symbol_rate
    if system.carried_on:
        return rate if _has_subcarrier(system, measurement, audio) else None
    if system.modulation == "chirp":
        return abs(found.slope) / measurement.excerpt.bandwidth if isinstance(found, Sweep) else None
    if kind in (None, VOICE):
        return rate if _may_be_unmeasured(system, measurement) else None
    if kind not in KINDS.get(system.modulation, (FSK, LINEAR)) or isinstance(system.confirmer, Pilot):
        return None
    if kind == OFDM:
        return (
            0
            if abs(measurement.details["subcarrier_spacing"] / system.subcarrier_spacing - 1) < SPACING_ERROR
            else None
        )
    return measured_rate(system, measurement) if rate or isinstance(system.confirmer, Sync) else 0


def candidates(systems: Sequence[System], probe: Probe, measurement: Measurement) -> list[tuple[System, float]]:
    """Those that are not ruled out, each with the symbol rate to try; first those that are usual at the frequency."""
    audio: dict[str, Excerpt] = {}
    fitting = [system for system in systems if system.fits_bandwidth(probe.bandwidth)]
    rated = [(system, _rate_to_try(system, measurement, audio)) for system in fitting]
    kept = [(system, rate) for system, rate in rated if rate is not None]
    return sorted(kept, key=lambda pair: not pair[0].is_usual_at(probe.frequency))


def is_indicated(system: System, measurement: Measurement) -> bool:
    """Whether a candidate's parameters were measured, and it is not merely that nothing ruled it out."""
    found, rate = measurement.found, measurement.symbol_rate or 0
    if isinstance(found, Tones) and "FSK" in system.modulation:
        is_alike = (found.levels.order if found.levels.order <= 4 else 0) == {"2FSK": 2, "4FSK": 4}.get(
            system.modulation, 0
        )
        if not is_alike or (system.deviation and not 0.7 < found.deviation / system.deviation < 1.4):
            return False
    if system.symbol_rate and not system.carried_on:
        is_keyed = "FSK" in system.modulation or system.modulation == "MSK"
        return abs(rate / system.symbol_rate - 1) < system.tolerance + RATE_ERROR and is_keyed == (
            measurement.kind == FSK
        )
    return bool(system.carried_on or (measurement.kind not in (None, VOICE) and system.modulation not in ("AM", "FM")))


class Matcher:
    """For one signal. A system that has failed on enough of it is tried again ever more seldom."""

    def __init__(self, systems: Sequence[System], start: float, is_thorough: bool = False) -> None:
        self._systems, self._start, self._is_thorough, self._looks = systems, start, is_thorough, 0
        self._tried: dict[System, tuple[int, int, float]] = {}  # whole tries, the look to wait for, and the time seen

    def _stretch(self, system: System, rate: float, probe: Probe) -> tuple[float, float] | None:
        """The start of a signal first, where preambles are, and later its latest samples."""
        failures, due, seen = self._tried.get(system, (0, 0, self._start))
        if self._looks < due and not self._is_thorough:
            return None
        seconds = system.confirmer.seconds(system, rate)
        start = probe.start if seen < self._start + seconds and not failures else max(probe.start, probe.end - seconds)
        end = min(probe.end, start + seconds)
        failures += end - start > 0.99 * seconds
        self._tried[system] = failures, self._looks + min(LONGEST_PAUSE, 2 ** max(0, failures - 2)), end
        return start, end

    def look(self, probe: Probe, measurement: Measurement, likeliest: System | None = None) -> Match | None:
        self._looks += 1
        shared: Shared = {}
        for system, rate in sorted(
            candidates(self._systems, probe, measurement), key=lambda pair: pair[0] is not likeliest
        ):
            if stretch := self._stretch(system, rate, probe):
                evidence = system.confirmer.confirm(Trial(system, rate, measurement, probe, *stretch, shared))
                if evidence and evidence.bits > CONFIRMING_BITS + 1.5 * math.log2(self._looks):
                    return Match(system, rate, evidence, stretch[0])
        return None
