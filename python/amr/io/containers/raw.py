"""Samples with no header, and the text file that a PortaPack leaves beside them."""

import re
from dataclasses import replace
from pathlib import Path

from ...errors import AmrError
from ..compression import plain_name
from ..misnamed import OTHER_SIGN, mistakes_floats, mistakes_sign
from ..names import read_name
from ..sample_formats import AMBIGUOUS_SUFFIXES, ASK_FOR_FORMAT, FORMATS
from ..span import Span, Tuning
from ..stored import Stored, in_any_case, on_disk

PORTAPACK_SUFFIXES = (".c16", ".c8")


def portapack_text(data: Path) -> Path | None:
    name = plain_name(data)
    if name.suffix.lower() not in PORTAPACK_SUFFIXES or not name.parent.is_dir():
        return None
    path = in_any_case(name.with_suffix(".TXT"))
    return path if path.is_file() else None


def _with_portapack_settings(span: Span) -> Span:
    if (path := portapack_text(span.file.name)) is None:
        return span
    settings = dict(re.findall(rb"(\w+) *= *(\d+)(?!\S)", on_disk(path).start()))
    rate, frequency = (float(settings.get(key, 0)) or None for key in (b"sample_rate", b"center_frequency"))
    return replace(span, sample_rate=rate, tunings=[Tuning(0, frequency)], origin=path.name)


def _named_format(stored: Stored) -> str:
    if format_name := read_name(stored.name).format_name:
        return format_name
    if as_iq := AMBIGUOUS_SUFFIXES.get(plain_name(stored.name).suffix.lower()):
        raise AmrError(
            f"{stored.path} could hold I and Q or a real signal; give --format {as_iq} for I and Q, or save it as WAV"
        )
    raise AmrError(f"cannot tell the sample type of {stored.path} from its name; {ASK_FOR_FORMAT}")


def read_raw(stored: Stored, format_name: str | None) -> Span:
    """The user's `format_name` holds, whatever the bytes look like. A type from the name must agree with them."""
    name, start = format_name or _named_format(stored), stored.start()
    notes: tuple[str, ...] = ()
    if mistakes_floats(FORMATS[name], start):
        if format_name is None:
            raise AmrError(f"{stored.path} is named as {name}, but its bytes do not look like it; {ASK_FOR_FORMAT}")
        notes = (f"its bytes do not look like {name}; check --format",)
    elif mistakes_sign(name, start):
        if format_name is None:
            notes, name = (
                (f"it is named as {name} but holds {OTHER_SIGN[name]}, and is read as that",),
                OTHER_SIGN[name],
            )
        else:
            notes = (f"its bytes look like {OTHER_SIGN[name]}, not {name}; check --format",)
    return _with_portapack_settings(Span(stored, FORMATS[name], [(0, stored.size)], notes=notes))
