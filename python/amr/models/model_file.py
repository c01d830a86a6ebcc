"""The model file: a network's weights, and what is needed to build and use it."""

import math
from dataclasses import asdict, dataclass, field
from importlib import import_module
from numbers import Real
from pathlib import Path
from typing import Any

from torch import nn

from ..errors import AmrError
from ..limits import LONGEST_FRAME, checked_count
from .catalogue import find_model
from .tensor_file import TensorFile

MODEL_FILE = TensorFile("gr-amr model", "gr-amr", format_version=1, remedy="get it or train it again")
MOST_LABELS = 1000
LARGEST_SETTING = 4096  # of any number or list in a config; they size the network before its weights are seen
THRESHOLD_RANGES = {"temperature": (1e-3, 1e3), "independence": (0, 1)}  # the others may be any number

# Each class is built as Class(classes, **config) and takes float32 frames of batch × 2 × length, I then Q.
ARCHITECTURES = {
    "adapted": ("adapted", "Adapted"),
    "field_cascade": ("field_cascade", "FieldCascade"),
    "hybrid_cascade": ("hybrid_cascade", "HybridCascade"),
    "paper_cascade": ("paper_cascade", "PaperCascade"),
    "student_pair": ("student_pair", "StudentPair"),
}


def _check_number(name: str, value: Any, least: float, most: float) -> None:
    if not (isinstance(value, Real) and least <= float(value) <= most):
        raise AmrError(f"{name:.40} is {value!r:.40}, but must be a number from {least:g} to {most:g}")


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

    def __post_init__(self) -> None:
        if not (isinstance(self.labels, list | tuple) and all(isinstance(label, str) for label in self.labels)):
            raise AmrError(f"labels {self.labels!r:.40} are not a list of names")
        checked_count("the number of labels", len(self.labels), 1, MOST_LABELS)
        checked_count("frame_length", self.frame_length, 1, LONGEST_FRAME)
        _check_number("oversampling", self.oversampling, 0, LONGEST_FRAME)
        for name, value in self.thresholds.items():
            _check_number(f"the {name} threshold", value, *THRESHOLD_RANGES.get(name, (-math.inf, math.inf)))
        for name, value in self.config.items():
            if not isinstance(value, str):
                _check_number(name, len(value) if isinstance(value, list) else value, 0, LARGEST_SETTING)


def build_network(info: ModelInfo) -> nn.Module:
    """An untrained network of the architecture that `info` names."""
    module, name = ARCHITECTURES[info.architecture]
    return getattr(import_module(f".{module}", __package__), name)(len(info.labels), **info.config)


def write_model(path: Path, network: nn.Module, info: ModelInfo) -> None:
    """Weights that half precision holds exactly are stored in it."""
    weights = {
        name: values.half() if values.dim() > 1 and (values.half() == values).all() else values
        for name, values in network.state_dict().items()
    }
    MODEL_FILE.write(path, weights, asdict(info))


def read_model(name: str | Path) -> tuple[nn.Module, ModelInfo]:
    """The network, in evaluation mode, and metadata of a shipped model or a model file."""
    path = find_model(name)
    weights, fields = MODEL_FILE.read(path)
    with MODEL_FILE.understanding(path):
        try:
            info = ModelInfo(**fields)
            if info.architecture not in ARCHITECTURES:
                raise AmrError(f"its architecture {info.architecture!r:.40} is unknown; upgrade gr-amr")
            network = build_network(info)
        except AmrError as error:
            raise AmrError(f"cannot use {path}: {error}") from error
        network.load_state_dict(weights)
    return network.eval(), info
