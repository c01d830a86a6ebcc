"""Results for consecutive frames of one tuned signal, as `stream_to_vector` makes them."""

from typing import TYPE_CHECKING

import numpy as np

from ..dsp.symbol_rate import clock_for
from ..dsp.tuned_parameters import Place, tuned_parameters
from ..results import UNKNOWN, Parameters, Result, Verdict
from .continuity import Continuity
from .follower import FEWEST_READ, Follower, takes_any_form
from .pooling import REJECTED

if TYPE_CHECKING:
    from .classifier import Classifier

FAINTEST_DB = 3.0  # the SNR from which a pool's own spectrum is trusted
QUIETEST, LOUDEST = 1e-22, 1e24  # energies between which single precision holds what is derived; NaN is not
LASTING_CHANGE = 3  # results in a row with another label, for the signal to be read anew
NO_ANSWER = Verdict(label=UNKNOWN, confidence=0.0, uncertainty=1.0, path="rejected")


def _unless_stuck(frames: np.ndarray) -> np.ndarray:
    """One value throughout comes from a stuck converter, and counts as silence."""
    stuck = frames[:, 0] == frames[:, -1]
    stuck[stuck] = (frames[stuck] == frames[stuck, :1]).all(axis=1)
    return np.where(stuck[:, None], 0, frames) if stuck.any() else frames


class TunedSignal:
    """Gives each pool of frames a result of its own.

    A dataset's frames, and a stream that is in the model's form, go to the model as they are. Any other stream is
    centred and resampled first.
    """

    def __init__(self, classifier: "Classifier") -> None:
        self._classifier, self._takes_any_form = classifier, takes_any_form(classifier.info)
        self._follower = Follower(classifier.info)
        self.restart()

    def restart(self) -> None:
        """The next frames do not follow the last."""
        self._continuity = Continuity()
        self._forget()

    def _forget(self) -> None:
        self._follower.restart()
        self._label = UNKNOWN  # the first that has been given since the signal was last read
        self._contradictions = 0  # results in a row with another
        self._doubted = set[str]()  # labels that the signal has been read anew for

    def update(self, pools: np.ndarray, place: Place, wants_classes: bool = False) -> tuple[list[Result], np.ndarray]:
        """For complex pools × frames × length. Also, if it is wanted, each frame's index into the labels."""
        frames, size = _unless_stuck(pools.reshape(-1, pools.shape[2])), pools.shape[1]
        verdicts, classes = self._as_they_are(frames, size, wants_classes)
        parameters = tuned_parameters(pools, place, [clock_for(verdict["label"]) for verdict in verdicts])
        if self._classifier.info.oversampling:  # a TorchScript file need not state it; then it is the user's word
            is_continuous = self._continuity.update(frames)[size - 1 :: size].tolist()
            for index, samples in enumerate(frames.reshape(len(pools), -1)):
                if answer := self._followed(samples, is_continuous[index], verdicts[index], parameters[index], place):
                    verdicts[index], classes[index] = answer
                    own = place._replace(samples_since=place.samples_since + index * len(samples))
                    (parameters[index],) = tuned_parameters(
                        pools[index : index + 1], own, [clock_for(answer[0]["label"])]
                    )
        pairs = zip(verdicts, parameters, strict=True)
        return [{**verdict, **values, "system": None, "emitter_id": None} for verdict, values in pairs], classes.ravel()

    def _as_they_are(self, frames: np.ndarray, size: int, wants_classes: bool) -> tuple[list[Verdict], np.ndarray]:
        classes, judge = np.full((len(frames) // size, size), REJECTED), self._classifier.judge
        if self._takes_any_form:
            return [NO_ANSWER] * len(classes), classes
        evidence = self._classifier.evidence(frames)
        pooled = evidence.pooled(np.arange(len(frames)) // size) if size > 1 else evidence
        if wants_classes:
            classes = judge.decide(evidence).classes.reshape(classes.shape)
        return judge.verdicts(judge.decide(pooled)), classes

    def _followed(
        self, samples: np.ndarray, is_continuous: bool, verdict: Verdict, values: Parameters, place: Place
    ) -> tuple[Verdict, int] | None:
        """The verdict on the conditioned signal and its class; None if `verdict` on the frames as they are holds."""
        follower, is_plain = self._follower, len(samples) >= FEWEST_READ and values["snr_db"] > FAINTEST_DB
        if (
            not is_continuous
            or self._contradictions >= LASTING_CHANGE
            or (is_plain and follower.has_left(values, place))
        ):
            self._forget()
        if not (is_continuous or self._takes_any_form) or not QUIETEST < np.vdot(samples, samples).real < LOUDEST:
            return None
        if follower.is_in_form and not follower.allows(verdict) and verdict["label"] not in self._doubted:
            self._doubted.add(verdict["label"])  # the model may have noticed another signal first
            follower.read_anew()
        if follower.add(samples):
            self._label = UNKNOWN
        answer = None if follower.is_in_form or follower.defers_to(verdict) else self._conditioned(len(samples))
        if not follower.allows(answer[0] if answer else verdict):
            answer = NO_ANSWER, REJECTED
        label = (answer[0] if answer else verdict)["label"]
        self._label = label if self._label == UNKNOWN else self._label
        self._contradictions = self._contradictions + 1 if label != self._label and is_plain else 0
        return answer

    def _conditioned(self, count: int) -> tuple[Verdict, int]:
        frames, judge = self._follower.frames(count), self._classifier.judge
        together = np.zeros(len(frames))
        prediction = judge.decide(
            self._classifier.evidence(frames, together if self._takes_any_form else None).pooled(together)
        )
        return judge.verdicts(prediction)[0], int(prediction.classes[0])
