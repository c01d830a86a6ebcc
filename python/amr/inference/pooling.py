"""From what a model says of each frame to one verdict on a signal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..results import CARRIER, NOISE, UNKNOWN, Verdict

REJECTED = -1
SUREST_FRAME = -14.0  # log-probability: no one frame may veto a class outright
LEAST_ACTIVE_SHARE = 0.2  # of a signal's frames, for its pauses to be overlooked
MOST_INDEPENDENT_FRAMES = 8.0  # frames share a transmitter and a channel, so more do not justify more confidence


@dataclass
class Evidence:
    """Sums over frames, one row per frame or signal. Adding rows pools them."""

    frames: np.ndarray
    log_probabilities: np.ndarray  # rows × classes
    active_frames: np.ndarray  # as above, each frame weighted by the chance that it is not a pause
    active_log_probabilities: np.ndarray
    uncertainty: np.ndarray
    expert_frames: np.ndarray

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __getitem__(self, rows: slice) -> "Evidence":
        return Evidence(*(values[rows] for values in vars(self).values()))

    def scaled(self, weight: float) -> "Evidence":
        return Evidence(*(values * weight for values in vars(self).values()))

    @staticmethod
    def stacked(parts: Iterable["Evidence"]) -> "Evidence":
        return Evidence(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def pooled(self, signals: np.ndarray) -> "Evidence":
        """One row for each run of equal values in `signals`."""
        starts = np.flatnonzero(np.r_[True, signals[1:] != signals[:-1]])
        return Evidence(*(np.add.reduceat(values, starts) for values in vars(self).values()))


@dataclass
class Prediction:
    """One row per frame or signal."""

    classes: np.ndarray  # indices into the labels, or REJECTED
    confidence: np.ndarray
    probabilities: np.ndarray
    uncertainty: np.ndarray
    used_expert: np.ndarray
    novelty: np.ndarray  # the probability of the class `unknown`; without that class, the uncertainty


class Judge:
    """Weighs evidence for one model's labels under its calibrated thresholds.

    `temperature` divides the log-probabilities, n frames count as n ** `independence`, and a verdict less
    likely than `reject`, or more novel than `novelty`, becomes `unknown`.
    """

    def __init__(self, labels: Sequence[str], thresholds: Mapping[str, float]) -> None:
        self.labels = labels
        self.thresholds = thresholds
        self._pauses = np.isin(labels, [NOISE, CARRIER])
        self._unknown = np.isin(labels, [UNKNOWN])

    def weigh(self, log_probabilities: np.ndarray, uncertainty: np.ndarray, used_expert: np.ndarray) -> Evidence:
        """Evidence with one row per frame. A frame on which the network overflowed says nothing."""
        scores = np.maximum(log_probabilities.astype(np.float64), SUREST_FRAME)
        if not (sound := np.isfinite(scores.sum(axis=1) + uncertainty)).all():
            scores[~sound], uncertainty = -np.log(len(self.labels)), np.where(sound, uncertainty, 1)
        active = np.maximum(1 - np.exp(scores[:, self._pauses]).sum(axis=1), 1e-6)
        return Evidence(np.ones(len(scores)), scores, active, scores * active[:, None], uncertainty, used_expert * 1.0)

    def decide(self, evidence: Evidence) -> Prediction:
        # Speech and packets pause, leaving a bare carrier or noise; the frames between the pauses name the signal.
        active = evidence.active_frames > np.maximum(0.5, LEAST_ACTIVE_SHARE * evidence.frames)
        frames = np.where(active, evidence.active_frames, evidence.frames)
        scores = np.where(active[:, None], evidence.active_log_probabilities, evidence.log_probabilities)
        worth = np.clip(frames, 1, MOST_INDEPENDENT_FRAMES) ** self.thresholds.get("independence", 0.0)
        scores = scores * (worth / frames / self.thresholds.get("temperature", 1.0))[:, None]
        probabilities = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities /= probabilities.sum(axis=1, keepdims=True)

        classes, best = probabilities.argmax(axis=1), probabilities.max(axis=1)
        rejected = self._unknown[classes] | (best < self.thresholds.get("reject", 0.0))
        rejected |= best == probabilities.min(axis=1)  # no evidence at all
        uncertainty, strange = evidence.uncertainty / evidence.frames, probabilities[:, self._unknown].sum(axis=1)
        novelty = strange if self._unknown.any() else uncertainty
        rejected |= novelty > self.thresholds.get("novelty", np.inf)
        return Prediction(
            np.where(rejected, REJECTED, classes),
            np.where(rejected, strange, best),
            probabilities,
            uncertainty,
            evidence.expert_frames > 0,
            novelty,
        )

    def verdicts(self, prediction: Prediction) -> list[Verdict]:
        """The prediction in words. Noise is `unknown`."""
        names = [UNKNOWN if label == NOISE else label for label in self.labels] + [UNKNOWN]  # REJECTED is the last
        columns = (prediction.classes, prediction.confidence, prediction.uncertainty, prediction.used_expert)
        return [
            Verdict(
                label=names[index],
                confidence=confidence,
                uncertainty=uncertainty,
                path="rejected" if names[index] == UNKNOWN else "expert" if used_expert else "fast",
            )
            for index, confidence, uncertainty, used_expert in zip(*(c.tolist() for c in columns), strict=True)
        ]
