"""What gr-amr says about a signal. Blocks, commands and functions all use these keys."""

from typing import Any, TypedDict

UNKNOWN = "unknown"
NOISE = "noise"  # a class that models may learn, never a reported label
CARRIER = "carrier"
OFDM = "OFDM"


class Verdict(TypedDict):
    label: str
    confidence: float  # the probability that the label is right
    uncertainty: float  # the gate's score, 0 to 1
    path: str  # fast, expert or rejected


class Parameters(TypedDict):
    signal_id: int
    start: float  # seconds from the start of the stream
    time: str | None  # the start in UTC, as ISO 8601, where the stream has a clock
    duration: float
    frequency: float  # Hz
    bandwidth: float  # occupied
    bandwidth_3db: float
    power_db: float  # relative to full scale
    snr_db: float  # within the bandwidth
    symbol_rate: float | None  # baud
    details: dict[str, Any]  # only what was measured, such as `deviation`
    final: bool  # false while later results may still revise this one


class Result(Verdict, Parameters):
    """A signal's verdict and parameters."""

    system: str | None  # such as DMR, once confirmed
    emitter_id: int | None  # the same for each transmission of one emitter, where signals are grouped
