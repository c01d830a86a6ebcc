"""GNU Radio's File Meta Sink: a header before each segment of samples, or all the headers in NAME.hdr."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pmt

from ...errors import AmrError, refusing
from ..compression import plain_name
from ..sample_formats import SampleFormat
from ..span import Span, Tuning
from ..stored import Stored, on_disk

DETACHED = ".hdr"
# A serialised PMT dictionary, with any of the header's keys first.
MAGIC = rb"[\x07\x09]\x07\x02\0[\x04-\x07](?:strt|bytes|rx_rate|rx_time|size|type|cplx|version)"
FIXED_BYTES, MOST_EXTRA_BYTES = 149, 1 << 14  # of a header; the extra part holds other tags
TYPES = ["i1", "<i2", "<i4", "<i4", "<i8", "<f4", "<f8"]  # in the order of gr_file_types
CLOCK_SLACK = 2  # samples


class Segment(NamedTuple):
    offset: int
    size: int
    format: SampleFormat
    sample_rate: float
    center_freq: float | None
    time: tuple[int, float]  # whole seconds and their fraction


def _value(dictionary: Any, key: str) -> Any:
    return pmt.to_python(pmt.dict_ref(dictionary, pmt.intern(key), pmt.PMT_NIL))


def _segments(headers: BinaryIO, size: int, is_inline: bool) -> Iterator[Segment]:
    offset = 0
    while offset < size and len(fixed := headers.read(FIXED_BYTES)) == FIXED_BYTES and re.match(MAGIC, fixed):
        header = pmt.deserialize_str(fixed)
        if not 0 < (extra_bytes := _value(header, "strt") - FIXED_BYTES) <= MOST_EXTRA_BYTES:
            raise ValueError(f"a header has {extra_bytes} bytes of tags, but may have {MOST_EXTRA_BYTES}")
        if len(extra := headers.read(extra_bytes)) < extra_bytes:
            return
        offset += (FIXED_BYTES + extra_bytes) * is_inline
        stated, frequency = _value(header, "bytes"), _value(pmt.deserialize_str(extra), "rx_freq")
        # A sink that was killed has not gone back to write the size of its last segment.
        length = min(stated or size, size - offset)
        sample_format = SampleFormat(TYPES[_value(header, "type")], bool(_value(header, "cplx")))
        rate, time = float(_value(header, "rx_rate")), _value(header, "rx_time")
        yield Segment(offset, length, sample_format, rate, None if frequency is None else float(frequency), time)
        offset += length
        if is_inline:
            headers.seek(offset)


def _elapsed(earlier: Segment, later: Segment) -> float:
    return later.time[0] - earlier.time[0] + (later.time[1] - earlier.time[1])


def _with_true_rate(segments: list[Segment]) -> list[Segment]:
    """With no radio's tags, the sink leaves its Relative Rate Change out of the rate, but not out of the times."""
    spans = [(earlier.size // earlier.format.bytes, _elapsed(earlier, later)) for earlier, later in pairwise(segments)]
    rates = {round(samples / seconds, 2) for samples, seconds in spans if seconds > 0}
    if segments[0].time != (0, 0.0) or len(rates) != 1:
        return segments
    (rate,) = rates
    is_as_stated = math.isclose(rate, segments[0].sample_rate, rel_tol=1e-6)
    return segments if is_as_stated else [segment._replace(sample_rate=rate) for segment in segments]


def _samples_were_lost(earlier: Segment, later: Segment) -> bool:
    """A segment that another tag than rx_time began repeats the time of the one before."""
    elapsed = _elapsed(earlier, later)
    return elapsed != 0 and abs(elapsed * earlier.sample_rate - earlier.size // earlier.format.bytes) > CLOCK_SLACK


def _span(data: Stored, headers: Stored) -> Span:
    with headers.open() as file:
        segments = list(_segments(file, data.size, headers is data))
    if not segments:
        raise AmrError(f"{data.path} holds no samples")
    segments = _with_true_rate(segments)
    first, pieces, damage = segments[0], [], None
    tunings, samples = [Tuning(0, first.center_freq, sum(first.time))], 0
    for earlier, segment in pairwise([first, *segments]):
        if segment.sample_rate != first.sample_rate and segment.size:
            seconds = samples / first.sample_rate
            raise AmrError(f"{data.path} changes its sample rate after {seconds:g} s; record each rate by itself")
        if segment.center_freq != earlier.center_freq or _samples_were_lost(earlier, segment):
            tunings += [Tuning(samples, segment.center_freq, sum(segment.time))] if segment.size else []
        pieces.append((segment.offset, segment.size))
        samples += segment.size // first.format.bytes
    if sum(pieces[-1]) < data.size:
        damage = f"no header describes its last {data.size - sum(pieces[-1])} bytes"
    origin = "its header" if headers is data else headers.path.name
    return Span(data, first.format, pieces, first.sample_rate or None, tunings, damage, origin=origin)


def read_file_meta(stored: Stored) -> Span:
    return _span(stored, stored)


def detached_header(data: Path) -> Path | None:
    path = data.with_name(plain_name(data).name + DETACHED)
    return path if path.is_file() and re.match(MAGIC, on_disk(path).start()) else None


def read_detached(data: Stored, header: Path) -> Span:
    with refusing(f"{header} cannot be read as a File Meta Sink's header"):
        return _span(data, on_disk(header))
