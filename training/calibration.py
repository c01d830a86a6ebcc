"""Choosing a cascade's thresholds on signals that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..inference.classifier import Classifier
from ..inference.pooling import Evidence
from ..results import NOISE, UNKNOWN
from .dataset import Dataset

REJECT = 0.35  # a lower probability says less than `unknown` does; two look-alikes at even odds still get a label


@dataclass(frozen=True)
class Aims:
    gates: Sequence[float]  # the values that the `expert` threshold may take
    accuracy_spared: float  # given up to send fewer frames to the expert
    false_novelty: float  # the share of clear, known signals that may be called novel
    clear_snr: float = -np.inf
    most_to_expert: float = 1.0  # share of the frames
    novelty_limits: tuple[float, float] = (0.1, 0.5)
    reject: float = REJECT


class Stages:
    """Both stages' answers for every frame, from which the cascade at any threshold follows."""

    def __init__(
        self, classifier: Classifier, frames: np.ndarray, with_expert: bool = True, cuts: np.ndarray | None = None
    ) -> None:
        self._judge, kept = classifier.judge, dict(classifier.thresholds)
        classifier.thresholds["expert"] = np.inf
        self.fast = self.expert = classifier.evidence(frames, cuts)
        if with_expert:
            classifier.thresholds["expert"] = -1
            self.expert = classifier.evidence(frames, cuts)
        classifier.thresholds.clear()
        classifier.thresholds.update(kept)

    def gated(self, threshold: float) -> Evidence:
        doubtful = self.fast.uncertainty > threshold
        scores = np.where(doubtful[:, None], self.expert.log_probabilities, self.fast.log_probabilities)
        return self._judge.weigh(scores, self.fast.uncertainty, doubtful)


def calibrate(classifier: Classifier, data: Dataset, aims: Aims) -> dict[str, float]:
    """Set and return the thresholds that `Cascade` and `Judge` read."""
    thresholds, judge = classifier.thresholds, classifier.judge
    signals = data.columns.get("signal", np.arange(len(data)))
    cuts = signals * (data.columns["cut"].max() + 1) + data.columns["cut"] if "cut" in data.columns else None
    stages = Stages(classifier, data.frames, min(aims.gates) < 1, cuts)
    _, firsts = np.unique(signals, return_index=True)
    truth = data.classes[firsts]

    affordable = [gate for gate in aims.gates if np.mean(stages.fast.uncertainty > gate) <= aims.most_to_expert]
    accuracies = {
        gate: np.mean(judge.decide(stages.gated(gate).pooled(signals)).probabilities.argmax(axis=1) == truth)
        for gate in affordable
    }
    needed = max(accuracies.values()) - aims.accuracy_spared
    thresholds["expert"] = max(gate for gate, accuracy in accuracies.items() if accuracy >= needed)
    evidence = stages.gated(thresholds["expert"]).pooled(signals)

    def surprise(setting: tuple[float, float]) -> float:
        thresholds["temperature"], thresholds["independence"] = setting
        return -np.log(judge.decide(evidence).probabilities[np.arange(len(truth)), truth] + 1e-9).mean()

    surprise(min(product(np.arange(0.6, 2, 0.05).round(2), np.arange(0, 0.65, 0.05).round(2)), key=surprise))
    known = ~np.isin(np.array(data.labels)[truth], [NOISE, UNKNOWN]) & (data.snr[firsts] >= aims.clear_snr)
    novelty = np.quantile(judge.decide(evidence).novelty[known], 1 - aims.false_novelty)
    thresholds["novelty"], thresholds["reject"] = novelty.clip(*aims.novelty_limits), aims.reject
    return {name: round(float(value), 4) for name, value in thresholds.items()}
