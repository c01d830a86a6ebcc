"""Where each modulation shows its symbol clock. `lib/estimates` finds the lines."""

from typing import Any

from .. import amr_python
from ..results import UNKNOWN

Clock = Any  # a clock_search; see estimates.h
SymbolClock = amr_python.symbol_clock  # add(samples, frame_rate, clock) for each frame, then estimate(bandwidth, clock)


def _clock(features: str, slowest: float, fastest: float) -> Clock:
    """The limits are shares of the bandwidth."""
    chosen = [getattr(amr_python.clock_feature, name) for name in features.split()]
    return amr_python.clock_search(chosen, slowest, fastest)


LINEAR_CLOCK = _clock("power steps", 0.12, 1.25)
ANY_CLOCK = _clock("deviation power steps shifts slow_shifts", 0.02, 1.25)
CLOCKS: dict[str | None, Clock | None] = {
    **dict.fromkeys(["BPSK", "QPSK", "PI4DQPSK", "8PSK", "16APSK", "32APSK", "DSSS"], LINEAR_CLOCK),
    **dict.fromkeys(["16QAM", "32QAM", "64QAM", "128QAM", "256QAM"], LINEAR_CLOCK),
    "2FSK": _clock("deviation shifts slow_shifts power", 0.02, 1.25),
    "4FSK": _clock("deviation shifts slow_shifts power", 0.06, 1.0),
    "MFSK": _clock("shifts slow_shifts", 0.01, 0.4),
    "MSK": _clock("msk_pair deviation shifts power", 0.5, 1.6),
    "OQPSK": _clock("oqpsk_pair", 0.15, 1.25),
    "OOK": _clock("keying", 0.02, 1.0),
    **dict.fromkeys(["carrier", "AM", "AM-DSB", "AM-SSB", "SSB", "FM", "WBFM", "OFDM", "chirp", "FHSS", UNKNOWN]),
    **dict.fromkeys(["8VSB", "PM", "pulse"]),  # their lines are a pilot's, a subcarrier's or the pulse rate's
}


def clock_for(label: str | None) -> Clock | None:
    """None for a modulation without symbols."""
    return CLOCKS.get(label, ANY_CLOCK)
