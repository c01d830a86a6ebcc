"""What `adapt` tells the user at its end."""

from collections.abc import Iterator

from scipy.stats import beta

from ...io.text import printable
from .recipe import Outcome

FEWEST_TO_TELL = 4  # held-out recordings


def _table(outcome: Outcome) -> Iterator[str]:
    yield "recordings  signals  unlabelled  held out, right  class"
    for name, members in zip(outcome.names, outcome.members, strict=True):
        examples = [example for example in outcome.examples if example.label == name and example.trusted]
        recordings, signals = len({e.main.path for e in examples}), sum(len(e.signals) for e in examples)
        right = [verdict["label"] == name for example, verdict in outcome.held_out if example.label == name]
        score = f"{sum(right)} of {len(right)}" if right else "too few"
        yield f"{recordings:>10}  {signals:>7}  {members:>10}  {score:>15}  {name}"


def summary(outcome: Outcome) -> Iterator[str]:
    """Lines of plain text."""
    yield from _table(outcome)
    if outcome.unlabelled:
        yield f"Of {outcome.unlabelled} unlabelled signals, {outcome.strangers} are like no class and stay unknown."
    misses = [(example, verdict["label"]) for example, verdict in outcome.held_out if verdict["label"] != example.label]
    for example, label in misses:
        yield printable(f"Check the label of {example}: it is {example.label!r}, but held out it was called {label!r}.")
    count, recordings = len(outcome.held_out), len({example.main.path for example, _ in outcome.held_out})
    if recordings < FEWEST_TO_TELL:
        yield "There are too few recordings to tell the accuracy: give each class two or more, and four in all."
        return
    right = count - len(misses)
    least = beta.ppf(0.05, right, count - right + 1) if right else 0.0  # Clopper and Pearson's bound
    yield (
        f"Accuracy on held-out recordings: {right / count:.0%} ({right} of {count} labels in {recordings} recordings; "
        f"at least {least:.0%} with 95% confidence)."
    )
