"""Cross-validation over whole recordings, which gives the accuracy to report and the students' temperature."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from ...inference.pooling import Judge
from ...models.adapted import Adapted, Head
from ...results import UNKNOWN, Verdict
from .choice import Example
from .signals import Signal
from .teaching import Teacher

FOLDS = 5
WRONG_LABELS = 0.01  # the chance of one, which bounds what a single example can do to the temperature
TEMPERATURES = (1.0, 1.25, 1.5, 2.0, 2.5, 3.0)  # a few right answers are no reason to grow surer than training made it


@dataclass(frozen=True)
class Trial:
    """An example, and a head that has seen nothing of its recording."""

    example: Example
    head: Head


def _folds(examples: Sequence[Example], signals: Sequence[Signal]) -> Iterator[set[str]]:
    """Sets of recordings to hold out in turn, each with its copies. They share each class out evenly."""
    copies: dict[int, set[str]] = {}
    for signal in signals:
        copies.setdefault(signal.fingerprint, set()).add(str(signal.path))
    folds: list[set[str]] = [set() for _ in range(FOLDS)]
    counts: list[Counter[str]] = [Counter() for _ in folds]
    for example in examples:
        if example.label != UNKNOWN and not any(str(example.main.path) in fold for fold in folds):
            group = {str(example.main.path)} | copies[example.main.fingerprint]
            labels = {other.label for other in examples if str(other.main.path) in group}
            index = min(range(FOLDS), key=lambda index: sum(counts[index][label] for label in labels))
            folds[index] |= group
            counts[index].update(labels)
    return filter(None, folds)


def cross_validate(
    teacher: Teacher, names: list[str], examples: Sequence[Example], unlabelled: Sequence[Signal]
) -> list[Trial]:
    """A trial for each example whose class is in another recording too."""
    trials = []
    for fold in _folds(examples, [*(example.main for example in examples), *unlabelled]):
        kept = [example for example in examples if example.trusted and str(example.main.path) not in fold]
        known = {example.label for example in kept} - {UNKNOWN}
        if held := [example for example in examples if str(example.main.path) in fold and example.label in known]:
            free = [signal for signal in unlabelled if str(signal.path) not in fold]
            head, _ = teacher.teach(names, kept, free, quiet=True)
            trials += [Trial(example, head) for example in held]
    return trials


def judged(network: Adapted, judge: Judge, trial: Trial, temperature: float) -> tuple[Verdict, float]:
    """The verdict that `network` would give with the trial's head, and its probability for the user's label."""
    signal, zeros = trial.example.main, np.zeros(len(trial.example.main.field_scores))
    trial.head.temperature.fill_(temperature)
    with torch.no_grad():
        both = network.routed(trial.head(signal.views[0, : len(zeros)]), signal.field_scores)
    prediction = judge.decide(judge.weigh(both.exp().mean(dim=1).log().numpy(), zeros, zeros).pooled(zeros))
    return judge.verdicts(prediction)[0], prediction.probabilities[0, judge.labels.index(trial.example.label)]


def best_temperature(network: Adapted, judge: Judge, trials: Sequence[Trial]) -> float:
    """The one under which the held-out labels are least surprising."""

    def surprise(temperature: float) -> float:
        chances = [judged(network, judge, trial, temperature)[1] for trial in trials if trial.example.trusted]
        return -np.log(np.add(chances, WRONG_LABELS)).sum()

    return min(TEMPERATURES, key=surprise)
