"""What grouping needs to know of one signal."""

import math
from dataclasses import dataclass, field

from ..inference.families import FAMILIES
from ..io.text import Report

SETTLED_SECONDS = 2.0  # a signal is grouped when it ends or has lasted so long
FREQUENCY, WIDTH, POWER, STRENGTH, LENGTH = range(5)  # of `features`


@dataclass(slots=True, eq=False)
class Signal:
    """Its fields but the last are columns of the log."""

    id: int
    time: float  # UTC in seconds since 1970
    duration: float
    frequency: float
    bandwidth: float
    power_db: float
    snr_db: float
    label: str
    confidence: float
    symbol_rate: float | None = None
    system: str | None = None
    watched_for: float = 0.0  # seconds for which its band had been watched without a break when it began
    cut: bool = False  # the samples began or ended while it was on the air
    twin_of: int | None = None  # the same transmission, as another source gave it
    emitter_id: int | None = None
    bursts: int = 1  # hops that came back to its frequency so soon that the detector joined them
    duty: float = 1.0  # the share of its duration that its emitter was on
    second_emitter_id: int | None = None  # another beacon, whose burst the detector joined to its end
    second_duration: float | None = None
    # Frequency, log bandwidth, power, carrier-to-noise density in dB, and log duration. A change of gain moves only the
    # power, and a change of noise only the density, so the one that has moved less counts.
    features: tuple[float, ...] = field(init=False)

    def __post_init__(self) -> None:
        width, length = math.log(max(self.bandwidth, 1e-3)), math.log(min(max(self.duration, 1e-9), SETTLED_SECONDS))
        self.features = self.frequency, width, self.power_db, self.snr_db + 10 / math.log(10) * width, length

    @classmethod
    def of(cls, result: Report, number: int, time: float, watched_for: float, cut: bool = False) -> "Signal":
        measured = (result[key] for key in ("duration", "frequency", "bandwidth", "power_db", "snr_db", "label"))
        duration, frequency, bandwidth, power_db, snr_db, label = measured
        named = result["confidence"] or 0.0, result["symbol_rate"], result.get("system")
        return cls(number, time, duration, frequency, bandwidth, power_db, snr_db, label, *named, watched_for, cut)

    @property
    def family(self) -> str:
        return FAMILIES.get(self.label, self.label)


def is_settled(result: Report) -> bool:
    return result["final"] or result["duration"] >= SETTLED_SECONDS
