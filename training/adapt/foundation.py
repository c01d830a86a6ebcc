"""What every adaptation starts from: `field`, the signature trained on it, and signatures of signals of all kinds."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional

from ...atomic import replacing
from ...models.field_cascade import FieldCascade
from ...models.model_file import ModelInfo, read_model
from ...models.signature import Signature, traits

SHIPPED = Path(__file__).with_name("foundation.safetensors")
BATCH = 32  # frames at once, to stay in the cache
STEPS = 254  # to a unit, for signatures stored in eight bits; their elements are below 0.5


def read_field() -> tuple[FieldCascade, ModelInfo]:
    field, info = read_model("field")
    assert isinstance(field, FieldCascade)
    return field, info


def all_traits(field: FieldCascade, frames: Tensor) -> tuple[Tensor, Tensor]:
    """`traits` of any number of frames."""
    with torch.no_grad():
        found, scores = zip(*(traits(field, batch.float()) for batch in frames.split(BATCH)), strict=True)
    return torch.cat(found), torch.cat(scores)


def centres(signatures: Tensor) -> Tensor:
    """The one signature that stands for those along the last axis but one."""
    return functional.normalize(signatures.mean(dim=-2), dim=-1)


@dataclass(frozen=True)
class Foundation:
    field: FieldCascade
    info: ModelInfo  # of `field`
    signature: Signature
    others: Tensor  # signals × frames × SIGNATURE
    other_classes: Tensor  # indices into `info.labels`

    def read(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Each frame's signature, and the log-probabilities that `field` gives it."""
        found, scores = all_traits(self.field, frames)
        with torch.no_grad():
            return self.signature(found), scores


def write_foundation(path: Path, foundation: Foundation, command: str) -> None:
    tensors = {name: values.half() for name, values in foundation.signature.state_dict().items()}
    tensors["others"] = (foundation.others * STEPS).round().clamp(-127, 127).to(torch.int8)
    tensors["other_classes"] = foundation.other_classes.to(torch.int8)
    with replacing(path) as partial:
        partial.write_bytes(save(tensors, {"command": command}))


def read_foundation(path: Path = SHIPPED) -> Foundation:
    tensors, (field, info) = load_file(path), read_field()
    signature = Signature(field).eval()
    others, classes = functional.normalize(tensors.pop("others").float(), dim=2), tensors.pop("other_classes").long()
    signature.load_state_dict(tensors)
    return Foundation(field, info, signature, others, classes)
