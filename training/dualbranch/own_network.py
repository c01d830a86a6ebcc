"""A user's own network as the two students."""

import hashlib
import inspect
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from ...errors import AmrError, cause
from ...models.student_pair import unit_power

PROBE_FRAMES = 3  # not 2, which is also the size of the next axis


class OwnPair(nn.Module):
    """Frames of batch × 2 × length, at any scale, to logits of batch × 2 students × classes."""

    def __init__(self, students: list[nn.Module]) -> None:
        super().__init__()
        self.students = nn.ModuleList(students)

    def forward(self, frames: Tensor) -> Tensor:
        frames = unit_power(frames)
        return torch.stack([student(frames) for student in self.students], dim=1)


@dataclass(frozen=True)
class OwnNetwork:
    build: Callable[..., nn.Module]
    name: str
    identity: str  # changes with its file, so that a run is not resumed with another network

    @classmethod
    def load(cls, text: str) -> "OwnNetwork":
        """From FILE.py:CLASS. It runs that file, which may import its neighbours."""
        file, _, name = text.rpartition(":")
        if not (file and name.isidentifier()):
            raise AmrError(f"--arch {text!r} is not FILE.py:CLASS, as in net.py:MyNet")
        digest = hashlib.sha256(Path(file).read_bytes()).hexdigest()
        sys.path.append(str(Path(file).absolute().parent))
        try:
            build = runpy.run_path(file, run_name="own_network").get(name)  # TorchScript needs a plain module name
        except Exception as error:
            raise AmrError(f"{file} fails when it is run: {cause(error)}") from error
        if not (isinstance(build, type) and issubclass(build, nn.Module)):
            raise AmrError(f"{file} has no torch.nn.Module named {name}")
        return cls(build, name, f"{name} {digest}")

    def pair(self, classes: int, frame_length: int) -> OwnPair:
        """Two of it, each with its own random weights."""
        told = {"frame_length": frame_length} if "frame_length" in inspect.signature(self.build).parameters else {}
        rule = f"{self.name}(classes) must turn frames of batch × 2 × {frame_length} into logits of batch × {classes}"
        try:
            pair = OwnPair([self.build(classes, **told) for _ in range(2)]).eval()
            shape = tuple(pair(torch.randn(PROBE_FRAMES, 2, frame_length)).shape)
        except Exception as error:
            raise AmrError(f"{rule}, but fails: {cause(error)}") from error
        if shape != (PROBE_FRAMES, 2, classes):
            raise AmrError(f"{rule}, but gives {(shape[0], *shape[2:])} for {PROBE_FRAMES} frames")
        return pair
