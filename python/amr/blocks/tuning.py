"""The time and frequency of a tuned stream's frames, from a block's settings and a radio's tags."""

import math
from collections.abc import Mapping
from typing import Any

from ..dsp.tuned_parameters import Place
from ..limits import checked_center_freq, checked_sample_rate

RADIO_TAGS = ("rx_freq", "rx_rate", "rx_time")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


class Tuning:
    """The latest of a radio's tag and a setter, which any thread may call, holds."""

    def __init__(self, frame_length: int, sample_rate: float, center_freq: float) -> None:
        self._frame_length = frame_length
        self.set_sample_rate(sample_rate)
        self.set_center_freq(center_freq)
        self.restart()

    def restart(self) -> None:
        self.has_radio = False
        self._origin, self._origin_frame, self._rate = 0.0, 0, self.sample_rate
        self._anchor: tuple[int, float] | None = None  # the radio's whole seconds, and the stream's time then

    def set_sample_rate(self, sample_rate: float) -> None:
        self.sample_rate = checked_sample_rate(sample_rate)

    def set_center_freq(self, center_freq: float) -> None:
        self.center_freq = checked_center_freq(center_freq)

    def place(self, frame: int) -> Place:
        """Of frames from number `frame` on. Ask in the stream's order."""
        if (rate := self.sample_rate) != self._rate:
            self._origin, self._origin_frame, self._rate = self._time(frame), frame, rate
        since = (frame - self._origin_frame) * self._frame_length
        return Place(self._origin, since, rate, self.center_freq)

    def interrupts(self, frame: int, tags: Mapping[str, Any]) -> bool:
        """Some sources stamp every packet. A time alone that shows no loss is no interruption."""
        slack = self._frame_length / self._rate  # a tag has moved to the nearest frame's start
        return set(tags) != {"rx_time"} or self._anchor is None or abs(self._gap(frame, tags["rx_time"])) > slack

    def follow(self, frame: int, tags: Mapping[str, Any], rate_factor: float, is_shifted: bool) -> None:
        """The last two say what other blocks have done to the radio's samples; see conversion.h."""
        self.has_radio = True
        gap = self._gap(frame, tags.get("rx_time"))
        self._origin, self._origin_frame = self._time(frame) + max(gap, 0), frame
        if gap <= 0 and (stamp := self._stamp(tags.get("rx_time"))):  # the first, or the radio's clock was set back
            self._anchor = stamp[0], self._origin - stamp[1]
        if _is_number(tags.get("rx_freq")) and not is_shifted:
            self.set_center_freq(tags["rx_freq"])
        if _is_number(tags.get("rx_rate")) and tags["rx_rate"] > 0:
            self.set_sample_rate(tags["rx_rate"] * rate_factor)
        self._rate = self.sample_rate

    def _time(self, frame: int) -> float:
        return self._origin + (frame - self._origin_frame) * self._frame_length / self._rate

    @staticmethod
    def _stamp(value: Any) -> tuple[int, float] | None:
        return value if isinstance(value, tuple) and len(value) == 2 and all(map(_is_number, value)) else None

    def _gap(self, frame: int, value: Any) -> float:
        """The seconds that the radio has counted and the stream has not."""
        if not (self._anchor and (stamp := self._stamp(value))):
            return 0
        return stamp[0] - self._anchor[0] + stamp[1] + self._anchor[1] - self._time(frame)
