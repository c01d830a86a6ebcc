"""The network that `gr_amr adapt` writes: two students that read a frame's signature, in front of `field`."""

import torch
from torch import Tensor, nn

from .field_cascade import FieldCascade
from .initialisation import INITIALISERS, initialise
from .signature import SIGNATURE, Signature, traits

HIDDEN, LANDMARKS = 64, 128
BORDER_WIDTH = 0.02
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


class Head(nn.Module):
    """Signatures to probabilities, shaped as the students' logits.

    Students extend a class as far as nothing contradicts it. So each class also has landmarks, and gives way to the
    other signals where a signature is less like the nearest of them than its `border`.
    """

    landmarks: Tensor
    border: Tensor
    temperature: Tensor

    def __init__(self, taught: int) -> None:
        super().__init__()
        self.students = SignatureStudents(taught)
        self.register_buffer("landmarks", torch.zeros(taught, LANDMARKS, SIGNATURE))
        self.register_buffer("border", torch.zeros(taught))
        self.register_buffer("temperature", torch.ones(()))

    def forward(self, signatures: Tensor) -> Tensor:
        likeness = (signatures @ self.landmarks.flatten(0, 1).T).unflatten(1, (-1, LANDMARKS)).amax(dim=2)
        inside = torch.sigmoid((likeness - self.border) / BORDER_WIDTH)[:, None]
        chances = (self.students(signatures) / self.temperature).softmax(dim=2)
        taught, other = chances[..., :-1], chances[..., -1:]
        return torch.cat([taught * inside, other + (taught * (1 - inside)).sum(dim=2, keepdim=True)], dim=2)


class Adapted(nn.Module):
    """Frames to log-probabilities of batch × 2 students × classes. The first `taught` classes are the user's.

    What a student leaves to other signals is shared out as `field` says. `routes` gives the class that each of
    `field`'s goes to, and `revision` is that of `field`.
    """

    shares: Tensor

    def __init__(self, classes: int, taught: int, routes: list[int], revision: int = 1) -> None:
        super().__init__()
        self.field = FieldCascade(len(routes), revision)
        self.signature, self.head = Signature(self.field), Head(taught)
        self.register_buffer("shares", torch.eye(classes)[[*range(taught), *routes]], persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        found, field_scores = traits(self.field, frames)
        return self.routed(self.head(self.signature(found)), field_scores)

    def routed(self, chances: Tensor, field_scores: Tensor) -> Tensor:
        chances = torch.cat([chances[..., :-1], chances[..., -1:] * field_scores.exp()[:, None]], dim=2)
        return (chances @ self.shares).clamp(min=1e-12).log()
