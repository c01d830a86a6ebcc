"""A radio's gain. Drivers disagree on what their numbers mean, and on what they do when given none."""

from typing import Any

from ..errors import AmrError

# Radios by their stages, which SoapyRemote passes on too. gr-soapy does not tell Python the driver's name.
HACKRF, AIRSPY = {"AMP", "LNA", "VGA"}, {"LNA", "MIX", "VGA"}
HACKRF_DEFAULT = 44.0  # dB: LNA 24 and VGA 20, which leaves room for strong signals in 8 bits
HACKRF_AMP, HACKRF_LNA, HACKRF_VGA = 14, 40, 62  # dB, at most
HACKRF_LNA_STEP, HACKRF_VGA_STEP = 8, 2  # dB
HACKRF_WITH_AMP = 60  # dB: an overall gain at which the driver turns the amplifier on
AIRSPY_VGA = 8  # of 15. Its automatic gain covers only the LNA and the mixer.


def _set_hackrf(radio: Any, channel: int, gain: float) -> None:
    """The driver's own division loses gain to the LNA's steps, and overruns the VGA at the top of its range.

    The amplifier at the antenna comes last, because it overloads first.
    """
    amp = HACKRF_AMP if gain > HACKRF_LNA + HACKRF_VGA else 0
    lna = min(round((gain - amp) / 2 / HACKRF_LNA_STEP) * HACKRF_LNA_STEP, HACKRF_LNA)
    radio.set_gain(channel, HACKRF_WITH_AMP if amp else 0)  # Debian 12's driver does not pass AMP on by name
    radio.set_gain(channel, "LNA", lna)
    radio.set_gain(channel, "VGA", round((gain - amp - lna) / HACKRF_VGA_STEP) * HACKRF_VGA_STEP)


def _set_automatic(radio: Any, channel: int) -> bool:
    if not radio.has_gain_mode(channel):
        return False
    radio.set_gain_mode(channel, True)
    if set(radio.list_gains(channel)) == AIRSPY:
        radio.set_gain(channel, "VGA", AIRSPY_VGA)
    return True


def set_gain(radio: Any, channel: int, gain: float | None) -> float | None:
    """In dB, where more is louder. None asks for automatic gain; if the radio has none, return what it got instead."""
    if gain is None and _set_automatic(radio, channel):
        return None
    limits, is_hackrf = radio.get_gain_range(channel), set(radio.list_gains(channel)) == HACKRF
    low, high, chosen = limits.minimum(), limits.maximum(), None
    if gain is None:
        if low == high:
            return None
        gain = chosen = HACKRF_DEFAULT if is_hackrf else round((low + high) / 2)
    if low < high and not low <= gain <= high:  # gr-soapy would carry on with another value
        raise AmrError(f"the gain {gain:g} dB is outside its range, {low:g} to {high:g} dB")
    if radio.has_gain_mode(channel):
        radio.set_gain_mode(channel, False)
    if is_hackrf:
        _set_hackrf(radio, channel, gain)
    else:  # an SDRplay's stages are gain reductions
        radio.set_gain(channel, low + high - gain if "IFGR" in radio.list_gains(channel) else gain)
    return chosen
