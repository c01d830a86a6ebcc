"""Reconciling the tags in a stream with what its user says of it.

Filters pass a radio's `rx_rate` and `rx_freq` on unchanged, so those may describe the radio and not the stream.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pmt

from .streams import Tags
from .text import quantity


def _number(value: Any) -> float | None:
    number = pmt.to_python(value) if value is not None and pmt.is_number(value) else None
    return float(number) if isinstance(number, int | float) and math.isfinite(number) else None


class StatedTuning:
    """The user's rate and frequency hold for the stream as it is first heard. Later tags change them in step.

    `center_freq` is None if the user gave none. `clock` corrects the radio's oscillator. `say` is told of conflicts.
    """

    def __init__(self, sample_rate: float, center_freq: float | None, clock: float, say: Callable[[str], None]) -> None:
        self._rate, self._center, self._clock, self._say = sample_rate, center_freq, clock, say
        self._radio_rate: float | None = None  # the first that was tagged
        self._shift: float | None = None  # from the radio's frequency to the stream's
        self._has_samples = False

    def restate(self, items: Iterable[np.ndarray | Tags]) -> Iterator[np.ndarray | Tags]:
        for item in items:
            if isinstance(item, dict):
                yield self._restated(item)
            else:
                self._has_samples |= len(item) > 0
                yield item

    def _restated(self, tags: Tags) -> Tags:
        restated = dict(tags)
        if "rx_rate" in tags:  # even one with no value says that samples were lost
            if (rate := _number(tags["rx_rate"]) or 0) > 0:
                self._follow_rate(rate)
            restated["rx_rate"] = pmt.from_double(self._rate * self._clock)
        if (frequency := _number(tags.get("rx_freq"))) is not None:
            if self._shift is None:
                self._shift = self._first_shift(frequency)
            restated["rx_freq"] = pmt.from_double((frequency + self._shift) * self._clock)
        return restated

    def _follow_rate(self, rate: float) -> None:
        if self._radio_rate is None and not math.isclose(rate, self._rate, rel_tol=1e-4):
            self._say(f"its tags say {quantity(rate, 'S/s', 7)}, but --rate holds")
        self._rate, self._radio_rate = self._rate * rate / (self._radio_rate or rate), rate

    def _first_shift(self, frequency: float) -> float:
        radio_rate, tagged = self._radio_rate or self._rate, quantity(frequency, "Hz", 10)
        is_filtered = not math.isclose(radio_rate, self._rate, rel_tol=1e-4)
        # A stream that was joined late has its first tag at an overflow or a retune. No filter reaches this far.
        if self._center is None or (self._has_samples and abs(frequency - self._center) > radio_rate / 2):
            if is_filtered:
                self._say(f"its tags say {tagged}, which leaves out any shift in a filter after the radio")
            return 0.0
        if frequency != self._center:
            self._say(f"its tags say {tagged}, but --freq holds")
        return self._center - frequency
