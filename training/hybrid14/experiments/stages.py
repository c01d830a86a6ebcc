"""Each stage alone, and the cascade at its own threshold and at others."""

import timeit
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from ....inference.cascade import Cascade
from ....models.model_file import read_model
from ....models.runner import choose_device
from ...calibration import Stages
from ...dataset import Dataset
from ..paper import answers, features_of
from ..recipes import GATES
from .models import given_models
from .setting import Chart, Setting, by_label, by_snr, percent

TIMED_FRAMES = 64
CLEAR_SNR = 5  # dB


def _milliseconds(model: Cascade, frames: np.ndarray, threshold: float) -> float:
    """For one frame."""
    kept, model.thresholds["expert"] = model.thresholds["expert"], threshold
    times = timeit.repeat(lambda: model.evidence(frames), number=1, repeat=3)
    model.thresholds["expert"] = kept
    return 1e3 * min(times) / len(frames)


def _gate_alone(model: str, setting: Setting, data: Dataset) -> np.ndarray:
    gate: Any = read_model(model)[0].get_submodule("fast.gate").to(choose_device(setting.device))
    return answers(gate, features_of(gate, data.frames))


def run(setting: Setting) -> Iterator[Chart]:
    data = setting.test()
    clear = np.flatnonzero(data.snr >= CLEAR_SNR)
    curves: dict[str, dict[str, Any]] = defaultdict(dict)
    for given, (name, model) in zip(setting.models, given_models(setting, data), strict=True):
        threshold, decide = model.thresholds["expert"], model.judge.decide
        stages = Stages(model, data.frames, with_expert=threshold < 1)
        fast = stages.fast.log_probabilities.argmax(axis=1)
        said = {"fast path": fast, "cascade": decide(stages.gated(threshold)).classes}
        if threshold < 1:
            said["expert"] = stages.expert.log_probabilities.argmax(axis=1)
        if model.info.architecture == "paper_cascade":
            said["gate"] = _gate_alone(given, setting, data)
        for stage, classes in said.items():
            right = classes == data.classes
            curves["snr"][f"{name}: {stage}"] = by_snr(right, data)
            curves["recall"][f"{name}: {stage}"] = by_label(right[clear], data.take(clear))

        wrong, uncertainty = fast != data.classes, stages.fast.uncertainty
        curves["gate"][name] = {
            "AUROC for the fast path's errors": 100 * roc_auc_score(wrong, uncertainty),
            "frames to the expert": percent(uncertainty > threshold),
            "rejected": percent(said["cascade"] < 0),
            "fast path's errors mended": percent((said["cascade"] == data.classes)[wrong]),
        }
        if threshold < 1:
            alone, both = (_milliseconds(model, data.frames[:TIMED_FRAMES], gate) for gate in (np.inf, -1))
            for gate in (-1, *GATES):
                accuracy = percent(decide(stages.gated(gate)).classes == data.classes)
                share = float(np.mean(uncertainty > gate))
                curves["cost"].setdefault(name, {})[alone + share * (both - alone)] = accuracy
                curves["gates"].setdefault(f"{name}: accuracy", {})[f"{max(gate, 0):g}"] = accuracy
                curves["gates"].setdefault(f"{name}: to the expert", {})[f"{max(gate, 0):g}"] = 100 * share
    yield Chart("Accuracy of each stage", "SNR (dB)", "accuracy (%)", curves["snr"])
    yield Chart(f"Recall from {CLEAR_SNR} dB up", "class", "recall (%)", curves["recall"])
    yield Chart("The gate", "measure", "%", curves["gate"])
    yield Chart("The threshold", "τ", "%", curves["gates"])
    yield Chart("Accuracy against cost", "ms a frame", "accuracy (%)", curves["cost"], logarithmic=True)
