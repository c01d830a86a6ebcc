"""Two students of one architecture that start from different initialisations."""

import torch
from torch import Tensor, nn

from ..errors import AmrError
from .compact import CompactFront, CompactStudent
from .initialisation import INITIALISERS, initialise
from .mcldnn import Mcldnn

SHORTEST_FRAME, LONGEST_FRAME = 32, 4096
FEWEST_SYMBOLS = 4


def unit_power(frames: Tensor) -> Tensor:
    """Frames of batch × 2 × length, each scaled so that I² + Q² averages 1. Silence stays silence."""
    frames = frames / frames.abs().amax((1, 2), keepdim=True).clamp(min=1e-37)  # or the squares leave float32's range
    return frames * (2 * frames.square().mean((1, 2), keepdim=True)).clamp(min=1e-12).rsqrt()


class StudentPair(nn.Module):
    """Float32 frames of batch × 2 × length, at any scale, to logits of batch × 2 students × classes."""

    def __init__(
        self, classes: int, backbone: str = "compact", frame_length: int = 128, samples_per_symbol: float = 8
    ) -> None:
        super().__init__()
        if backbone not in ("compact", "mcldnn"):
            raise AmrError(f"backbone {backbone!r} is not one of compact, mcldnn")
        if not SHORTEST_FRAME <= frame_length <= LONGEST_FRAME:
            raise AmrError(f"frames of {frame_length} samples do not fit; give {SHORTEST_FRAME} to {LONGEST_FRAME}")
        if not 2 <= samples_per_symbol <= frame_length / FEWEST_SYMBOLS:
            raise AmrError(
                f"{samples_per_symbol} samples a symbol do not suit frames of {frame_length} samples; "
                f"give 2 to {frame_length / FEWEST_SYMBOLS:g}"
            )
        compact = backbone == "compact"
        self.front = CompactFront(frame_length, samples_per_symbol) if compact else nn.Identity()
        self.students = nn.ModuleList((CompactStudent if compact else Mcldnn)(classes) for _ in INITIALISERS)
        for student, initialiser in zip(self.students, INITIALISERS, strict=True):
            initialise(student, initialiser)

    def embed(self, frames: Tensor) -> list[Tensor]:
        """Each student's last hidden layer, batch × features."""
        with torch.autocast("cuda", enabled=False):  # eighth moments and weak sidebands need all of float32
            shared = self.front(unit_power(frames))
        return [student(shared) for student in self.students]

    def forward(self, frames: Tensor) -> Tensor:
        pairs = zip(self.students, self.embed(frames), strict=True)
        return torch.stack([student.get_submodule("head")(embedding) for student, embedding in pairs], 1)
