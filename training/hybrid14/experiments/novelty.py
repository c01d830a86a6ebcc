"""Modulations that were left out of training, against the known ones."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score

from ....inference.pooling import REJECTED
from .models import given_models
from .setting import Chart, Setting, by_label, percent


def _auroc(known: np.ndarray, novel: np.ndarray) -> float:
    return 100 * roc_auc_score(np.arange(len(known) + len(novel)) >= len(known), np.r_[known, novel])


def run(setting: Setting) -> Iterator[Chart]:
    test, left_out = setting.test(), setting.test("left-out")
    aurocs, rejections = {}, {}
    for name, model in given_models(setting, test):
        known, novel = model.predict(test.frames), model.predict(left_out.frames)
        groups = {label: left_out.classes == index for index, label in enumerate(left_out.labels)}
        aurocs[name] = {label: _auroc(known.novelty, novel.novelty[rows]) for label, rows in groups.items()}
        aurocs[name]["all"] = _auroc(known.novelty, novel.novelty)
        rejected = novel.classes == REJECTED
        rejections[name] = by_label(rejected, left_out) | {"all": percent(rejected)}
    yield Chart("Left-out against known", "modulation", "AUROC (%)", aurocs)
    yield Chart("Left-out frames called unknown", "modulation", "%", rejections)
