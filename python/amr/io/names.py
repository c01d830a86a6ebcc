"""What programs that name files after their settings say in those names."""

import re
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from .compression import plain_name
from .sample_formats import AMBIGUOUS_SUFFIXES, FORMATS, RAW_SUFFIXES, UNTYPED_SUFFIXES

SCALES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
_START, _END = r"(?<![a-z0-9])(?<!\d\.)", r"(?![a-z0-9])"
_NUMBER = r"\d+(?:\.\d+)?"
_URH_NUMBER = r"\d+(?:[_.,]\d+)?"  # it writes _ for the decimal point
_FLOAT = rf"{_NUMBER}(?:e[+-]?\d\d?)?"
_KIWI_MODES = "iq|am[nw]?|[lu]s[bn]|cwn?|nn?b?fm|sa[mlus]|qam|drm"
_NO_BAND = r"(?!(?-i:(?:\d\d?|160)m(?![a-zA-Z])))"  # 2m, 40m and 160m are amateur bands
_SATDUMP = rf"{_START}(?P<rate>\d+)SPS_(?P<frequency>\d+)Hz{_END}"


class Convention(NamedTuple):
    pattern: str
    format_name: str | None = None  # of a file whose suffix does not say
    unit: str = ""  # the prefix of a frequency that has none


CONVENTIONS = [  # the first that matches is believed
    Convention(rf"gqrx_\d+_\d+_(?P<frequency>\d+)_(?P<rate>\d+)_fc{_END}", "cf32"),
    Convention(r"sigdigger_(?:\d+_\d+Z_)?(?P<rate>\d+)_(?P<frequency>-?\d+)_float32_iq", "cf32"),
    Convention(_SATDUMP),
    Convention(rf"-f(?P<frequency>{_FLOAT})-s(?P<rate>{_FLOAT}){_END}"),  # osmocom_fft
    Convention(rf"-(?P<frequency>{_URH_NUMBER}[kMG]?)Hz-(?P<rate>{_URH_NUMBER}[kMG]?)Sps{_END}"),  # URH
    Convention(rf"(?:^|_){_NO_BAND}(?P<frequency>{_NUMBER}M)_(?P<rate>{_NUMBER}k){_END}"),  # rtl_433
    Convention(rf"\d{{8}}T\d{{6}}Z_(?P<frequency>\d+)_(?:.*_)?(?P<mode>{_KIWI_MODES}){_END}"),  # kiwirecorder
    Convention(rf"T\d\d.\d\d.\d\dZ_(?P<frequency>\d+\.\d+)_(?P<mode>{_KIWI_MODES}){_END}", unit="k"),  # its web page
    Convention(rf"_\d{{8}}_\d{{6}}Z_(?P<frequency>{_NUMBER}[kMG]?)Hz{_END}"),  # SDR#, HDSDR, SDRuno
]
_AUDIO = rf"Hz_AF{_END}|_AF$|^audio_\d+Hz_"  # SDR# and SDR++ save demodulated audio in stereo
_IQ = rf"{_START}(?:iq|baseband){_END}|Hz_RF{_END}"
_CLOCK = r"(?P<hour>\d\d)[-_:.]?(?P<minute>\d\d)[-_:.]?(?P<second>\d\d)"
_TIMES = [
    rf"(?<!\d)(?P<year>20\d\d)[-_]?(?P<month>\d\d)[-_]?(?P<day>\d\d)[T_ -]?{_CLOCK}"
    r"(?:[-.](?P<fraction>\d+)(?=Z|_\d+SPS))?"
    rf"(?!\d)(?P<utc>[_ ]?(?:Z|UTC){_END})?",
    rf"Hz_{_CLOCK}_(?P<day>\d\d)-(?P<month>\d\d)-(?P<year>20\d\d)",  # SDR++
]
_WRITERS_OF_UTC = rf"gqrx_|{_SATDUMP}"  # that put no Z after it
_SHORT_DIGITS = 3  # people write a bandwidth with no more, as in 20MHz or 12.5kHz
_WIDEST_CHANNEL = 2.0  # times the sample rate, that a recording might be named after


