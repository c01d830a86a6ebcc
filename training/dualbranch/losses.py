"""Stability and the losses. Logits and probabilities are batch × 2 students × classes; equations are the paper's."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Objective:
    """The loss on unlabelled frames. The defaults are the paper's, and the three switches are its ablation."""

    dual_student: bool = True  # each student teaches the other
    stability: bool = True  # only on frames where it is stable
    consistency: bool = True  # each student's two views agree
    weight: float = 5.0  # λ
    first_threshold: float = 0.8
    last_threshold: float = 0.95
    threshold_epochs: int = 50
    hard_weight: float = 0.0  # if not 0, the weight of a cross-entropy that takes the place of Eq. 16

    @property
    def uses_unlabelled(self) -> bool:
        return self.dual_student or self.consistency

    def threshold(self, epoch: int) -> float:
        """Eq. 19: ξ."""
        rise = min(epoch / self.threshold_epochs, 1)
        return self.first_threshold + (self.last_threshold - self.first_threshold) * rise


def stable(weak: Tensor, strong: Tensor, threshold: float) -> Tensor:
    """Eq. 13 and 14: batch × 2, true where a student gives both views one class with probability above ξ."""
    (weak_top, weak_class), (strong_top, strong_class) = weak.max(2), strong.max(2)
    return (weak_class == strong_class) & (weak_top > threshold) & (strong_top > threshold)


def consistency_loss(weak: Tensor, strong: Tensor) -> Tensor:
    """Eq. 15, on probabilities."""
    return (weak - strong).square().mean((0, 2)).sum()


def cross_student_loss(weak: Tensor, strong: Tensor, teaches: Tensor) -> Tensor:
    """Eq. 16, on probabilities: where a student `teaches`, its weak view is the target of the other's strong view."""
    return ((weak.detach() - strong.flip(1)).square().mean(2) * teaches).mean(0).sum()


def pseudo_label_loss(weak: Tensor, strong_logits: Tensor, teaches: Tensor) -> Tensor:
    """Eq. 16 with cross-entropy on the teacher's class, whose gradient does not fade when the pupil is far off."""
    losses = functional.cross_entropy(strong_logits.flip(1).transpose(1, 2), weak.argmax(2), reduction="none")
    return (losses * teaches).mean(0).sum()


def labelled_loss(logits: Tensor, classes: Tensor) -> Tensor:
    """Eq. 17."""
    return -logits.log_softmax(2).take_along_dim(classes[:, None, None], 2).mean(0).sum()


def unlabelled_loss(
    weak_logits: Tensor, strong_logits: Tensor, objective: Objective, epoch: int
) -> tuple[Tensor, Tensor]:
    """What Eq. 18 adds to Eq. 17, and where each student taught, batch × 2."""
    weak, strong = weak_logits.softmax(2), strong_logits.softmax(2)
    teaches = stable(weak, strong, objective.threshold(epoch))
    if not objective.stability:
        teaches = torch.ones_like(teaches)
    loss = weak.new_zeros(())
    if objective.consistency:
        loss = loss + objective.weight * consistency_loss(weak, strong)
    if objective.dual_student and objective.hard_weight:
        loss = loss + objective.hard_weight * pseudo_label_loss(weak, strong_logits, teaches)
    elif objective.dual_student:
        loss = loss + objective.weight * cross_student_loss(weak, strong, teaches)
    return loss, teaches
