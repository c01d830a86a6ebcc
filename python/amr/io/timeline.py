"""Where a receiver was tuned at each moment of its stream, and what the time was."""

import threading
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

MOST_DWELLS = 100_000  # a day of a sweep's steps; results trail the samples by far fewer
SLACK = 1e-6  # seconds, for rounding


class Dwell(NamedTuple):
    """Unbroken samples at one tuning. `start` and `end` are seconds from the start of the stream, as in results."""

    start: float
    end: float
    center_freq: float
    sample_rate: float
    epoch: float | None = None  # what to add to those times for UTC in seconds since 1970, where there is a clock

    def continues(self, earlier: "Dwell") -> bool:
        return abs(self.start - earlier.end) < SLACK and self[2:] == earlier[2:]


class Timeline:
    """One thread extends it, and any may read it."""

    def __init__(self, dwells: Iterable[Dwell] = ()) -> None:
        self._dwells = list(dwells)
        self._lock = threading.Lock()

    def extend(self, dwell: Dwell) -> None:
        """One that starts before the last has ended begins a new stream."""
        with self._lock:
            known = self._dwells
            if known and dwell.continues(known[-1]):
                dwell = known.pop()._replace(end=dwell.end)
            elif known and dwell.start < known[-1].end - SLACK:
                known.clear()
            known.append(dwell)
            if len(known) > 2 * MOST_DWELLS:
                del known[:MOST_DWELLS]

    def __len__(self) -> int:
        return len(self._dwells)

    @property
    def end(self) -> float:
        with self._lock:
            return self._dwells[-1].end if self._dwells else 0.0

    def _index(self, time: float) -> int:
        return max(bisect_right(self._dwells, time + SLACK, key=lambda dwell: dwell.start) - 1, 0)

    def at(self, time: float) -> Dwell:
        with self._lock:
            return self._dwells[self._index(time)]

    def between(self, start: float, end: float) -> list[Dwell]:
        """Cut to those times."""
        with self._lock:
            found = self._dwells[self._index(start) : self._index(end) + 1]
        cut = [each._replace(start=max(each.start, start), end=min(each.end, end)) for each in found]
        return [each for each in cut if each.end > each.start]
