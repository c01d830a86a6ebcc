"""Correcting the scores of frames that were cut together by what they show as one stretch."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import log_softmax, logsumexp

from ..models.context import STRETCH, ContextNetwork
from ..models.model_file import read_model
from ..models.runner import Runner
from ..results import NOISE, UNKNOWN
from .pooling import SUREST_FRAME

SETTLED = np.log(0.95)  # a label that the frames give this probability needs no context


def runs_of(*columns: np.ndarray) -> list[slice]:
    """The runs of two or more rows that are equal in every column."""
    edges = np.flatnonzero(np.r_[True, np.any(np.diff(columns), axis=0), True]).tolist()
    return [slice(first, end) for first, end in pairwise(edges) if end - first > 1]


def stretch(frames: np.ndarray) -> np.ndarray:
    """2 × STRETCH, from frames × 2 × length at one level and less the zeros that follow each. It ends with zeros."""
    parts = [frame[:, : len(frame[0]) - frame.any(axis=0)[::-1].argmax()].astype(np.float32) for frame in frames]
    joined = np.hstack([part / (np.sqrt(np.mean(part * part)) + 1e-30) for part in parts])[:, :STRETCH]
    return np.pad(joined, [(0, 0), (0, STRETCH - joined.shape[1])])


def _pooled(scores: np.ndarray) -> np.ndarray:
    return log_softmax(np.maximum(scores, SUREST_FRAME).mean(axis=0))


class Context:
    """For a model with `labels`. One that has no `network` uses `field`'s, for the labels that they share."""

    def __init__(self, labels: Sequence[str], network: ContextNetwork | None) -> None:
        self._labels, self._network = list(labels), network
        self._is_unnamed = np.isin(labels, [NOISE, UNKNOWN])

    @cached_property
    def _compiled(self) -> tuple[Runner, int, list[int], list[int]]:
        """The network, the number of its labels, and where the shared ones are among the model's and among its own."""
        network, labels = self._network, self._labels
        if network is None:
            field, info = read_model("field")
            network, labels = field.get_submodule("context"), info.labels  # type: ignore[assignment]
        assert network
        shared = [label for label in labels if label in self._labels]
        own, theirs = ([names.index(label) for label in shared] for names in (self._labels, labels))
        return Runner(network, [(2, STRETCH), (len(labels),)], "cpu"), len(labels), own, theirs

    def is_needed(self, scores: np.ndarray) -> bool:
        """Whether the log-probabilities of one cut's frames leave doubt."""
        pooled = _pooled(scores)
        return NOISE in self._labels and bool(pooled.max() <= SETTLED or self._is_unnamed[pooled.argmax()])

    def correct(self, scores: np.ndarray, frames: np.ndarray) -> None:
        """Changes the log-probabilities of one cut's frames × 2 × length."""
        runner, count, own, theirs = self._compiled
        given = np.full((1, count), SUREST_FRAME, np.float32)
        given[0, theirs] = log_softmax(_pooled(scores)[own])
        corrected = log_softmax(scores[:, own] + runner(stretch(frames)[None], given)[0][0, theirs], axis=1)
        scores[:, own] = corrected + logsumexp(scores[:, own], axis=1, keepdims=True)
