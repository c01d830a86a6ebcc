"""What programs that name files after their settings say in those names."""

import re
from pathlib import Path
from typing import NamedTuple

from .sample_formats import RAW_SUFFIXES

SCALES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
_END = r"(?![a-z0-9])"
_NUMBER = r"\d+(?:\.\d+)?"
_URH_NUMBER = r"\d+(?:[_.,]\d+)?"  # it writes _ for the decimal point
_GQRX = rf"gqrx_\d+_\d+_(?P<frequency>\d+)_(?P<rate>\d+)_fc{_END}"
# For each quantity, the first pattern that has it and matches is believed.
PATTERNS = [
    _GQRX,
    rf"(?:^|_)(?P<frequency>{_NUMBER}M)_(?P<rate>{_NUMBER}k){_END}",  # rtl_433
    rf"-(?P<frequency>{_URH_NUMBER}[kMG]?)Hz-(?P<rate>{_URH_NUMBER}[kMG]?)Sps{_END}",  # URH
    rf"(?:^|[_ -])(?P<frequency>{_NUMBER}[kMG]?)Hz{_END}",  # SDR#, HDSDR, SDRuno, SDR++
    rf"(?:^|[_ -])(?P<rate>{_NUMBER}[kMG]?)sps{_END}",
]
_AUDIO = rf"Hz_AF{_END}|_AF$|^audio_\d+Hz_"  # SDR# and SDR++ save demodulated audio in stereo


class Named(NamedTuple):
    format_name: str | None
    sample_rate: float | None
    center_freq: float | None
    is_audio: bool


def _hertz(text: str | None) -> float | None:
    if text is None:
        return None
    number = text.lower().rstrip("kmg")
    return round(float(re.sub("[_,]", ".", number)) * SCALES[text.lower()[len(number) :]], 3)


def read_name(path: Path) -> Named:
    found: dict[str, str] = {}
    for pattern in PATTERNS:
        if match := re.search(pattern, path.stem, re.IGNORECASE):
            found = match.groupdict() | found
    suffix, rate = path.suffix.lower(), _hertz(found.get("rate"))
    from_gqrx = suffix == ".raw" and re.search(_GQRX, path.stem, re.IGNORECASE)
    return Named(
        "cf32" if from_gqrx else RAW_SUFFIXES.get(suffix),
        rate if rate and rate >= 1000 else None,  # "8sps" counts samples a symbol
        _hertz(found.get("frequency")),
        bool(re.search(_AUDIO, path.stem, re.IGNORECASE)),
    )
