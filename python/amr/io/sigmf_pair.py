"""SigMF recordings: a `.sigmf-meta` file beside its samples."""

import json
import re
from pathlib import Path

from ..errors import AmrError
from .sample_formats import SampleFormat, Span

_DATATYPE = re.compile(r"([cr])(f(?:32|64)|[iu](?:8|16|32))(?:_([lb])e)?")


def _sibling(path: Path, suffix: str) -> Path:
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def read_sigmf(path: Path) -> Span:
    """From either file of the pair."""
    meta = _sibling(path, ".sigmf-meta")
    try:
        metadata = json.loads(meta.read_bytes())
        header, captures = metadata["global"], metadata.get("captures") or [{}]
        datatype = _DATATYPE.fullmatch(header["core:datatype"])
        rate = float(header.get("core:sample_rate", 0)) or None
        frequencies = {float(capture["core:frequency"]) for capture in captures if "core:frequency" in capture}
        data = meta.with_name(header["core:dataset"]) if "core:dataset" in header else _sibling(path, ".sigmf-data")
        skipped, trailing = int(captures[0].get("core:header_bytes", 0)), int(header.get("core:trailing_bytes", 0))
        inner_headers = any(capture.get("core:header_bytes") for capture in captures[1:])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise AmrError(f"{meta} is not valid SigMF metadata ({type(error).__name__}: {error})") from error
    if not datatype:
        raise AmrError(f"{meta} has the sample type {header['core:datatype']!r}, which SigMF does not define")
    if len(frequencies) > 1 or inner_headers or header.get("core:num_channels", 1) != 1:
        raise AmrError(
            f"{meta} describes several channels, frequencies or headers; split it into one recording for each"
        )
    dtype = f"{'>' if datatype[3] == 'b' else '<'}{datatype[2][0]}{int(datatype[2][1:]) // 8}"
    pieces = [(skipped, data.stat().st_size - skipped - trailing)]
    return Span(data, SampleFormat(dtype, datatype[1] == "c"), pieces, rate, min(frequencies, default=None))
