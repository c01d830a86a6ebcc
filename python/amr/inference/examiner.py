"""Looking at one signal again and again as it goes on, and keeping the best of what was found."""

import math
from collections.abc import Sequence
from typing import Any

from ..demod.measure import CYCLES, FSK, LINEAR, OFDM, OOK, Measurement, is_long, measure
from ..dsp.excerpt import Probe
from ..dsp.parameters import Findings
from ..systems.matcher import Match, Matcher, measured_rate
from ..systems.system import System

GROWTH, LONGEST_REST_S = 2.5, 4.0  # each look waits until the signal is so many times as old, or this much older
FREE_SECOND_TRIES = 2  # measurements of a longer stretch, after which only every fourth look may make one
OUTWEIGHING = 2.5  # times as much of a signal as once showed keying


def confirmed_values(
    match: Match, measurement: Measurement, details: dict[str, Any]
) -> tuple[float | None, dict[str, Any]]:
    """The symbol rate and the details of a signal whose system is known. What contradicts the system is dropped."""
    system, rate = match.system, measurement.symbol_rate
    has_symbols = system.modulation not in ("AM", "FM", "OFDM", "chirp")
    own = match.symbol_rate if has_symbols and match.symbol_rate else None
    if rate and own and measured_rate(system, measurement):
        # Some systems send their sync words at half the rate of their data.
        is_right = math.isclose(rate, own, rel_tol=0.02) or (rate > own and system.modulation == "2FSK")
    else:
        is_right = measurement.kind in (None, *(OOK,) * (system.modulation == "OOK")) or not (rate or own)
    is_right &= not (system.carried_on and measurement.kind in (FSK, LINEAR))
    is_right &= system.modulation != "OFDM" or measurement.kind == OFDM
    kept = {key: value for key, value in details.items() if is_right and key != "sideband"}
    return (rate if is_right and rate else own), match.evidence.details | kept


class Examiner:
    def __init__(self, start: float, systems: Sequence[System]) -> None:
        self._start, self._seen, self._long_looks = start, start, 0
        self._matcher = Matcher(systems, start)
        self._best: Measurement | None = None
        self._details: dict[str, Any] = {}
        self._trust = math.inf  # cycles without a clock that it takes to give up the best measurement
        self._match: Match | None = None

    def is_due(self, end: float, has_ended: bool) -> bool:
        age, unseen = self._seen - self._start, end - self._seen
        if has_ended:
            return unseen > (age if self._match else min(0.1 * age, 1.0))
        return unseen > min((GROWTH - 1) * age, LONGEST_REST_S)

    def look(self, probe: Probe) -> None:
        """At a signal that has lasted until the end of `probe`."""
        self._long_looks += is_long(probe)
        is_early = (self._seen - self._start) * probe.bandwidth < CYCLES / 2 and probe.start <= self._start
        is_patient = self._long_looks <= FREE_SECOND_TRIES or not self._long_looks % 4
        measurement = measure(probe, is_early, is_patient=is_patient)
        self._keep(measurement)
        assert self._best
        basis = measurement if measurement.kind or not self._best.kind else self._best
        self._match = self._matcher.look(probe, basis, self._match.system if self._match else None) or self._match
        self._seen = probe.end
        self._best.receivers = None  # an open signal need not hold their spectra

    def _keep(self, new: Measurement) -> None:
        best, details = self._best, new.details
        is_alike = (
            best and best.kind == new.kind and math.isclose(best.symbol_rate or 0, new.symbol_rate or 0, rel_tol=0.01)
        )
        if best and best.kind and not new.kind:
            # Speech and music pass for keying now and then. Keying that was seen only once can be outweighed.
            self._trust -= new.excerpt.cycles
            if self._trust > 0:
                return
        elif best and best.kind and new.excerpt.cycles < 0.5 * best.excerpt.cycles:
            self._trust = math.inf if is_alike else self._trust
            return
        if is_alike:  # but FM's peak may have been passed since
            details = {key: value for key, value in self._details.items() if new.kind or key != "deviation"} | details
        is_unproven = new.kind in (FSK, OOK) and not (is_alike or self._match)
        self._best, self._details = new, details
        self._trust = OUTWEIGHING * new.excerpt.cycles if is_unproven else math.inf

    def findings(self) -> Findings | None:
        if not (best := self._best):
            return None
        match = self._match
        symbol_rate, details = (
            confirmed_values(match, best, self._details) if match else (best.symbol_rate, self._details)
        )
        return Findings(
            symbol_rate=symbol_rate,
            details=details,
            measured_from=best.excerpt.start,
            system=match.system.name if match else None,
            labels="|".join(match.system.right_labels) if match else None,
            confirmed_from=match.start if match else best.excerpt.start,
        )
