"""A signal's parameters, from the detector's frames."""

from statistics import median

import numpy as np

from ..detect.settings import FrameTag
from ..results import Parameters
from .spectrum import half_power_width
from .symbol_rate import Clock, SymbolClock, clock_for

MEASURED_FRAMES = 12  # of one signal; more would not change its estimates
KEPT_FRAMES, FEWEST_FRAMES = 1024, 2  # shared by the open signals of a crowded band, and the least that each gets


class DetectedSignal:
    """Estimates that sharpen as the detector delivers one signal's frames."""

    def __init__(self) -> None:
        self._frames: list[tuple[np.ndarray, float]] = []  # samples and their rate
        self._half_power_widths: list[float] = []
        self._clock: Clock | None = None
        self._lines, self._clocked = SymbolClock(), 0

    def add(self, tag: FrameTag, frame: np.ndarray, open_signals: int = 1) -> None:
        room = min(MEASURED_FRAMES, max(FEWEST_FRAMES, KEPT_FRAMES // open_signals))
        if tag["length"] and len(self._frames) < room:
            samples = frame[: tag["length"]].copy()
            self._frames.append((samples, tag["frame_rate"]))
            self._half_power_widths.append(half_power_width(samples) * tag["frame_rate"])

    def parameters(self, tag: FrameTag, label: str | None = None) -> Parameters:
        """As of the frame tagged `tag`. A label says what kind of symbol clock to look for."""
        clock = clock_for(label)
        if clock != self._clock:
            self._clock, self._lines, self._clocked = clock, SymbolClock(), 0
        if clock:
            for samples, rate in self._frames[self._clocked :]:
                self._lines.add(samples, rate, clock)
            self._clocked = len(self._frames)
        return Parameters(
            signal_id=tag["signal_id"],
            start=tag["start"],
            time=None,
            duration=tag["duration"],
            frequency=tag["frequency"],
            bandwidth=tag["bandwidth"],
            bandwidth_3db=min(median(self._half_power_widths or [np.inf]), tag["bandwidth"]),
            power_db=tag["power_db"],
            snr_db=tag["snr_db"],
            symbol_rate=self._lines.estimate(tag["bandwidth"], clock) if clock else None,
            details={},
            final=tag["last"],
        )
