"""Results for consecutive frames of one tuned signal, as `stream_to_vector` makes them."""

from typing import TYPE_CHECKING

import numpy as np

from ..dsp.detector import OVERSAMPLING, Detector, FrameTag, energy
from ..dsp.parameters import tuned_parameters
from ..results import Result

if TYPE_CHECKING:
    from .classifier import Classifier


def takes_detected_frames(classifier: "Classifier") -> bool:
    return classifier.info.oversampling == OVERSAMPLING


class TunedSignal:
    """Gives each frame a result of its own."""

    def __init__(self, classifier: "Classifier", sample_rate: float, center_freq: float) -> None:
        self._classifier, self._sample_rate, self._center_freq = classifier, sample_rate, center_freq
        # A model that learnt on the detector's frames would misread a signal at any other offset or oversampling.
        self._detector = None
        if takes_detected_frames(classifier):
            self._detector = Detector(sample_rate=1.0, frame_length=classifier.frame_length)

    def update(self, frames: np.ndarray, first: int) -> list[Result]:
        """For complex frames numbered from `first`."""
        verdicts = self._classifier.classify(
            np.array([self._reframed(frame) for frame in frames]) if self._detector else frames
        )
        labels = [verdict["label"] for verdict in verdicts]
        parameters = tuned_parameters(frames, first, self._sample_rate, self._center_freq, labels)
        return [Result(**verdict, **values) for verdict, values in zip(verdicts, parameters, strict=True)]

    def _reframed(self, frame: np.ndarray) -> np.ndarray:
        """The strongest signal in `frame`, or silence."""
        assert self._detector
        found: list[tuple[FrameTag, np.ndarray]] = [
            entry for entry in self._detector.frames(frame) if entry[0]["length"]
        ]
        return max(found, key=lambda entry: energy(entry[0]))[1] if found else np.zeros_like(frame)
