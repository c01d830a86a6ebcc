"""The model file: safetensors weights with JSON metadata. Opening one runs no code."""

import json
from dataclasses import asdict, dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from ..atomic import replacing
from ..errors import AmrError
from .catalogue import find_model

FORMAT_VERSION = 1
METADATA_KEY = "gr-amr"

# Each class is built as Class(classes, **config) and takes float32 frames of batch × 2 × length, I then Q.
ARCHITECTURES = {
    "adapted": ("adapted", "Adapted"),
    "field_cascade": ("field_cascade", "FieldCascade"),
    "hybrid_cascade": ("hybrid_cascade", "HybridCascade"),
    "paper_cascade": ("paper_cascade", "PaperCascade"),
    "student_pair": ("student_pair", "StudentPair"),
}


@dataclass(frozen=True)
class ModelInfo:
    """What a model file says about its network."""

    architecture: str
    labels: list[str]
    frame_length: int
    oversampling: float  # frame rate ÷ occupied bandwidth of the training signals
    config: dict[str, Any] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)
    command: str = ""
    seed: int = 0


def build_network(info: ModelInfo) -> nn.Module:
    """An untrained network of the architecture that `info` names."""
    module, name = ARCHITECTURES[info.architecture]
    return getattr(import_module(f".{module}", __package__), name)(len(info.labels), **info.config)


def write_model(path: Path, network: nn.Module, info: ModelInfo) -> None:
    weights = {name: tensor.detach().cpu().contiguous() for name, tensor in network.state_dict().items()}
    metadata = json.dumps({"format_version": FORMAT_VERSION, **asdict(info)})
    with replacing(path) as partial:
        partial.write_bytes(save(weights, {METADATA_KEY: metadata}))


def read_model(name: str | Path) -> tuple[nn.Module, ModelInfo]:
    """The network, in evaluation mode, and metadata of a shipped model or a model file."""
    path = find_model(name)
    try:
        with safe_open(path, "pt") as file:
            fields = json.loads(file.metadata()[METADATA_KEY])
            version = fields.pop("format_version")
            if version > FORMAT_VERSION:
                raise AmrError(f"{path} has model format {version}; upgrade gr-amr, which reads up to {FORMAT_VERSION}")
            info = ModelInfo(**fields)
            network = build_network(info)
            network.load_state_dict({key: file.get_tensor(key) for key in file.keys()})  # noqa: SIM118 (not a dict)
    except AmrError:
        raise
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:160]
        raise AmrError(f"{path} is not a whole gr-amr model ({cause})") from error
    return network.eval(), info
