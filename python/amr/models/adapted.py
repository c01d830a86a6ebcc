"""The network that `gr_amr adapt` writes: two students that read a frame's signature, in front of `field`."""

import torch
from torch import Tensor, nn

from .field_cascade import FieldCascade
from .signature import SIGNATURE, Signature, traits
from .student_pair import INITIALISERS, initialise

HIDDEN = 64
GAIN = 6.0  # brings the elements of a unit vector near the size that the initialisers expect


class SignatureStudents(nn.Module):
    """Signatures to logits of batch × 2 students × (the user's classes, then all other signals as one)."""

    def __init__(self, taught: int) -> None:
        super().__init__()
        self.pair = nn.ModuleList(
            nn.Sequential(nn.Linear(SIGNATURE, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, taught + 1)) for _ in INITIALISERS
        )
        for student, initialiser in zip(self.pair, INITIALISERS, strict=True):
            initialise(student, initialiser)

    def forward(self, signatures: Tensor) -> Tensor:
        return torch.stack([student(GAIN * signatures) for student in self.pair], dim=1)


class Adapted(nn.Module):
    """Frames to log-probabilities of batch × 2 students × classes. The first `taught` classes are the user's.

    What a student leaves to other signals is shared out as `field` says. `routes` gives the class that each of
    `field`'s goes to.
    """

    shares: Tensor
    temperature: Tensor

    def __init__(self, classes: int, taught: int, routes: list[int]) -> None:
        super().__init__()
        self.field, self.signature, self.students = FieldCascade(len(routes)), Signature(), SignatureStudents(taught)
        self.register_buffer("temperature", torch.ones(()))
        self.register_buffer("shares", torch.eye(classes)[[*range(taught), *routes]], persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        found, field_scores = traits(self.field, frames)
        return self.decide(self.signature(found), field_scores)

    def decide(self, signatures: Tensor, field_scores: Tensor) -> Tensor:
        chances = (self.students(signatures) / self.temperature).softmax(dim=2)
        chances = torch.cat([chances[..., :-1], chances[..., -1:] * field_scores.exp()[:, None]], dim=2)
        return (chances @ self.shares).clamp(min=1e-12).log()
