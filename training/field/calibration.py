"""Choosing a cascade's thresholds on signals that it was not trained on."""

from itertools import product

import numpy as np

from ...inference.classifier import Classifier
from ...inference.pooling import Evidence
from ...results import NOISE, UNKNOWN
from ..dataset import Dataset

ACCURACY_SPARED = 0.0005  # given up to send fewer frames to the expert
KNOWN_CALLED_NOVEL = 0.008  # of clear, known signals
CLEAR_SNR = 10
REJECT = 0.35  # a lower probability says less than `unknown` does; two look-alikes at even odds still get a label


def calibrate(classifier: Classifier, data: Dataset) -> dict[str, float]:
    """Set and return the thresholds that `Cascade` and `Judge` read."""
    thresholds, judge, signals = classifier.thresholds, classifier.judge, data.columns["signal"]
    thresholds["expert"] = np.inf
    fast = classifier.evidence(data.frames)
    thresholds["expert"] = -1
    expert = classifier.evidence(data.frames)
    _, firsts = np.unique(signals, return_index=True)
    truth = data.classes[firsts]

    def gated(threshold: float) -> Evidence:
        doubtful = fast.uncertainty > threshold
        scores = np.where(doubtful[:, None], expert.log_probabilities, fast.log_probabilities)
        return judge.weigh(scores, fast.uncertainty, doubtful).pooled(signals)

    def accuracy(threshold: float) -> float:
        return float(np.mean(judge.decide(gated(threshold)).probabilities.argmax(axis=1) == truth))

    needed = accuracy(0) - ACCURACY_SPARED
    thresholds["expert"] = max(tried for tried in (0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1) if accuracy(tried) >= needed)
    evidence = gated(thresholds["expert"])

    def surprise(setting: tuple[float, float]) -> float:
        thresholds["temperature"], thresholds["independence"] = setting
        return -np.log(judge.decide(evidence).probabilities[np.arange(len(truth)), truth] + 1e-9).mean()

    surprise(min(product(np.arange(0.6, 2, 0.05).round(2), np.arange(0, 0.65, 0.05).round(2)), key=surprise))
    known = ~np.isin(np.array(data.labels)[truth], [NOISE, UNKNOWN]) & (data.snr[firsts] >= CLEAR_SNR)
    novelty = judge.decide(evidence).probabilities[known, data.labels.index(UNKNOWN)]
    thresholds["novelty"] = np.quantile(novelty, 1 - KNOWN_CALLED_NOVEL).clip(0.1, 0.5)
    thresholds["reject"] = REJECT
    return {name: round(float(value), 4) for name, value in thresholds.items()}
