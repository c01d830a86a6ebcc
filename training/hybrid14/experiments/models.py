"""The models that an experiment measures."""

from collections.abc import Iterator
from pathlib import Path

from ....errors import AmrError
from ....inference.cascade import Cascade
from ....inference.load import load_model
from ....models.runner import choose_device
from ...dataset import Dataset
from ..paper import Network, train_network
from .setting import Setting


def given_models(setting: Setting, data: Dataset) -> Iterator[tuple[str, Cascade]]:
    for model in setting.models:
        classifier = load_model(model, setting.device)
        if not isinstance(classifier, Cascade) or classifier.labels[: len(data.labels)] != data.labels:
            raise AmrError(f"model {model!r} was not trained on `gr_amr generate hybrid14`")
        yield Path(model).stem, classifier


def trained(network: Network, setting: Setting, data: Dataset) -> Network:
    """One of the paper's networks, trained at the experiment's scale."""
    train_network(network.to(choose_device(setting.device)), data, setting.epochs, setting.seed)
    return network
