"""The values that a stream's settings may take, wherever they come from."""

import math
from numbers import Integral
from typing import Any

from .errors import AmrError

LONGEST_FRAME = 1 << 20  # samples
MOST_PPM = 1000.0  # the cheapest crystals are within 200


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


def clock_factor(ppm: float) -> float:
    """The true frequency of an oscillator that runs `ppm` parts per million fast, over its nominal one."""
    if not abs(ppm) <= MOST_PPM:
        raise AmrError(f"ppm is {ppm:g}, but must be within ±{MOST_PPM:g}")
    return 1 + ppm * 1e-6
