"""The cascade's uncertainty gate."""

import torch
from torch import Tensor, nn
from torch.nn import functional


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
        probabilities = self.output(self.hidden(features).relu()[:, None] * self.masks).softmax(dim=2)
        support = (probabilities * functional.one_hot(answer, self.output.out_features)[:, None]).sum(dim=2)
        return ((1 - support) ** 2).mean(dim=1).sqrt()
