"""Ending a signal where another modulation takes over its frequency, which its spectrum need not show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..detect.settings import OVERSAMPLING, FrameTag
from ..results import CARRIER, NOISE, UNKNOWN
from .pooling import Evidence

SETTLED_FRAMES = 3  # that agree on a label, before others can contradict it
CERTAIN, RULED_OUT = np.log(0.85), np.log(0.01)  # of a label's probability in one frame
AGREEING = 0.8  # of all frames so far; the one that holds the change may already name its successor
CUTS_TO_TAKE_OVER = 2  # frames from as many separate moments


class WeighedFrame(NamedTuple):
    tag: FrameTag
    samples: np.ndarray
    evidence: Evidence | None  # None in a frame of no length


def _end(tag: FrameTag) -> float:
    return tag["start"] + tag["duration"]


@dataclass
class _Frequency:
    """One of the detector's signals, and the transmission that is on it now."""

    signal_id: int
    votes: np.ndarray  # the frames that have been certain of each label
    start: float | None = None  # of the transmission, if it took over from another
    bandwidth: float = 0.0
    latest: FrameTag | None = None
    held: list[WeighedFrame] = field(default_factory=list)  # that contradict its label


class Takeovers:
    """Passes frames on, with tags that say where one transmission ends and the next begins.

    Signals keep the detector's numbers until the first takeover, which uses one up.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        self._says_nothing = np.isin(labels, [CARRIER, NOISE, UNKNOWN])
        self._open: dict[int, _Frequency] = {}
        self._next_id, self._is_renumbering = 0, False

    def sort(self, frame: WeighedFrame) -> list[WeighedFrame]:
        """The frames that can now be given to a transmission. One that contradicts its signal waits for the next."""
        key = frame.tag["signal_id"]
        if key not in self._open:
            self._open[key] = _Frequency(self._number(key), np.zeros(len(self._says_nothing)))
        frequency = self._open.pop(key) if frame.tag["last"] else self._open[key]
        held, ended = frequency.held, []
        held.append(frame)
        if (rival := self._rival(frequency, frame)) is not None and self._rival(frequency, held[0]) == rival:
            if len({_end(tag) for tag, _, _ in held}) >= CUTS_TO_TAKE_OVER:
                ended = [self._take_over(frequency)]
            elif not frame.tag["last"]:
                return []
        frequency.held = []
        return ended + [self._passed(frequency, waiting) for waiting in held]

    def _number(self, wanted: int) -> int:
        number = max(wanted, self._next_id) if self._is_renumbering else wanted
        self._next_id = max(self._next_id, number + 1)
        return number

    def _certain_of(self, frame: WeighedFrame) -> int | None:
        if frame.evidence is None or frame.evidence.frames[0] < 0.5:
            return None
        label = int(frame.evidence.log_probabilities[0].argmax())
        return label if frame.evidence.log_probabilities[0, label] > CERTAIN and not self._says_nothing[label] else None

    def _rival(self, frequency: _Frequency, frame: WeighedFrame) -> int | None:
        """The label that `frame` is certain of, if it also rules out one that the earlier frames agree on."""
        votes, label = frequency.votes, int(frequency.votes.argmax())
        if frame.evidence is None or votes[label] < max(SETTLED_FRAMES, AGREEING * votes.sum()):
            return None
        return self._certain_of(frame) if frame.evidence.log_probabilities[0, label] < RULED_OUT else None

    def _take_over(self, frequency: _Frequency) -> WeighedFrame:
        """Gives the frequency to its held frames, and returns the frame that ends what was there."""
        assert frequency.latest
        latest, first = frequency.latest, frequency.held[0]
        first_start = _end(first.tag) - first.tag["length"] / first.tag["frame_rate"]
        change = (_end(latest) + max(first_start, _end(latest))) / 2
        self._is_renumbering = True
        frequency.signal_id, frequency.start, frequency.votes = self._number(0), change, 0 * frequency.votes
        frequency.bandwidth = float(np.mean([tag["frame_rate"] for tag, _, _ in frequency.held])) / OVERSAMPLING
        tag: FrameTag = {**latest, "duration": change - latest["start"], "length": 0, "more": False, "last": True}
        return WeighedFrame(tag, first.samples, None)

    def _passed(self, frequency: _Frequency, frame: WeighedFrame) -> WeighedFrame:
        tag: FrameTag = {**frame.tag, "signal_id": frequency.signal_id}
        if frequency.start is not None:
            tag.update(
                {"start": frequency.start, "duration": _end(tag) - frequency.start, "bandwidth": frequency.bandwidth}
            )
        if (label := self._certain_of(frame)) is not None:
            frequency.votes[label] += 1
        frequency.latest = tag
        return frame._replace(tag=tag)
