"""Telling a stream from a dataset's frames played one after another, by whether it runs on across their edges."""

import numpy as np
from scipy.signal import lfilter

MEMORY = 48  # edges
PARTS = 8  # of a frame; the steps between them are what the step at its edge is compared with
MOST_AVERAGED = 8  # samples on each side of a step, against noise
SCATTER = 1.3  # nats, of one comparison in a continuous stream
SIGNIFICANCE, RECOVERY = 3.0, 0.7  # standard deviations, for a stream to seem broken and to seem whole again
LARGEST_RATIO = 6.0  # nats


class Continuity:
    """In a stream, the step from one frame into the next is no larger than the steps within frames."""

    def __init__(self) -> None:
        self._last, self._state = np.full(1, np.nan, complex), np.zeros((2, 1))
        self._is_continuous = True

    def update(self, frames: np.ndarray) -> np.ndarray:
        """For each of frames × length, whether the stream up to there seems continuous."""
        # Parts are whole fractions of a frame, so that they meet square pulses as its edges do.
        length = frames.shape[1]
        starts, ends = (np.arange(first, first + PARTS) * length // PARTS for first in (0, 1))
        width = min(max(1, length // PARTS // 4), MOST_AVERAGED)
        with np.errstate(all="ignore"):
            after = np.sum([frames[:, starts + index] for index in range(width)], axis=0)
            before = np.append(self._last, np.sum([frames[:, ends - 1 - index] for index in range(width)], axis=0))
            steps = np.abs(after - before[:-1].reshape(after.shape)) ** 2
            sizes = np.log(steps + 0.03 * steps.mean(axis=1, keepdims=True))  # a noiseless step can be 0
            ratios = np.nan_to_num(sizes[:, 0] - sizes[:, 1:].mean(axis=1)).clip(-LARGEST_RATIO, LARGEST_RATIO)
        sums, self._state = lfilter([1], [1, 1 / MEMORY - 1], [ratios, np.ones(len(frames))], zi=self._state)
        self._last = before[-1:]
        deviations = sums[0] / (SCATTER * np.sqrt(sums[1]))
        # Between the two limits, the last answer holds.
        answers = np.append(self._is_continuous, deviations < RECOVERY)
        is_decided = np.append(True, (deviations < RECOVERY) | (deviations > SIGNIFICANCE))
        answers = answers[np.maximum.accumulate(np.arange(len(answers)) * is_decided)]
        self._is_continuous = bool(answers[-1])
        return answers[1:]
