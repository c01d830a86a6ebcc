"""What a confirmer is given: a stretch of a signal, and the system that it might be."""

from dataclasses import dataclass, replace

import numpy as np

from ..demod.analogue import discriminated
from ..demod.measure import Measurement
from ..dsp.excerpt import SLOPE, Excerpt, Probe
from .system import System

Shared = dict[tuple[float, float, str], tuple[float, Excerpt]]  # what the trials of one look have read, and how wide


def detected(excerpt: Excerpt, detector: str) -> Excerpt:
    """The audio of an AM or an FM receiver."""
    if detector == "FM":
        return replace(discriminated(excerpt), room=Excerpt.room)
    envelope = np.abs(excerpt.samples)
    return replace(excerpt, samples=envelope - envelope.mean(), centre=0.0, room=Excerpt.room)


@dataclass(frozen=True)
class Trial:
    system: System
    symbol_rate: float  # the system's own, or the measured one where the system allows a range
    measurement: Measurement
    probe: Probe
    start: float  # seconds
    end: float
    shared: Shared

    def read(self, width: float, detector: str = "") -> Excerpt:
        """At least `width` round the signal's centre; or with a `detector`, the audio from the signal's own band."""
        key, bandwidth = (self.start, self.end, detector), self.probe.bandwidth
        if self.shared.get(key, (0,))[0] < width:
            if detector:
                channel = self.read(1.5 * bandwidth).band(1.5 * bandwidth, max(1.8 * bandwidth, 1.1 * width))
                self.shared[key] = channel.rate, detected(channel, detector)
            else:
                self.shared[key] = width, self.probe.read(self.start, self.end, width)
        return self.shared[key][1]

    @property
    def width(self) -> float:
        """Of a filter that passes the modulation."""
        system, bandwidth = self.system, self.probe.bandwidth
        width = system.width(self.symbol_rate) or 1.4 * bandwidth
        if (
            "FSK" in system.modulation and not system.carried_on
        ):  # a discriminator gains from the narrowest that will do
            width = min(width, max(0.6 * width, 1.05 * bandwidth))
        return width / (1 - SLOPE)

    def band(self, width: float, rate: float, with_neighbours: bool = False) -> Excerpt:
        """The modulation, centred: the signal itself, or its subcarrier."""
        system = self.system
        if system.carried_on:
            return self.read(2 * system.subcarrier + width, system.carried_on).band(width, rate, system.subcarrier)
        excerpt = self.read(width)
        return (replace(excerpt, room=Excerpt.room) if with_neighbours else excerpt).band(width, rate)
