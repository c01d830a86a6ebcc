"""The checkpoint file: safetensors with JSON metadata, so opening one runs no code."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ..atomic import replacing
from ..errors import AmrError

FORMAT_VERSION = 1
METADATA_KEY = "gr-amr-checkpoint"

Groups = dict[str, dict[str, Tensor]]


@dataclass(frozen=True)
class Checkpoint:
    """A run's state on disk. `identity` stands for the run's data and settings: no other run may resume from it."""

    path: Path
    identity: str
    interval: float = 10.0  # s between writes
    _parts: list["Checkpoint"] = field(default_factory=list)

    def part(self, name: str) -> "Checkpoint":
        """A file of its own for one stage of the run."""
        self._parts.append(Checkpoint(self.path.with_name(f"{self.path.name}-{name}"), self.identity))
        return self._parts[-1]

    def remove(self) -> None:
        """With its parts."""
        for checkpoint in [self, *self._parts]:
            checkpoint.path.unlink(missing_ok=True)

    def write(self, groups: Groups, state: dict[str, Any]) -> None:
        tensors = {
            f"{group}/{name}": tensor.detach().cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        metadata = json.dumps({"format_version": FORMAT_VERSION, "identity": self.identity, "state": state})
        with replacing(self.path) as partial:
            partial.write_bytes(save(tensors, {METADATA_KEY: metadata}))

    def read(self) -> tuple[Groups, dict[str, Any]] | None:
        """What `write` was given, or None if there is no checkpoint."""
        if not self.path.exists():
            return None
        groups: Groups = {}
        try:
            with safe_open(self.path, "pt") as file:
                metadata = json.loads(file.metadata()[METADATA_KEY])
                for key in file.keys():  # noqa: SIM118 (not a dict)
                    group, name = key.split("/", 1)
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
            newer, identity, state = (
                metadata["format_version"] > FORMAT_VERSION,
                metadata["identity"],
                metadata["state"],
            )
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise AmrError(f"{self.path} is not a whole checkpoint; delete it to start again") from error
        if newer:
            raise AmrError(f"{self.path} has checkpoint format {metadata['format_version']}; upgrade gr-amr to resume")
        if identity != self.identity:
            raise AmrError(
                f"{self.path} is from a run with other data or settings; repeat that command to resume it, "
                "or delete the file to start again"
            )
        return groups, state
