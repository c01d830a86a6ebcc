"""The signals and the emitters that the window knows of."""

from collections import deque
from typing import Any

from ..io.text import Report
from ..io.timeline import Timeline
from ..monitor.log import Origin
from ..monitor.monitor import Monitor

MOST_SIGNALS = 50_000
UNNAMED = {"label": "", "confidence": None, "system": None, "time": None}  # param_extract gives no verdict


class History:
    """Any thread may call `add_result`. The rest is for the window's."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._monitor = timeline, Monitor()
        self._monitor.begin(Origin("", "", 0.0), timeline, 0.0)
        self._arrived: deque[Report] = deque(maxlen=MOST_SIGNALS)
        self._ended: deque[Report] = deque(maxlen=MOST_SIGNALS)
        self._on_air: dict[int, Report] = {}
        self._latest: dict[int | None, Report] = {}  # of each emitter

    def add_result(self, result: Report) -> None:
        self._arrived.append({**UNNAMED, **result})

    def catch_up(self) -> bool:
        """Returns whether anything was new."""
        if not (self._arrived and self._timeline):
            return False
        arrived = [self._arrived.popleft() for _ in range(len(self._arrived))]
        for given, grouped in zip(arrived, self._monitor.take(arrived), strict=True):
            result = self._on_air[given["signal_id"]] = {**given, "emitter_id": grouped["emitter_id"]}
            self._latest[result["emitter_id"]] = result
            if result["final"]:
                self._ended.append(self._on_air.pop(result["signal_id"]))
        return True

    def emitter_of(self, result: Report) -> int | None:
        return self._monitor.emitters.current(result["emitter_id"])

    def between(self, start: float, end: float) -> list[Report]:
        """The signals that were on the air then, the latest first."""
        every = [*self._on_air.values(), *reversed(self._ended)]
        return [each for each in every if each["start"] < end and each["start"] + each["duration"] > start]

    def emitters(self) -> dict[int, dict[str, Any]]:
        """Each one's description, with its `count` and its `latest` result."""
        in_time = sorted(self._latest.values(), key=lambda result: result["start"])
        loaded = self._monitor.emitters.loaded
        self._latest = {number: result for result in in_time if (number := self.emitter_of(result)) in loaded}
        return {
            number: {**emitter.description, "count": emitter.count, "latest": self._latest[number]}
            for number, emitter in loaded.items()
            if number in self._latest
        }
