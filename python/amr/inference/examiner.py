"""Looking at one signal again and again as it goes on, and keeping the best of what was found."""

import math
from typing import Any, TypedDict

from ..demod.measure import CYCLES, Measurement, measure
from ..dsp.excerpt import Probe

LONGEST_REST_S = 4.0  # between looks; until then, each waits for the signal to be GROWTH times as old
GROWTH = 2.5


class Findings(TypedDict):
    """What a frame's tag says of its signal, under the key `findings`."""

    symbol_rate: float | None
    details: dict[str, Any]
    system: str | None
    since: float  # seconds: the start of the samples that these are from


class Examiner:
    def __init__(self, start: float, identify: bool) -> None:
        self._start, self._seen, self._identify = start, start, identify
        self._best: Measurement | None = None
        self.findings = Findings(symbol_rate=None, details={}, system=None, since=-math.inf)

    def is_due(self, end: float, has_ended: bool) -> bool:
        age, unseen = self._seen - self._start, end - self._seen
        return unseen > (min(0.3 * age, 1.0) if has_ended else min((GROWTH - 1) * age, LONGEST_REST_S))

    def look(self, probe: Probe) -> None:
        """At a signal that has lasted until the end of `probe`."""
        is_early = (self._seen - self._start) * probe.bandwidth < CYCLES / 2
        self._keep(measure(probe, from_start=is_early and probe.start <= self._start))
        self._seen = probe.end

    def _keep(self, new: Measurement) -> None:
        best = self._best
        if best and best.kind and (not new.kind or new.excerpt.cycles < 0.5 * best.excerpt.cycles):
            return
        details = new.details
        if best and best.kind == new.kind and math.isclose(best.symbol_rate or 0, new.symbol_rate or 0, rel_tol=0.01):
            details = self.findings["details"] | details
            if not new.kind and "deviation" in new.details:  # the peak of speech
                details["deviation"] = max(new.details["deviation"], self.findings["details"].get("deviation", 0))
        self._best = new
        self.findings = Findings(symbol_rate=new.symbol_rate, details=details, system=None, since=new.excerpt.start)
