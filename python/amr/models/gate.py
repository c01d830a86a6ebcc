"""The cascade's uncertainty gate."""

import torch
from torch import Tensor, nn
from torch.nn import functional

LARGEST_GAP = 60  # between logits; beyond it the exponential overflows, or is denormal and slow


class DropoutGate(nn.Module):
    """A Monte Carlo dropout classifier that says how far it doubts another network's answer.

    The masks are drawn once and stored, so a frame's uncertainty does not depend on its batch or on the run.
    """

    masks: Tensor

    def __init__(self, inputs: int, classes: int, hidden: int = 96, passes: int = 30, dropout: float = 0.3) -> None:
        super().__init__()
        self.dropout = dropout
        self.hidden = nn.Linear(inputs, hidden)
        self.output = nn.Linear(hidden, classes)
        self.register_buffer("masks", functional.dropout(torch.ones(passes, hidden), dropout))

    def logits(self, features: Tensor) -> Tensor:
        """One pass with a fresh mask, for training."""
        return self.output(functional.dropout(self.hidden(features).relu(), self.dropout))

    def forward(self, features: Tensor, answer: Tensor) -> Tensor:
        """The RMS shortfall from 1 of the probability that the passes give to class `answer`.

        That joins their spread, which is the paper's score, with their mean doubt, which the spread misses.
        """
        # Every pass in one product, with the passes innermost, since a softmax along a short last axis is slow.
        weights = self.output.weight[:, None] * self.masks
        logits = functional.linear(self.hidden(features).relu(), weights.flatten(0, 1)).reshape(-1, *weights.shape[:2])
        logits = logits + self.output.bias[:, None]
        chosen = (logits * functional.one_hot(answer, self.output.out_features)[:, :, None].float()).sum(dim=1)
        support = 1 / (logits - chosen[:, None]).clamp(-LARGEST_GAP, LARGEST_GAP).exp().sum(dim=1)
        return ((1 - support) ** 2).mean(dim=1).sqrt()
