"""The training report: a JSON file beside a model, with its history and its scores."""

import hashlib
import json
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..atomic import replacing
from .dataset import Dataset
from .stored_frames import in_parts

FORMAT_VERSION = 1


def report_path(model: Path) -> Path:
    return model.with_suffix(".training.json")


def dataset_digest(dataset: Dataset) -> str:
    digest = hashlib.sha256(json.dumps(dataset.labels).encode())
    for array in chain(in_parts(dataset.frames), [dataset.classes.astype(np.int64), dataset.snr]):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def _model_digest(model: Path) -> str:
    return hashlib.sha256(model.read_bytes()).hexdigest()


def write_report(model: Path, report: dict[str, Any]) -> None:
    fields = {"format_version": FORMAT_VERSION, "model_sha256": _model_digest(model), **report}
    with replacing(report_path(model)) as partial:
        partial.write_text(json.dumps(fields, indent=1) + "\n")


def read_report(model: Path) -> dict[str, Any] | None:
    """The report on exactly this model file, or None if there is none that this version can read."""
    try:
        report = json.loads(report_path(model).read_text())
        fits = report["format_version"] <= FORMAT_VERSION and report["model_sha256"] == _model_digest(model)
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return None
    return report if fits else None
