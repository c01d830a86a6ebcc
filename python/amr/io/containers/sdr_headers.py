"""Samples behind one fixed header: SDRangel's .sdriq and SatDump's .ziq."""

import struct
import zlib

from ...errors import AmrError
from ...limits import plausible_time
from ..compression import ZSTD, inflated
from ..sample_formats import FORMATS, SampleFormat
from ..span import Span, Tuning
from ..stored import Stored

SDRIQ = struct.Struct("<IQQIII")  # rate, frequency, time, bits, filler, and the CRC-32 of those
SDRIQ_TYPES = {16: FORMATS["cs16"], 24: SampleFormat("<i4", bits=24)}
ZIQ = struct.Struct("<4s?BQQ")  # signature, whether compressed, bits, rate, and the length of a comment
ZIQ_TYPES = {8: FORMATS["cs8"], 16: FORMATS["cs16"], 32: FORMATS["cf32"]}


def has_sdriq_header(start: bytes) -> bool:
    fields, checksum = start[: SDRIQ.size - 4], start[SDRIQ.size - 4 : SDRIQ.size]
    return zlib.crc32(fields).to_bytes(4, "little") == checksum


def read_sdriq(stored: Stored) -> Span:
    start = stored.start()
    rate, frequency, time, bits, _, _ = SDRIQ.unpack_from(start)
    if bits not in SDRIQ_TYPES:
        raise AmrError(f"{stored.path} has a damaged header, with samples of {bits} bits; try SDRangel's rescuesdriq")
    notes = () if has_sdriq_header(start) else ("its header's checksum is wrong, so check the rate and the frequency",)
    pieces = [(SDRIQ.size, stored.size - SDRIQ.size)]
    tuning = Tuning(0, frequency or None, plausible_time(time) or time / 1000)  # older versions count seconds
    return Span(stored, SDRIQ_TYPES[bits], pieces, rate or None, [tuning], notes=notes)


def read_ziq(stored: Stored) -> Span:
    signature, is_compressed, bits, rate, comment_bytes = ZIQ.unpack_from(stored.start())
    offset = ZIQ.size + comment_bytes
    if signature != b"ZIQ_" or bits not in ZIQ_TYPES or offset > stored.size:
        raise AmrError(f"{stored.path} does not begin with a ZIQ header; it is cut short or damaged")
    if is_compressed:
        stored, offset = inflated(stored, ZSTD, offset), 0
    return Span(stored, ZIQ_TYPES[bits], [(offset, stored.size - offset)], rate or None)
