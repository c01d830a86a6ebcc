"""A SoapySDR radio, tuned."""

from typing import Any

from gnuradio import soapy

from ..errors import AmrError


def radio_source(device: str, sample_rate: float, center_freq: float, gain: float | None, antenna: str | None) -> Any:
    """gr-soapy's source for a device string such as `driver=rtlsdr`. With no `gain` (dB), the radio sets its own."""
    try:
        source = soapy.source(device, "fc32", 1, "", "", [""], [""])
        source.set_sample_rate(0, sample_rate)
        source.set_frequency(0, center_freq)
        if antenna:
            source.set_antenna(0, antenna)
        if source.has_gain_mode(0):
            source.set_gain_mode(0, gain is None)
        if gain is not None:
            source.set_gain(0, gain)
    except (RuntimeError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise AmrError(f"cannot use the radio {device!r}: {cause}; `SoapySDRUtil --find` lists the radios") from error
    return source
