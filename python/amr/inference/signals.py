"""Results for the signals whose frames are arriving from the detector."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..detect.settings import OVERSAMPLING, TaggedFrame
from ..dsp.parameters import DetectedSignal
from ..errors import AmrError
from ..results import NOISE, OFDM, Result, Verdict
from .pooling import Evidence
from .takeovers import Takeovers, WeighedFrame
from .tuned import takes_detected_frames

if TYPE_CHECKING:
    from .classifier import Classifier

# Activations take 2 MB a frame, and the heap keeps what the largest batches leave. More would hardly be quicker.
FRAMES_AT_ONCE = 12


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
    reported: bool = False


class OpenSignals:
    """Pools each signal's frames until its last one. With `final_only`, only that one yields a result."""

    def __init__(self, classifier: "Classifier", final_only: bool = False) -> None:
        check_takes_detected_frames(classifier)
        self._classifier, self._final_only = classifier, final_only
        self._takeovers = Takeovers(classifier.labels)
        self._open = defaultdict[int, _OpenSignal](_OpenSignal)
        self._evidence: dict[int, Evidence] = {}  # of the open signals

    def update(self, frames: Sequence[TaggedFrame]) -> list[Result]:
        """A result at the end of each run of frames that were cut together, however calls divide those runs."""
        each_frame = self._weighed([samples for tag, samples in frames if tag["length"]])
        weighed = [WeighedFrame(tag, samples, next(each_frame) if tag["length"] else None) for tag, samples in frames]
        weighed = [passed for frame in weighed for passed in self._takeovers.sort(frame)]
        judged, results = self._judged(weighed), []
        for index, (tag, samples, _) in enumerate(weighed):
            signal = self._open[tag["signal_id"]]
            signal.estimates.add(tag, samples, len(self._open))
            if index in judged and (verdict := _reviewed(*judged[index], signal, tag["background"])):
                signal.reported = True
                results.append(Result(**verdict, **signal.estimates.parameters(tag, verdict["label"])))
            if tag["last"]:
                del self._open[tag["signal_id"]]
        return results

    def _judged(self, frames: Sequence[WeighedFrame]) -> dict[int, tuple[Verdict, dict[str, float]]]:
        """For each frame at which a result is due: the verdict on its signal so far, and each label's probability."""
        due = {}
        for index, (tag, _, own) in enumerate(frames):
            evidence = self._evidence.pop(tag["signal_id"], None)
            if own:
                evidence = evidence + own if evidence else own
            if evidence and not tag["last"]:
                self._evidence[tag["signal_id"]] = evidence
            if evidence and (tag["last"] or not (self._final_only or tag.get("more"))):
                due[index] = evidence
        if not due:
            return {}
        judge = self._classifier.judge
        prediction = judge.decide(Evidence.stacked(due.values()))
        chances = [dict(zip(judge.labels, row, strict=True)) for row in prediction.probabilities.tolist()]
        return dict(zip(due, zip(judge.verdicts(prediction), chances, strict=True), strict=True))

    def _weighed(self, frames: list[np.ndarray]) -> Iterator[Evidence]:
        for first in range(0, len(frames), FRAMES_AT_ONCE):
            evidence = self._classifier.evidence(np.array(frames[first : first + FRAMES_AT_ONCE], np.complex64))
            yield from (evidence[row : row + 1] for row in range(len(evidence.frames)))


def _reviewed(verdict: Verdict, chances: dict[str, float], signal: _OpenSignal, background: bool) -> Verdict | None:
    """What to report, given that a model may hear only noise."""
    if max(chances, key=chances.__getitem__) != NOISE:
        return verdict
    if OFDM in chances and signal.estimates.has_long_symbols():  # within one frame, such OFDM is Gaussian noise
        return {**verdict, "label": OFDM, "confidence": chances[NOISE] + chances[OFDM], "path": "expert"}
    # A narrow, strong band of noise is somebody's jammer; the receiver's own noise is no signal at all.
    return None if background and not signal.reported else verdict
