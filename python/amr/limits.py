"""The values that a stream's settings may take, wherever they come from."""

import math
from numbers import Integral
from typing import Any

from .errors import AmrError

LONGEST_FRAME = 1 << 20  # samples
MOST_PPM = 1000.0  # the cheapest crystals are within 200
EARLIEST_UTC, LATEST_UTC = 946684800, 7258118400  # the years 2000 and 2200, in seconds since 1970


def checked_count(name: str, value: Any, least: int, most: int) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise AmrError(f"{name} is {value!r:.40}, but must be a whole number from {least} to {most}")
    return int(value)


def checked_sample_rate(sample_rate: float) -> float:
    if not 0 < sample_rate < math.inf:
        raise AmrError(f"sample_rate is {sample_rate:g}, but must be above 0 Hz")
    return float(sample_rate)


def checked_center_freq(center_freq: float) -> float:
    if not math.isfinite(center_freq):
        raise AmrError(f"center_freq is {center_freq}, but must be a number of Hz")
    return float(center_freq)


def plausible_time(utc: float | None) -> float | None:
    """A recorder whose clock was never set counts from when it was switched on, or from 1970."""
    return utc if utc is not None and EARLIEST_UTC <= utc < LATEST_UTC else None


def clock_factor(ppm: float) -> float:
    """The true frequency of an oscillator that runs `ppm` parts per million fast, over its nominal one."""
    if not abs(ppm) <= MOST_PPM:
        raise AmrError(f"ppm is {ppm:g}, but must be within ±{MOST_PPM:g}")
    return 1 + ppm * 1e-6
