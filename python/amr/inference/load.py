"""`amr.load_model`."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import AmrError
from ..models.catalogue import find_model
from ..models.model_file import read_model
from .cascade import Cascade
from .classifier import Classifier
from .students import Students
from .torchscript import SUFFIXES, load_torchscript


def load_model(
    name: str | Path = "field",
    device: str = "auto",
    labels: Sequence[str] | None = None,
    frame_length: int | None = None,
) -> Classifier:
    """A shipped model (by name), a model file or a TorchScript file, compiled for `auto`, `cpu` or `cuda`.

    A TorchScript file is a program, so only a name that ends in one of `SUFFIXES` is opened as one. It needs
    `labels` and `frame_length` unless it carries them. For any other model they must be its own, if given.
    """
    if isinstance(labels, str):
        raise AmrError(f"labels {labels!r} is one string; give a list of names")
    path, labels = find_model(name), None if labels is None else list(labels)
    if path.suffix.lower() == ".onnx":
        raise AmrError(f"{path} is for ONNX Runtime; give the model that it was exported from, or a TorchScript file")
    if path.suffix.lower() in SUFFIXES and not _is_safetensors(path):
        classifier = load_torchscript(path, device, labels, frame_length)
    else:
        network, info = read_model(path)
        classifier = (Cascade if hasattr(network, "expert") else Students)(network, info, device)
    if frame_length not in (None, classifier.frame_length):
        raise AmrError(
            f"frame_length is {frame_length}, but model {str(name)!r} takes vectors of "
            f"{classifier.frame_length} samples; use that length here and upstream"
        )
    if labels and labels != classifier.labels:
        raise AmrError(f"model {str(name)!r} has labels of its own; give labels only with your own TorchScript file")
    return classifier


def _is_safetensors(path: Path) -> bool:
    """A model file may have any name. Its JSON header follows eight bytes of length."""
    with path.open("rb") as file:
        return file.read(10)[8:] == b'{"'
