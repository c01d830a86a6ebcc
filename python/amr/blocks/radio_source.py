"""A SoapySDR radio, and the settings that it can take."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from gnuradio import soapy

from ..errors import AmrError
from ..io.text import quantity
from ..limits import clock_factor
from .radio_gain import set_gain

USUAL_RATE = 2.048e6  # Hz
RATE_TOLERANCE = 1e-4  # so that a rate such as 32 MHz ÷ 12 can be typed
DIRECT_SAMPLING = (0.0, 28.8e6)  # Hz, that an RTL-SDR takes without its tuner. Its driver states the tuner's range.


def _limits(ranges: Sequence[Any]) -> list[tuple[float, float]]:
    """None from a driver that states no range, which is then left to judge for itself."""
    return [(each.minimum(), each.maximum()) for each in ranges if each.maximum() > 0]


class Radio:
    """One channel of gr-soapy's source `block`, for a device string such as `driver=rtlsdr`.

    Frequencies here are true ones: the radio's oscillator runs `ppm` fast, and it is asked for that much less. Not all
    drivers can correct that themselves, and SoapyRTLSDR forgets its correction at every retune.
    """

    def __init__(self, device: str, channel: int = 0, ppm: float = 0.0) -> None:
        self.channel, self._device, self._clock = channel, device, clock_factor(ppm)
        with self._refusals("; `SoapySDRUtil --find` lists the radios, and `gr_amr doctor` the drivers"):
            self.block = soapy.source(device, "fc32", channel + 1, "", "", [""], [""])  # it opens all up to that one

    @contextmanager
    def _refusals(self, hint: str = "") -> Iterator[None]:
        try:
            yield
        except (RuntimeError, ValueError) as error:
            reason = " ".join(str(error).split())
            if count := re.search(r"Only (\d+) channels", reason):
                reason, hint = f"it has no channel {self.channel}; it has {count[1]}, counted from 0", ""
            raise AmrError(f"cannot use the radio {self._device!r}: {reason}{hint}") from error

    @property
    def sample_rate(self) -> float:
        return self.block.get_sample_rate(self.channel) * self._clock

    @property
    def center_freq(self) -> float:
        return self.block.get_frequency(self.channel) * self._clock

    def set_sample_rate(self, rate: float | None) -> None:
        """A nominal rate that the radio offers, or None for its nearest to the usual one. gr-soapy never rounds."""
        wanted = rate or USUAL_RATE
        with self._refusals():
            limits = _limits(self.block.get_sample_rate_range(self.channel))
            offered = {min(max(wanted, low), high) for low, high in limits} or {wanted}
            nearest = min(offered, key=lambda each: abs(each - wanted))
            if rate and abs(nearest / rate - 1) > RATE_TOLERANCE:
                sides = [[each for each in offered if each < rate], [each for each in offered if each > rate]]
                names = [quantity(min(side, key=lambda each: abs(each - rate)), "S/s", 7) for side in sides if side]
                raise AmrError(f"it has no rate of {quantity(rate, 'S/s', 7)}; give --rate {' or '.join(names)}")
            for channel in range(self.channel + 1):  # they are read together, so they must keep in step
                self.block.set_sample_rate(channel, nearest)

    def check_frequencies(self, frequencies: Sequence[float]) -> None:
        """gr-soapy would carry on with another frequency."""
        with self._refusals():
            limits = _limits(self.block.get_frequency_range(self.channel))
            if re.search(r"\bdirect_samp\s*=\s*[12]", self._device):
                limits = [DIRECT_SAMPLING]
            for frequency in frequencies:
                if limits and not any(low <= frequency <= high for low, high in limits):
                    allowed = ", ".join(
                        f"{quantity(low, 'Hz', 5)} to {quantity(high, 'Hz', 5)}" for low, high in limits
                    )
                    raise AmrError(f"the frequency {quantity(frequency, 'Hz', 7)} is outside its range, {allowed}")

    def tune(self, frequency: float) -> None:
        with self._refusals():
            self.block.set_frequency(self.channel, round(frequency / self._clock))

    def set_antenna(self, antenna: str) -> None:
        with self._refusals():
            self.block.set_antenna(self.channel, antenna)

    def set_gain(self, gain: float | None) -> float | None:
        """As `radio_gain.set_gain`. Tune first: the range of some radios depends on the band."""
        with self._refusals():
            return set_gain(self.block, self.channel, gain)
