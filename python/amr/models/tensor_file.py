"""What models and checkpoints are stored in: safetensors with versioned JSON metadata. Opening one runs no code."""

import json
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ..atomic import replacing
from ..errors import AmrError, refusing

LARGEST_FILE = 1 << 30  # bytes


def _first_broken(tensors: Mapping[str, Tensor]) -> str | None:
    return next((name for name, tensor in tensors.items() if not torch.isfinite(tensor).all()), None)


class TensorFile(NamedTuple):
    """One kind of such file."""

    kind: str  # in messages
    metadata_key: str
    format_version: int
    remedy: str  # for one that is damaged

    def write(self, path: Path, tensors: Mapping[str, Tensor], fields: Mapping[str, Any]) -> None:
        stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
        if name := _first_broken(stored):
            raise AmrError(f"{path} was not written: training diverged, and {name} is NaN or infinite")
        metadata = json.dumps({"format_version": self.format_version, **fields})
        with replacing(path) as partial:
            partial.write_bytes(save(stored, {self.metadata_key: metadata}))

    def understanding(self, path: Path) -> AbstractContextManager[None]:
        """Around any use of what was read, which may not be what was written."""
        return refusing(f"{path} is not a whole {self.kind}; {self.remedy}", SafetensorError)

    def read(self, path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
        if path.stat().st_size > LARGEST_FILE:
            raise AmrError(f"{path} is larger than the {LARGEST_FILE >> 30} GiB that a {self.kind} may be")
        with self.understanding(path), safe_open(path, "pt") as file:
            fields = json.loads(file.metadata()[self.metadata_key])
            if (version := fields.pop("format_version")) > self.format_version:
                raise AmrError(f"{path} has format {version}; upgrade gr-amr, which reads up to {self.format_version}")
            # Copies, since the file is mapped and may be replaced.
            tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118 (not a dict)
            if name := _first_broken(tensors):
                raise ValueError(f"{name} is NaN or infinite")
        return tensors, fields
