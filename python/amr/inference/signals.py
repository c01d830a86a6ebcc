"""Results for the signals whose frames are arriving from the detector."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..dsp.detector import OVERSAMPLING, FrameTag, TaggedFrame
from ..dsp.parameters import DetectedSignal
from ..errors import AmrError
from ..results import NOISE, OFDM, Result, Verdict
from .pooling import Evidence
from .tuned import takes_detected_frames

if TYPE_CHECKING:
    from .classifier import Classifier

FRAMES_AT_ONCE = 32  # a network's activations take 2 MB a frame


def check_takes_detected_frames(classifier: "Classifier") -> None:
    # A TorchScript file need not state its oversampling; then it is the user's word.
    if classifier.info.oversampling and not takes_detected_frames(classifier):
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
        self._open = defaultdict[int, _OpenSignal](_OpenSignal)

    def update(self, frames: Sequence[TaggedFrame]) -> list[Result]:
        """One result for each signal that has frames here, from all its frames so far."""
        latest: dict[int, FrameTag] = {}
        closed = 0
        for tag, samples in frames:
            latest[tag["signal_id"]], signal = tag, self._open[tag["signal_id"]]
            signal.estimates.add(tag, samples, len(self._open) - closed)
            closed += tag["last"]
        filled = [frame for frame in frames if frame[0]["length"]]
        for first in range(0, len(filled), FRAMES_AT_ONCE):
            self._weigh(filled[first : first + FRAMES_AT_ONCE])
        signals = [(tag, self._open.pop(key) if tag["last"] else self._open[key]) for key, tag in latest.items()]
        due = [(tag, signal) for tag, signal in signals if signal.evidence and (tag["last"] or not self._final_only)]
        return self._results(due) if due else []

    def _weigh(self, frames: list[TaggedFrame]) -> None:
        frames.sort(key=lambda frame: frame[0]["signal_id"])
        owners = np.array([tag["signal_id"] for tag, _ in frames])
        evidence = self._classifier.evidence(np.array([samples for _, samples in frames], np.complex64)).pooled(owners)
        for row, owner in enumerate(np.unique(owners).tolist()):
            signal, added = self._open[owner], evidence[row : row + 1]
            signal.evidence = signal.evidence + added if signal.evidence else added

    def _results(self, signals: list[tuple[FrameTag, _OpenSignal]]) -> list[Result]:
        judge, results = self._classifier.judge, []
        columns = zip(*(vars(signal.evidence).values() for _, signal in signals), strict=True)
        prediction = judge.decide(Evidence(*map(np.concatenate, columns)))
        for (tag, signal), verdict, probabilities in zip(
            signals, judge.verdicts(prediction), prediction.probabilities.tolist(), strict=True
        ):
            chances = dict(zip(judge.labels, probabilities, strict=True))
            if reviewed := _reviewed(verdict, chances, signal, tag["background"]):
                signal.reported = True
                results.append(Result(**reviewed, **signal.estimates.parameters(tag, reviewed["label"])))
        return results


def _reviewed(verdict: Verdict, chances: dict[str, float], signal: _OpenSignal, background: bool) -> Verdict | None:
    """What to report, given that a model may hear only noise."""
    if max(chances, key=chances.__getitem__) != NOISE:
        return verdict
    if OFDM in chances and signal.estimates.has_long_symbols():  # within one frame, such OFDM is Gaussian noise
        return {**verdict, "label": OFDM, "confidence": chances[NOISE] + chances[OFDM], "path": "expert"}
    # A narrow, strong band of noise is somebody's jammer; the receiver's own noise is no signal at all.
    return None if background and not signal.reported else verdict
