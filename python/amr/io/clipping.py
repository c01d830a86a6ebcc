"""Finding where a receiver clipped."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .recording import Recording
from .span import SpanReader

FEWEST_CLIPPED = 8  # values
PILE_UP = 3  # times as many values at the extreme as just below it; a quantised sine has up to 2.4
FEWEST_LEVELS = 16  # above half the extreme. A coarse quantiser or a noiseless simulation has fewer, all piled up.


def clipped_samples(samples: np.ndarray) -> np.ndarray:
    """The indices of those that are stuck at an extreme, whatever the full scale is."""
    size = np.abs(np.nan_to_num(np.ascontiguousarray(samples).view(samples.real.dtype), posinf=0, neginf=0))
    extreme = np.flatnonzero(size == size.max(initial=0))
    if len(extreme) < FEWEST_CLIPPED:
        return extreme[:0]
    counts = np.unique(size[size > size.max() / 2], return_counts=True)[1]
    # Signed integers reach one further below zero than above it, so the pile may be on the last two levels.
    is_piled = len(counts) >= FEWEST_LEVELS and counts[-1] > PILE_UP * counts[-5:-2].max()
    return extreme // (1 + np.iscomplexobj(samples)) if is_piled else extreme[:0]


def clipped_signals(recording: Recording, results: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """For each result, whether the receiver clipped while it was on the air."""
    spans = np.array([(result["start"], result["start"] + result["duration"]) for result in results]).reshape(-1, 2)
    counts, first = np.zeros(len(results), int), 0
    with recording.span.file.open() as file:
        for chunk in SpanReader(recording.span, file).chunks(recording.span.samples):
            if len(clipped := clipped_samples(chunk)):
                counts += np.diff(np.searchsorted((first + clipped) / recording.true_rate, spans))[:, 0]
            first += len(chunk)
    return counts >= FEWEST_CLIPPED
