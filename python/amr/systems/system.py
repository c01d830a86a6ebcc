"""One way in which a system goes on the air, and what it takes to confirm it."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from scipy.special import bdtrc

if TYPE_CHECKING:
    from .trial import Trial

# Each modulation that an entry may have, with the labels that are right for it. The first is the most exact.
MODULATIONS = {
    "OOK": ("OOK",),
    "AM": ("AM",),
    "FM": ("FM",),
    "2FSK": ("2FSK", "MSK"),
    "4FSK": ("4FSK",),
    "MFSK": ("MFSK",),
    "MSK": ("MSK", "2FSK"),
    "BPSK": ("BPSK",),
    "PI2BPSK": ("QPSK", "8PSK", "16APSK", "32APSK"),  # the headers of signals with these labels
    "QPSK": ("QPSK",),
    "OQPSK": ("OQPSK",),
    "PI4DQPSK": ("PI4DQPSK",),
    "8PSK": ("8PSK",),
    "8VSB": ("8VSB",),
    "OFDM": ("OFDM",),
    "chirp": ("chirp",),
}
BANDWIDTH_RANGE = (0.3, 2.6)  # of a detected signal, as shares of what its rate and deviation make it


class Evidence(NamedTuple):
    bits: float  # random data give as much once in 2 ** bits searches
    text: str
    details: dict[str, Any] = {}  # noqa: RUF012 (it is never changed)


def surprise(matches: Any, count: Any, chance: float) -> np.ndarray:
    """In bits, of so many matches or more among `count`, each of which has that `chance` in random data."""
    matches, count = np.asarray(matches), np.asarray(count)
    return -np.log2(np.maximum(bdtrc(matches - 1, count, min(chance, 1.0)), 1e-300))


class Confirmer(Protocol):
    def seconds(self, system: "System", symbol_rate: float) -> float:
        """How much of the signal it takes to find what it looks for."""

    def check(self, system: "System") -> None:
        """Raises ValueError if the entry lacks what it needs."""

    def confirm(self, trial: "Trial") -> Evidence | None: ...


def needs(holds: object, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)


@dataclass(frozen=True, eq=False)
class System:
    """docs/systems.md describes the fields. Frequencies are in Hz."""

    name: str
    modulation: str
    confirmer: Confirmer = field(repr=False)
    symbol_rate: float = 0.0
    tolerance: float = 0.0  # of the symbol rate, where the standard allows more than a crystal's error
    deviation: float = 0.0
    subcarrier_spacing: float = 0.0
    bandwidth: tuple[float, ...] = ()  # the least and the most
    carried_on: str = ""  # AM or FM, whose audio holds the modulation at `subcarrier`
    subcarrier: float = 0.0
    labels: tuple[str, ...] = ()
    bands: tuple[tuple[float, ...], ...] = ()
    decoder: str = ""
    standard: str = ""
    source: str = ""

    def __post_init__(self) -> None:
        needs(self.modulation in MODULATIONS, f"modulation must be one of {', '.join(MODULATIONS)}")
        needs(self.carried_on in ("", "AM", "FM"), "carried_on must be AM or FM")
        needs(not self.carried_on or (self.subcarrier and self.bandwidth), "carried_on takes subcarrier and bandwidth")
        needs(self.symbol_rate or self.bandwidth, "it needs a symbol_rate or a bandwidth")
        ranges = [*self.bands, *[self.bandwidth] * bool(self.bandwidth)]
        needs(all(len(pair) == 2 and pair[0] <= pair[1] for pair in ranges), "a band or bandwidth is [least, most]")
        needs(self.tolerance < 0.5, "tolerance is a share of the symbol rate, below 0.5")
        self.confirmer.check(self)

    def width(self, symbol_rate: float) -> float:
        """Of the modulation itself; 0 for FSK whose deviation is not fixed."""
        if "FSK" in self.modulation:
            return 2 * self.deviation + symbol_rate if self.deviation else 0.0
        return symbol_rate * {"OQPSK": 2.0, "MSK": 1.1, "8VSB": 0.56, "AM": 1.0, "OOK": 1.5}.get(self.modulation, 1.35)

    def fits_bandwidth(self, bandwidth: float) -> bool:
        width = self.width(self.symbol_rate)
        low, high = self.bandwidth or (
            BANDWIDTH_RANGE[0] * (width or self.symbol_rate),
            BANDWIDTH_RANGE[1] * width or math.inf,
        )
        return low <= bandwidth <= high

    def is_usual_at(self, frequency: float) -> bool:
        return any(low <= frequency <= high for low, high in self.bands)

    @property
    def right_labels(self) -> tuple[str, ...]:
        return (self.carried_on,) if self.carried_on else self.labels or MODULATIONS[self.modulation]
