"""The checkpoint file, from which training resumes."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from torch import Tensor

from ..errors import AmrError
from ..models.tensor_file import TensorFile

CHECKPOINT_FILE = TensorFile("checkpoint", "gr-amr-checkpoint", format_version=1, remedy="delete it to start again")

Groups = dict[str, dict[str, Tensor]]


@dataclass(frozen=True)
class Checkpoint:
    """A run's state on disk. `identity` stands for the run's data and settings: no other run may resume from it."""

    path: Path
    identity: str
    interval: float = 10.0  # s between writes
    _parts: list["Checkpoint"] = field(default_factory=list)

    @classmethod
    def beside(cls, model: Path, identity: str) -> "Checkpoint":
        return cls(model.with_name(f"{model.name}.checkpoint"), identity)

    def part(self, name: str) -> "Checkpoint":
        """A file of its own for one stage of the run."""
        self._parts.append(Checkpoint(self.path.with_name(f"{self.path.name}-{name}"), self.identity))
        return self._parts[-1]

    def remove(self) -> None:
        """With its parts."""
        for checkpoint in [self, *self._parts]:
            checkpoint.path.unlink(missing_ok=True)

    def write(self, groups: Groups, state: dict[str, Any]) -> None:
        tensors = {f"{group}/{name}": tensor for group, members in groups.items() for name, tensor in members.items()}
        CHECKPOINT_FILE.write(self.path, tensors, {"identity": self.identity, "state": state})

    def understanding(self) -> AbstractContextManager[None]:
        """Around restoring what was read."""
        return CHECKPOINT_FILE.understanding(self.path)

    def read(self) -> tuple[Groups, dict[str, Any]] | None:
        """What `write` was given, or None if there is no checkpoint."""
        if not self.path.exists():
            return None
        tensors, fields = CHECKPOINT_FILE.read(self.path)
        with self.understanding():
            if fields["identity"] != self.identity:
                raise AmrError(
                    f"{self.path} is from a run with other data or settings; repeat that command to resume it, "
                    "or delete the file to start again"
                )
            groups: Groups = {}
            for key, tensor in tensors.items():
                group, name = key.split("/", 1)
                groups.setdefault(group, {})[name] = tensor
            return groups, fields["state"]
