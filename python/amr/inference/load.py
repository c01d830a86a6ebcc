"""`amr.load_model`."""

from pathlib import Path

from ..models.model_file import read_model
from .cascade import Cascade
from .classifier import Classifier
from .students import Students


def load_model(name: str | Path = "field", device: str = "auto") -> Classifier:
    """A shipped model (by name) or a model file (by path), compiled for `auto`, `cpu` or `cuda`."""
    network, info = read_model(name)
    return (Cascade if hasattr(network, "expert") else Students)(network, info, device)
