"""Pairing what was found with what was sent."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ...dsp.detector import energy
from .scenes import Emission

Found = TypeVar("Found", bound=Mapping[str, Any])  # a frame's tag or a result
RESOLUTION = 1e-3  # cycles a sample


def covers(signal: Mapping[str, Any], emission: Emission, sample_rate: float) -> bool:
    """Whether a signal overlaps an emission in time, is centred inside its band, and is not many times wider."""
    start, end = signal["start"] * sample_rate, (signal["start"] + signal["duration"]) * sample_rate
    return (
        start < emission.start + emission.length
        and end > emission.start
        and abs(signal["frequency"] / sample_rate - emission.frequency) < max(emission.bandwidth / 2, RESOLUTION)
        and signal["bandwidth"] / sample_rate < 5 * emission.bandwidth + 10 * RESOLUTION
    )


def match(
    sent: Sequence[Emission], found: Sequence[Found], sample_rate: float
) -> tuple[list[Found | None], list[Found]]:
    """For each emission the most energetic signal that covers it, if any; and the signals left over."""
    left = sorted(found, key=energy, reverse=True)
    paired: list[Found | None] = []
    for emission in sent:
        index = next((index for index, signal in enumerate(left) if covers(signal, emission, sample_rate)), None)
        paired.append(None if index is None else left.pop(index))
    return paired, left
