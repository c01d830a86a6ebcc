"""Results for the signals whose frames are arriving from the detector."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast

from ..detect.settings import TaggedFrame
from ..dsp.parameters import DetectedSignal, Findings, findings_of
from ..results import UNKNOWN, Result, Verdict
from .cuts import weighed_cuts
from .families import FAMILIES
from .pooling import Evidence
from .rescoring import Rescore, rescored
from .takeovers import Takeovers, WeighedFrame

if TYPE_CHECKING:
    from .classifier import Classifier

RUNNERS_UP = 3
SETTLED_CONFIDENCE = 0.99  # that a confirmed system has one of the labels in its entry


@dataclass
class _OpenSignal:
    estimates: DetectedSignal = field(default_factory=DetectedSignal)
    reported: bool = False


class OpenSignals:
    """Pools each signal's frames until its last one. With `final_only`, only that one yields a result.

    With `runners_up`, results have that key too: the next likeliest labels, each with its probability.
    """

    def __init__(
        self, classifier: "Classifier", final_only: bool = False, runners_up: bool = False, rescore: Rescore = rescored
    ) -> None:
        self._rescore = rescore
        self._classifier, self._final_only, self._runners_up = classifier, final_only, runners_up
        self.restart()

    def restart(self) -> None:
        """Forgets a stream that was stopped before its signals ended."""
        self._takeovers = Takeovers(self._classifier.labels)
        self._open = defaultdict[int, _OpenSignal](_OpenSignal)
        self._evidence: dict[int, Evidence] = {}  # of the open signals
        self._unfinished: list[TaggedFrame] = []  # the first frames of a cut

    def update(self, frames: Sequence[TaggedFrame]) -> list[Result]:
        """A result at the end of each run of frames that were cut together, however calls divide those runs."""
        frames = self._whole_cuts(frames)
        each_frame = weighed_cuts(self._classifier, [frame for frame in frames if frame[0]["length"]])
        weighed = [WeighedFrame(tag, samples, next(each_frame) if tag["length"] else None) for tag, samples in frames]
        weighed = [passed for frame in weighed for passed in self._takeovers.sort(frame)]
        judged, results = self._judged(weighed), []
        for index, (tag, samples, _) in enumerate(weighed):
            signal = self._open[tag["signal_id"]]
            signal.estimates.add(tag, samples)
            if index in judged:
                (verdict, chances), findings = judged[index], findings_of(tag)
                verdict, is_worth_it = self._rescore(tag, verdict, chances)
                signal.reported |= is_worth_it or bool(findings["system"])
                if signal.reported:
                    verdict, parameters = _settled(verdict, chances, findings), signal.estimates.parameters(tag)
                    result = Result(**verdict, **parameters, system=findings["system"], emitter_id=None)
                    results.append(_with_runners_up(result, chances) if self._runners_up else result)
            if tag["last"]:
                del self._open[tag["signal_id"]]
        return results

    def _whole_cuts(self, frames: Sequence[TaggedFrame]) -> list[TaggedFrame]:
        frames = self._unfinished + list(frames)
        end = max((index + 1 for index, (tag, _) in enumerate(frames) if not tag.get("more")), default=0)
        self._unfinished = [(tag, samples.copy()) for tag, samples in frames[end:]]  # the caller's buffer is reused
        return frames[:end]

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


def _settled(verdict: Verdict, chances: dict[str, float], findings: Findings) -> Verdict:
    """With the likeliest label that is right for a confirmed system. A label that a user has taught always stands."""
    right = [label for label in (findings["labels"] or "").split("|") if label in chances]
    if not right or verdict["label"] not in (*FAMILIES, UNKNOWN):
        return verdict
    label = max(right, key=chances.__getitem__)
    share = (chances[label] + 1e-30) / sum(chances[other] + 1e-30 for other in right)
    confidence = max(chances[label], SETTLED_CONFIDENCE * share)
    return {**verdict, "label": label, "confidence": confidence, "path": verdict["path"].replace("rejected", "expert")}


def _with_runners_up(result: Result, chances: dict[str, float]) -> Result:
    others = sorted((label for label in chances if label != result["label"]), key=chances.__getitem__, reverse=True)
    return cast(Result, {**result, "runners_up": {label: chances[label] for label in others[:RUNNERS_UP]}})
