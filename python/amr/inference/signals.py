"""Results for the signals whose frames are arriving from the detector."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from ..dsp.detector import OVERSAMPLING, TaggedFrame
from ..dsp.parameters import DetectedSignal
from ..errors import AmrError
from ..results import NOISE, OFDM, Result, Verdict
from .pooling import Evidence
from .tuned import takes_detected_frames

if TYPE_CHECKING:
    from .classifier import Classifier


def check_takes_detected_frames(classifier: "Classifier") -> None:
    if not takes_detected_frames(classifier):
        raise AmrError(
            f"this model takes {classifier.frame_length} samples of a tuned signal at "
            f"{classifier.info.oversampling:.2g} times its bandwidth, not the detector's frames at {OVERSAMPLING:g}; "
            "scan with 'field', or feed it by stream_to_vector"
        )


@dataclass
class _OpenSignal:
    estimates: DetectedSignal = field(default_factory=DetectedSignal)
    evidence: Evidence | None = None
    reported: bool = False


class OpenSignals:
    """Pools each signal's frames until its last one. With `final_only`, only that one yields a result."""

    def __init__(self, classifier: "Classifier", final_only: bool = False) -> None:
        check_takes_detected_frames(classifier)
        self._classifier, self._final_only = classifier, final_only
        self._open: dict[int, _OpenSignal] = {}

    def update(self, frames: Sequence[TaggedFrame]) -> list[Result]:
        """One result, from all its frames so far, for each run of frames of one signal."""
        filled = [samples for tag, samples in frames if tag["length"]]
        evidence = self._classifier.evidence(
            np.reshape(filled, (-1, self._classifier.frame_length)).astype(np.complex64)
        )
        row, results = 0, []
        for signal_id, run in groupby(frames, key=lambda frame: frame[0]["signal_id"]):
            signal = self._open.setdefault(signal_id, _OpenSignal())
            for tag, samples in run:
                signal.estimates.add(tag, samples)
                if tag["length"]:
                    latest, row = evidence[row : row + 1], row + 1
                    signal.evidence = latest if signal.evidence is None else signal.evidence + latest
            if tag["last"]:
                del self._open[signal_id]
            if signal.evidence is None or (self._final_only and not tag["last"]):
                continue
            if verdict := self._verdict(signal, signal.evidence, tag["background"]):
                signal.reported = True
                results.append(Result(**verdict, **signal.estimates.parameters(tag, verdict["label"])))
        return results

    def _verdict(self, signal: _OpenSignal, evidence: Evidence, background: bool) -> Verdict | None:
        judge = self._classifier.judge
        prediction = judge.decide(evidence)
        (verdict,) = judge.verdicts(prediction)
        chances = dict(zip(judge.labels, prediction.probabilities[0].tolist(), strict=True))
        if max(chances, key=chances.__getitem__) != NOISE:
            return verdict
        if OFDM in chances and signal.estimates.has_long_symbols():  # within one frame, such OFDM is Gaussian noise
            return {**verdict, "label": OFDM, "confidence": chances[NOISE] + chances[OFDM], "path": "expert"}
        # A narrow, strong band of noise is somebody's jammer; the receiver's own noise is no signal at all.
        return None if background and not signal.reported else verdict
