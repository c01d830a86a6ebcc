"""Opening a recording: its samples in chunks, its rate, and its frequency where that is known."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import AmrError
from .real_signal import analytic_chunks
from .sample_formats import CF32, CS8, CS16, CU8, CU16, SampleFormat, Span, read_spans
from .sigmf_pair import read_sigmf
from .wav import read_wav

RAW_SUFFIXES: dict[str, SampleFormat] = {
    **dict.fromkeys([".cf32", ".fc32", ".cfile", ".complex"], CF32),
    **dict.fromkeys([".cs16", ".sc16", ".complex32s"], CS16),
    **dict.fromkeys([".cs8", ".sc8", ".complex16s"], CS8),  # URH counts the bits of I and Q together
    **dict.fromkeys([".cu8", ".complex16u", ".data"], CU8),
    **dict.fromkeys([".cu16", ".complex32u"], CU16),
}
FORMAT_NAMES = ["cf32", "cs16", "cs8", "cu8", "cu16"]
_NUMBER = r"(\d+(?:\.\d+)?)"
_RTL_433 = re.compile(rf"_{_NUMBER}M_{_NUMBER}k$", re.IGNORECASE)
_GQRX = re.compile(r"^gqrx_\d+_\d+_(\d+)_(\d+)_fc$", re.IGNORECASE)
_HERTZ = re.compile(rf"_{_NUMBER}([kM]?)Hz(?:_|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Recording:
    """Complex samples at `sample_rate`, of a band centred on `center_freq`. Full scale is 1."""

    chunks: Callable[[], Iterator[np.ndarray]]
    sample_rate: float
    center_freq: float


def _from_name(span: Span) -> Span:
    """What the programs that name files after their settings say, where the file itself is silent."""
    stem, rate, frequency = span.path.stem, None, None
    if found := _RTL_433.search(stem):
        frequency, rate = float(found[1]) * 1e6, float(found[2]) * 1e3
    elif found := _GQRX.search(stem):
        frequency, rate = float(found[1]), float(found[2])
    elif (found := _HERTZ.search(stem)) and span.format.is_complex:  # of audio, it names the dial and not the band
        frequency = float(found[1]) * {"": 1, "k": 1e3, "m": 1e6}[found[2].lower()]
    return replace(span, sample_rate=span.sample_rate or rate, center_freq=span.center_freq or frequency)


def _locate(path: Path, format_name: str | None) -> Span:
    suffix = f".{format_name}" if format_name else ".cf32" if _GQRX.search(path.stem) else path.suffix.lower()
    if suffix == ".wav":
        return read_wav(path)
    if suffix in (".sigmf-meta", ".sigmf-data"):
        return read_sigmf(path)
    if suffix not in RAW_SUFFIXES:
        raise AmrError(
            f"cannot tell the sample type of {path} from its name; give --format ({', '.join(FORMAT_NAMES)})"
        )
    return Span(path, RAW_SUFFIXES[suffix], [(0, path.stat().st_size)])


def open_recording(
    path: Path, sample_rate: float | None = None, center_freq: float | None = None, format_name: str | None = None
) -> Recording:
    """The arguments override what the file says of itself."""
    if not path.is_file():
        raise AmrError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    span = _from_name(_locate(path, format_name))
    rate = span.sample_rate if sample_rate is None else sample_rate
    frequency = (span.center_freq or 0.0) if center_freq is None else center_freq
    if rate is None:
        raise AmrError(f"{path} does not say its sample rate; give --rate in Hz")
    if all(size < span.format.bytes for _, size in span.pieces):
        raise AmrError(f"{path} holds no samples")
    if span.format.is_complex:
        return Recording(lambda: read_spans(span), rate, frequency)
    return Recording(lambda: analytic_chunks(read_spans(span)), rate / 2, frequency + rate / 4)
