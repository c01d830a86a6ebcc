"""Telling a stream from a dataset's frames played one after another, by whether it runs on across their edges."""

import numpy as np
from scipy.signal import lfilter

MEMORY = 12  # edges
PRIOR = 0.5  # the weight, in edges of a clean signal, of the belief that a stream is continuous


class Continuity:
    """Within a frame each sample predicts the next. Between a dataset's frames it does not."""

    def __init__(self) -> None:
        self._last, self._state = np.zeros(1, np.complex64), np.zeros((2, 1))

    def update(self, frames: np.ndarray) -> np.ndarray:
        """For each of frames × length, whether the stream up to there seems continuous."""
        with np.errstate(all="ignore"):
            head = frames[:, :32] / np.abs(frames[:, :32])
            lasts = np.concatenate([self._last, frames[:, -1] / np.abs(frames[:, -1])])
            within = np.nan_to_num(head[:, 1:] * head[:, :-1].conj()).mean(axis=1)
            across = np.nan_to_num(head[:, 0] * lasts[:-1].conj())
        weights = np.abs(within * across) * np.abs(within)
        terms = [(across * within.conj()).real, weights]
        (agreement, weight), self._state = lfilter([1], [1, 1 / MEMORY - 1], terms, zi=self._state)
        self._last = lasts[-1:]
        return agreement + PRIOR > 0.6 * (weight + PRIOR)
