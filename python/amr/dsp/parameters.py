"""A signal's parameters, from the detector's frames and their tags."""

from statistics import median
from typing import Any, TypedDict, cast

import numpy as np

from ..detect.settings import FrameTag
from ..results import Parameters
from ..units import iso_time
from .spectrum import half_power_width

MEASURED_FRAMES = 12  # of one signal; more would not change its estimates
EARLY_CYCLES = 8  # by which the samples that were examined may begin before their signal is said to


class Findings(TypedDict):
    """What `signal_detector` has found out about a signal. It is in the tag's key `findings`."""

    symbol_rate: float | None
    details: dict[str, Any]
    measured_from: float  # seconds: the start of the samples that gave those
    system: str | None
    labels: str | None  # that are right for the system, joined by |
    confirmed_from: float


def findings_of(tag: FrameTag) -> Findings:
    """Without what was found before the tag's start, which is where another transmission has taken over."""
    given = cast(dict[str, Any], tag).get("findings") or {}
    start = tag["start"] - EARLY_CYCLES / tag["bandwidth"]
    measured, confirmed = (
        given if given.get(key, start) >= start else {} for key in ("measured_from", "confirmed_from")
    )
    return Findings(
        symbol_rate=measured.get("symbol_rate"),
        details=dict(measured.get("details") or {}),  # an empty dictionary comes back from a PMT as None
        measured_from=measured.get("measured_from", start),
        system=confirmed.get("system"),
        labels=confirmed.get("labels"),
        confirmed_from=confirmed.get("confirmed_from", start),
    )


class DetectedSignal:
    """Estimates that sharpen as the detector delivers one signal's frames."""

    def __init__(self) -> None:
        self._half_power_widths: list[float] = []

    def add(self, tag: FrameTag, frame: np.ndarray) -> None:
        if tag["length"] and len(self._half_power_widths) < MEASURED_FRAMES:
            self._half_power_widths.append(half_power_width(frame[: tag["length"]]) * tag["frame_rate"])

    def parameters(self, tag: FrameTag) -> Parameters:
        """As of the frame tagged `tag`."""
        findings = findings_of(tag)
        return Parameters(
            signal_id=tag["signal_id"],
            start=tag["start"],
            time=iso_time(tag["start"], tag.get("epoch")),
            duration=tag["duration"],
            frequency=tag["frequency"],
            bandwidth=tag["bandwidth"],
            bandwidth_3db=min(median(self._half_power_widths or [np.inf]), tag["bandwidth"]),
            power_db=tag["power_db"],
            snr_db=tag["snr_db"],
            symbol_rate=findings["symbol_rate"],
            details=findings["details"],
            final=tag["last"],
        )