class Named(NamedTuple):
    format_name: str | None
    sample_rate: float | None
    center_freq: float | None
    is_audio: bool
    is_iq: bool
    may_be_bandwidth: bool  # said of `center_freq`

    def center_at(self, sample_rate: float) -> float | None:
        """None for a word such as the `20mhz` of `lte_20mhz`, which could as well be the width of the signal."""
        is_doubtful = self.may_be_bandwidth and (self.center_freq or 0) <= _WIDEST_CHANNEL * sample_rate
        return None if is_doubtful else self.center_freq


def _hertz(text: str | None) -> float | None:
    if text is None:
        return None
    number = text.lower().rstrip("kmg")
    return round(float(re.sub("[_,]", ".", number)) * SCALES[text.lower()[len(number) :]], 3)


def _free_words(stem: str) -> tuple[str | None, str | None, bool]:
    """The rate and the frequency in words of any order, as rtl_433 reads them, and whether that is a short word."""

    def words(prefix: str, unit: str = "") -> list[str]:
        return re.findall(rf"{_START}(?<!bw[_ -]){_NO_BAND}({_NUMBER}{prefix}){unit}{_END}", stem, re.IGNORECASE)

    rates = [word for word in words("[kMG]?", "sps") if (_hertz(word) or 0) >= 1000]  # "8sps" counts samples a symbol
    frequencies = words("[kMG]?", "Hz")
    # 433.92M is a frequency and 250k a rate only in each other's company. Alone, either could be the other.
    if len(bare_rates := words("k")) == 1 and (frequencies or words("M")):
        rates = rates or bare_rates
    if len(bare := words("M")) == 1 and (rates or re.search(rf"{_START}g\d{{3,}}{_END}", stem, re.IGNORECASE)):
        frequencies = [*frequencies, *bare]

    def is_short(word: str) -> bool:
        return sum(map(str.isdigit, word)) <= _SHORT_DIGITS

    # The first that is plainly a frequency, or else the highest, since a signal lies higher than it is wide.
    highest = max(frequencies, key=lambda word: _hertz(word) or 0, default=None)
    frequency = next((word for word in frequencies if not is_short(word)), highest)
    return rates[0] if rates else None, frequency, frequency is not None and is_short(frequency)


def _format_name(stem: str, suffix: str, by_convention: str | None) -> str | None:
    if suffix in AMBIGUOUS_SUFFIXES:
        return AMBIGUOUS_SUFFIXES[suffix] if re.search(f"{_SATDUMP}|{_IQ}", stem, re.IGNORECASE) else None
    if suffix in UNTYPED_SUFFIXES:
        words = set(re.split("[^a-z0-9]", stem.lower())) & set(FORMATS)
        return by_convention or (words.pop() if len(words) == 1 else None)
    return RAW_SUFFIXES.get(suffix)


def time_in_name(path: Path) -> tuple[float | None, bool]:
    """When the recording began, in seconds since 1970, and whether the name had to be taken as local time."""
    stem = plain_name(path).stem
    for match in (match for pattern in _TIMES for match in re.finditer(pattern, stem, re.IGNORECASE)):
        found = match.groupdict("")
        is_local = not (found.get("utc") or re.search(_WRITERS_OF_UTC, stem, re.IGNORECASE))
        year, month, day, hour, minute, second = (
            int(found[key]) for key in ("year", "month", "day", "hour", "minute", "second")
        )
        with suppress(ValueError):  # digits that are no date
            moment = datetime(year, month, day, hour, minute, second, tzinfo=None if is_local else timezone.utc)
            return moment.timestamp() + float(f"0.{found.get('fraction', '')}"), is_local
    return None, False


def read_name(path: Path) -> Named:
    stem, suffix = plain_name(path).stem, plain_name(path).suffix.lower()
    rate, frequency, is_short = _free_words(stem)
    format_name, mode = None, "iq"
    for convention in CONVENTIONS:
        if match := re.search(convention.pattern, stem, re.IGNORECASE):
            found = match.groupdict()
            rate, frequency, is_short = found.get("rate", rate), found["frequency"] + convention.unit, False
            format_name, mode = convention.format_name, found.get("mode", mode).lower()
            break
    return Named(
        _format_name(stem, suffix, format_name),
        _hertz(rate) or None,
        _hertz(frequency),
        is_audio=mode not in ("iq", "drm") or bool(re.search(_AUDIO, stem, re.IGNORECASE)),
        is_iq=bool(re.search(_IQ, stem, re.IGNORECASE)),
        may_be_bandwidth=is_short,
    )
