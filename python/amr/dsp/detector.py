"""The C++ detector over NumPy arrays."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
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
    more: bool
    last: bool


TaggedFrame = tuple[FrameTag, np.ndarray]


def energy(signal: Mapping[str, Any]) -> float:
    """Of a tag or a result, in seconds at full scale."""
    return 10 ** (signal["power_db"] / 10) * signal["duration"]


@dataclass(frozen=True)
class Retune:
    """Put between two chunks that do not follow each other. It closes the open signals; None keeps a value."""

    center_freq: float | None = None  # Hz
    sample_rate: float | None = None  # Hz
    gap: float = 0.0  # seconds that are missing


Chunk = np.ndarray | Retune


@contextmanager
def refusals(name: str, value: object) -> Iterator[None]:
    """Turns the binding's complaints about one setting into AmrError."""
    try:
        yield
    except (TypeError, AttributeError) as error:
        raise AmrError(f"{name}={value!r} is not a valid detector setting") from error
    except ValueError as error:
        raise AmrError(str(error)) from error


def _changed(settings: Any, values: Mapping[str, float]) -> Any:
    for name, value in values.items():
        with refusals(name, value):
            setattr(settings, name, value)
    return settings


def construct(constructor: Any, **values: float) -> Any:
    """Call one of the binding's constructors with the `detector_settings` named in `values`."""
    settings = _changed(amr_python.detector_settings(), values)
    with refusals("settings", values):
        return constructor(settings)


class Detector:
    """Takes the keywords of `amr.signal_detector`. One detector can serve many streams in turn."""

    def __init__(self, **settings: float) -> None:
        self._core = construct(amr_python.detector, **settings)

    def stream(self, chunks: Iterable[Chunk]) -> Iterator[list[TaggedFrame]]:
        """The frames that each chunk completes, then those that the end of the stream does."""
        first_settings = self._core.settings()
        for chunk in chunks:
            yield self._retune(chunk) if isinstance(chunk, Retune) else self._core.push(chunk)
        yield self._core.retune(first_settings, 0.0) + self._core.finish()

    def frames(self, samples: np.ndarray) -> list[TaggedFrame]:
        """All frames of one whole stream."""
        return [frame for batch in self.stream([samples]) for frame in batch]

    def _retune(self, change: Retune) -> list[TaggedFrame]:
        values = {name: value for name, value in vars(change).items() if name != "gap" and value is not None}
        settings = _changed(self._core.settings(), values)
        with refusals("gap", change.gap):
            return self._core.retune(settings, change.gap)
