"""`amr.scan`: the detector and a classifier over arrays, with no flowgraph."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..detect.settings import TaggedFrame
from ..dsp.detector import Chunk
from ..errors import AmrError
from ..models.catalogue import find_model
from ..results import Result
from .classifier import Classifier
from .load import load_model
from .measuring import MeasuringDetector
from .signals import OpenSignals

CHUNK_SAMPLES = 1 << 18
BATCH_FRAMES = 96


@lru_cache(maxsize=4)
def _compiled(path: Path, modified: int, device: str) -> Classifier:
    return load_model(path, device)


def scan_chunks(
    chunks: Iterable[Chunk], classifier: Classifier, runners_up: bool = False, **settings: Any
) -> Iterator[Result]:
    """The final result of each signal in a stream, as it ends. `settings` are the detector's.

    A `Retune` between two chunks marks a new frequency or rate, or lost samples.
    """
    detector = MeasuringDetector(frame_length=classifier.frame_length, **settings)
    signals = OpenSignals(classifier, final_only=True, runners_up=runners_up)
    waiting: list[TaggedFrame] = []
    for frames in detector.stream(chunks):
        waiting += frames
        if len(waiting) >= BATCH_FRAMES:
            yield from signals.update(waiting)
            waiting = []
    yield from signals.update(waiting)


def in_order(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: (result["start"], result["frequency"]))


def checked_samples(samples: np.ndarray) -> np.ndarray:
    samples = np.asarray(samples)
    if samples.ndim != 1 or not np.iscomplexobj(samples):
        raise AmrError(f"samples of shape {samples.shape} and type {samples.dtype} are not one row of complex IQ")
    return samples


def scan(
    samples: np.ndarray,
    sample_rate: float,
    model: str | Path = "field",
    device: str = "auto",
    **settings: Any,
) -> list[Result]:
    """One result for each signal in a one-dimensional array of complex samples, earliest first.

    `settings` are the keywords of `signal_detector`, such as `center_freq` and `threshold_db`.
    """
    samples, path = checked_samples(samples), find_model(model)
    classifier = _compiled(path.resolve(), path.stat().st_mtime_ns, device)
    chunks = (samples[first : first + CHUNK_SAMPLES] for first in range(0, len(samples), CHUNK_SAMPLES))
    return in_order(scan_chunks(chunks, classifier, sample_rate=sample_rate, **settings))
