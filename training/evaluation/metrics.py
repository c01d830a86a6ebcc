"""Scores from true labels and answers, which are matched by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np

CALIBRATION_BINS = 15


def expected_calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over bins of confidence of equal width."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, right - confidence)).sum() / len(right))


def score(
    labels: Sequence[str],
    classes: np.ndarray,
    snr: np.ndarray,
    answers: Sequence[str],
    answered: np.ndarray,
    confidence: np.ndarray,
) -> dict[str, Any]:
    """`classes` index `labels`, the truth; `answered` indexes `answers`, whose names may repeat."""
    present = np.unique(classes)
    rows = [labels[index] for index in present]
    columns = list(dict.fromkeys([*rows, *(answers[index] for index in np.unique(answered))]))
    row = np.searchsorted(present, classes)
    column = np.array([columns.index(name) if name in columns else -1 for name in answers])[answered]
    counts = np.zeros((len(rows), len(columns)), int)
    np.add.at(counts, (row, column), 1)
    right = row == column
    levels = np.round(snr).astype(int)
    return {
        "accuracy": float(right.mean()),
        "examples": len(right),
        "expected_calibration_error": expected_calibration_error(confidence, right),
        "by_snr": {str(level): float(right[levels == level].mean()) for level in np.unique(levels)},
        "by_label": dict(zip(rows, (counts.diagonal() / counts.sum(1)).tolist(), strict=True)),
        "confusion": {"true": rows, "predicted": columns, "counts": counts.tolist()},
    }
