"""The C++ detector over NumPy arrays."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypedDict

import numpy as np

from .. import amr_python
from ..errors import AmrError

OVERSAMPLING: float = amr_python.OVERSAMPLING
SIGNAL_TAG: str = amr_python.SIGNAL_TAG
DEFAULTS = amr_python.detector_settings()


class FrameTag(TypedDict):
    """What is known of a signal when one of its frames leaves the detector; see `frame_tag` in detector.h."""

    signal_id: int
    start: float
    duration: float
    frequency: float
    bandwidth: float
    power_db: float
    snr_db: float
    frame_rate: float
    length: int
    background: bool
    last: bool


TaggedFrame = tuple[FrameTag, np.ndarray]


def energy(signal: Mapping[str, Any]) -> float:
    """Of a tag or a result, in seconds at full scale."""
    return 10 ** (signal["power_db"] / 10) * signal["duration"]


def construct(constructor: Any, **values: float) -> Any:
    """Call one of the binding's constructors with the `detector_settings` named in `values`."""
    settings = amr_python.detector_settings()
    for name, value in values.items():
        try:
            setattr(settings, name, value)
        except (TypeError, AttributeError) as error:
            raise AmrError(f"{name}={value!r} is not a valid detector setting") from error
    try:
        return constructor(settings)
    except ValueError as error:
        raise AmrError(str(error)) from error


class Detector:
    """Takes the keywords of `amr.signal_detector`. One detector can serve many streams in turn."""

    def __init__(self, **settings: float) -> None:
        self._core = construct(amr_python.detector, **settings)

    def stream(self, chunks: Iterable[np.ndarray]) -> Iterator[list[TaggedFrame]]:
        """The frames that each chunk completes, then those that the end of the stream does."""
        for chunk in chunks:
            yield self._core.push(chunk)
        yield self._core.finish()

    def frames(self, samples: np.ndarray) -> list[TaggedFrame]:
        """All frames of one whole stream."""
        return [frame for batch in self.stream([samples]) for frame in batch]
