"""Running any model over a dataset."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...errors import AmrError
from ...inference.classifier import Classifier
from ...inference.students import Students
from ...models.model_file import read_model
from ...models.student_pair import StudentPair
from ...results import UNKNOWN
from ..dataset import Dataset
from ..scoring import in_batches
from ..stored_frames import PART_VALUES
from .metrics import score

TSNE_POINTS = 2000
TSNE_PERPLEXITY = 30
TSNE_FEWEST = 4
SMALLEST_PROBABILITY = 1e-6
AT_ONCE = 256  # frames


def evaluate(classifier: Classifier, dataset: Dataset) -> dict[str, Any]:
    """Scores over signals where the dataset has them, and over frames where it does not."""
    if (length := dataset.frames.shape[2]) != classifier.frame_length:
        raise AmrError(
            f"the dataset's frames have {length} samples and the model's {classifier.frame_length}; "
            "choose a model for this dataset with --model"
        )
    signals = dataset.columns.get("signal")
    rows = np.arange(len(dataset)) if signals is None else np.flatnonzero(np.r_[True, np.diff(signals) != 0])
    classes, confidence = [], []
    for first, end in pairwise([*rows[:: max(1, PART_VALUES // length)], len(dataset)]):
        prediction = classifier.predict(dataset.frames[first:end], None if signals is None else signals[first:end])
        classes.append(prediction.classes)
        confidence.append(prediction.confidence)
    answers = [*classifier.labels, UNKNOWN]  # a rejection, −1, picks the last
    truth = dataset.labels, dataset.classes[rows], dataset.snr[rows]
    scores = score(*truth, answers, np.concatenate(classes), np.concatenate(confidence))
    return {**scores, "unit": "frame" if signals is None else "signal"}


def _features(model: str | Path, classifier: Classifier, frames: np.ndarray) -> np.ndarray:
    """Both students' last hidden layers; for other models, the log-probabilities."""
    network = read_model(model)[0] if isinstance(classifier, Students) else None  # a TorchScript file shows no layers
    if not isinstance(network, StudentPair):
        return np.log(classifier.predict(frames).probabilities + SMALLEST_PROBABILITY)
    return in_batches(lambda batch: torch.cat(network.embed(batch), 1), frames, AT_ONCE).numpy()


def tsne(model: str | Path, classifier: Classifier, dataset: Dataset, rng: np.random.Generator) -> dict[str, Any]:
    """A map of a random sample of the frames, as the model sees them."""
    from sklearn.manifold import TSNE

    if len(dataset) < TSNE_FEWEST:
        raise AmrError(f"t-SNE cannot map {len(dataset)} frames; give at least {TSNE_FEWEST}")
    sample = dataset.take(np.sort(rng.permutation(len(dataset))[:TSNE_POINTS]))
    perplexity = min(TSNE_PERPLEXITY, (len(sample) - 1) / 3)
    mapper = TSNE(perplexity=perplexity, init="pca", random_state=int(rng.integers(1 << 31)))
    x, y = mapper.fit_transform(_features(model, classifier, sample.frames[:])).astype(float).round(3).T.tolist()
    return {"x": x, "y": y, "label": [sample.labels[index] for index in sample.classes], "snr": sample.snr.tolist()}
