"""Frames that wait for a slow classifier. Signals take turns, and what has waited too long is shed."""

from itertools import count

import numpy as np

from ..detect.settings import TaggedFrame

LONGEST_WAIT_S, MOST_FRAMES = 0.5, 1024


class Backlog:
    def __init__(self) -> None:
        self._waiting: list[tuple[TaggedFrame, float]] = []  # each with the time at which it came
        self._turns: dict[int, int] = {}  # of the open signals: the lowest is next
        self._served: set[int] = set()
        self._counter = count()

    def add(self, frames: list[TaggedFrame], now: float) -> int:
        """Returns how many frames were shed. A signal that has had a frame keeps the one that says it has ended."""
        for tag, _ in frames:
            self._turns.setdefault(tag["signal_id"], next(self._counter))
        waiting, self._waiting, shed = self._waiting + [(frame, now) for frame in frames], [], 0
        for index, ((tag, samples), since) in enumerate(waiting):
            if now - since <= LONGEST_WAIT_S and len(waiting) - index <= MOST_FRAMES:
                self._waiting += waiting[index:]
                break
            shed += tag["length"] > 0
            if tag["last"] and tag["signal_id"] in self._served:
                self._waiting.append((({**tag, "length": 0}, np.zeros(1, samples.dtype)), since))
            elif tag["last"]:
                del self._turns[tag["signal_id"]]
        return shed

    def take(self, most: int | None = None) -> list[TaggedFrame]:
        """Up to `most` frames, or all."""
        taken: list[TaggedFrame] = []
        while self._waiting and len(taken) != most:
            all_fit = most is None or len(self._waiting) <= most - len(taken)
            turns = [] if all_fit else [self._turns[tag["signal_id"]] for (tag, _), _ in self._waiting]
            (tag, samples), _ = self._waiting.pop(0 if all_fit else turns.index(min(turns)))
            taken.append(({**tag, "more": tag["more"] and all_fit}, samples))  # or the rest may yet be shed
            self._turns[tag["signal_id"]] = next(self._counter)
            self._served.add(tag["signal_id"])
            if tag["last"]:
                del self._turns[tag["signal_id"]]
                self._served.remove(tag["signal_id"])
        return taken
