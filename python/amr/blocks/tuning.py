"""The time and frequency of a tuned stream's frames, from a block's settings and a radio's tags."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from .. import amr_python
from ..dsp.tuned_parameters import Place
from ..limits import checked_center_freq, checked_sample_rate


def radio_tags(tags: Iterable[Any]) -> dict[int, list[Any]]:
    """Those of a radio, by their offsets in rising order."""
    found = defaultdict(list)
    for tag in filter(amr_python.radio_tags.is_one, tags):
        found[tag.offset].append(tag)
    return dict(sorted(found.items()))


class Tuning:
    """The latest of a radio's tag and a setter, which any thread may call, holds."""

    def __init__(self, frame_length: int, sample_rate: float, center_freq: float) -> None:
        self._frame_length = frame_length
        self.set_sample_rate(sample_rate)
        self.set_center_freq(center_freq)
        self.restart()

    def restart(self) -> None:
        self.has_radio = False
        self.epoch: float | None = None  # UTC of the stream's time 0, where tags have said it
        self._origin, self._origin_frame, self._rate = 0.0, 0, self.sample_rate
        self._radio = amr_python.radio_tags()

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

    def interrupts(self, frame: int, tags: list[Any]) -> bool:
        slack = self._frame_length / self._rate  # a tag has moved to the nearest frame's start
        return not self._radio.has_time() or self._radio.interrupt(tags, self._time(frame), slack)

    def follow(self, frame: int, tags: list[Any], block: Any) -> None:
        """For the `radio_tags` that `block` has read on one frame."""
        sample_rate, center_freq, gap, utc = self._radio.read(tags, self._time(frame), block.to_basic_block())
        self.has_radio, self._origin, self._origin_frame = True, self._time(frame) + gap, frame
        if utc is not None:
            self.epoch = utc - self._origin
        if center_freq is not None:
            self.set_center_freq(center_freq)
        if sample_rate is not None:
            self.set_sample_rate(sample_rate)
        self._rate = self.sample_rate

    def _time(self, frame: int) -> float:
        return self._origin + (frame - self._origin_frame) * self._frame_length / self._rate
