"""A SoapySDR radio, tuned."""

from collections.abc import Sequence
from typing import Any

from gnuradio import soapy

from ..errors import AmrError
from ..io.text import quantity


def _check(name: str, value: float, ranges: Sequence[Any], unit: str) -> None:
    """gr-soapy would carry on with another value. A driver that states no range is left to judge for itself."""
    limits = [(each.minimum(), each.maximum()) for each in ranges]
    if any(high > 0 for _, high in limits) and not any(low <= value <= high for low, high in limits):
        allowed = ", ".join(f"{quantity(low, unit, 5)} to {quantity(high, unit, 5)}" for low, high in limits)
        raise AmrError(f"the {name} {quantity(value, unit, 7)} is outside its range, {allowed}")


def radio_source(
    device: str, sample_rate: float, frequencies: Sequence[float], gain: float | None, antenna: str | None
) -> Any:
    """gr-soapy's source for a device string such as `driver=rtlsdr`, at the first of the frequencies it will need.

    With no `gain` (dB), the radio sets its own.
    """
    source = None
    try:
        source = soapy.source(device, "fc32", 1, "", "", [""], [""])
        source.set_sample_rate(0, sample_rate)
        for frequency in frequencies:
            _check("frequency", frequency, source.get_frequency_range(0), "Hz")
        source.set_frequency(0, frequencies[0])
        if antenna:
            source.set_antenna(0, antenna)
        if source.has_gain_mode(0):
            source.set_gain_mode(0, gain is None)
        if gain is not None:
            _check("gain", gain, [source.get_gain_range(0)], "dB")
            source.set_gain(0, gain)
    except (RuntimeError, ValueError) as error:
        hint = "; `SoapySDRUtil --find` lists the radios, and `gr_amr doctor` the drivers" if source is None else ""
        raise AmrError(f"cannot use the radio {device!r}: {' '.join(str(error).split())}{hint}") from error
    return source
