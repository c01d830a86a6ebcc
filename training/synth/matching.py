"""Pairing what was found with what was sent."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ...dsp.detector import energy
from ...results import CARRIER
from .air import Emission

Found = TypeVar("Found", bound=Mapping[str, Any])  # a frame's tag or a result
RESOLUTION = 1e-3  # cycles a sample


def covers(signal: Mapping[str, Any], emission: Emission, sample_rate: float, tolerance: float | None) -> bool:
    """Whether a signal overlaps an emission in time, is centred inside its band, and is not many times wider.

    With a `tolerance`, its bandwidth must be within that factor of the occupied one, unless it is a bare carrier.
    """
    start, end = signal["start"] * sample_rate, (signal["start"] + signal["duration"]) * sample_rate
    width, reach = signal["bandwidth"] / sample_rate, max((emission.bandwidth + abs(emission.drift)) / 2, RESOLUTION)
    if end <= emission.start or start >= emission.start + emission.length:
        return False
    if abs(signal["frequency"] / sample_rate - emission.frequency) >= reach:
        return False
    if tolerance and emission.label != CARRIER:
        return width / tolerance <= emission.occupied_band().width <= width * tolerance
    return width < 10 * (reach + RESOLUTION)


def match(
    sent: Sequence[Emission], found: Sequence[Found], sample_rate: float, tolerance: float | None = None
) -> tuple[list[Found | None], list[Found]]:
    """For each emission the most energetic signal that covers it, if any; and the signals left over."""
    left = sorted(found, key=energy, reverse=True)
    paired: list[Found | None] = []
    for emission in sent:
        fits = (index for index, signal in enumerate(left) if covers(signal, emission, sample_rate, tolerance))
        index = next(fits, None)
        paired.append(None if index is None else left.pop(index))
    return paired, left
