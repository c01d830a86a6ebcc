"""WAV and RF64 as radio programs write them.

libsndfile reads only the first of a KiwiSDR file's many `data` chunks, and has no access to `auxi`.
"""

import re
import struct
from contextlib import suppress
from datetime import datetime, timezone
from typing import BinaryIO

from ...errors import AmrError
from ..sample_formats import PACKED_24, SampleFormat
from ..span import Layout, Span, Tuning
from ..stored import Stored
from .audio import read_audio

MAGIC = rb"(?:RIFF|RF64|BW64)....WAVE"
PCM, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE
TYPES = {
    (PCM, 8): "u1",
    (PCM, 16): "<i2",
    (PCM, 24): PACKED_24,
    (PCM, 32): "<i4",
    (FLOAT, 32): "<f4",
    (FLOAT, 64): "<f8",
}
AUXI = struct.Struct("<2H2x5H16xI")  # the start as Windows' SYSTEMTIME without its weekday, then the frequency
RCVR = struct.Struct("<I4xI")  # frequency, and the start in seconds since 1970
SIZE_LIMIT = 1 << 32
BODY_BYTES = 4096  # of a chunk, that are enough to understand it


def _format(body: bytes) -> tuple[SampleFormat | None, float]:
    """No format for a coding that needs a decoder, such as µ-law or ADPCM."""
    code, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", body.ljust(16, b"\0"))
    if code == EXTENSIBLE:
        code = int.from_bytes(body[24:26], "little")
    return SampleFormat(TYPES[code, bits], False, channels) if (code, bits) in TYPES else None, float(rate)


def _tuning(auxi: bytes) -> Tuning:
    if b"<" in auxi[:4]:  # SDR Console's XML, in UTF-16
        stated = {key: float(value) for key, value in re.findall(rb'(\w+)="(\d+)"', auxi.replace(b"\0", b""))}
        return Tuning(0, stated.get(b"RadioCenterFreq"), stated.get(b"UTCSeconds"))
    year, month, day, hour, minute, second, milliseconds, frequency = AUXI.unpack_from(auxi.ljust(AUXI.size, b"\0"))
    time = None
    with suppress(ValueError):  # some programs leave it empty
        time = datetime(year, month, day, hour, minute, second, 1000 * milliseconds, timezone.utc).timestamp()
    return Tuning(0, float(frequency) or None, time)


def _chunk_at(file: BinaryIO, offset: int) -> tuple[bytes, int] | None:
    """The name and size of the chunk there, if there is one."""
    file.seek(offset)
    header = file.read(8)
    if len(header) < 8 or not re.fullmatch(rb"\w[\w ]{3}", header[:4]):
        return None
    return header[:4], int.from_bytes(header[4:], "little")


def _true_size(file: BinaryIO, offset: int, stated: int, end: int) -> int:
    """Of the first data chunk. A recorder that crashed states too little, and one that passed 4 GiB a remainder."""
    for size in range(stated, end - offset + 1, SIZE_LIMIT):
        after = offset + size + size % 2
        if after >= end or ((chunk := _chunk_at(file, after)) and chunk[1] <= min(end - after, SIZE_LIMIT // 256)):
            return size
    return end - offset


def read_wav(stored: Stored) -> Span:
    if not re.match(MAGIC, stored.start(), re.DOTALL):
        raise AmrError(f"{stored.path} is not a WAV file; if it holds raw samples, give --format and --rate")
    pieces: list[tuple[int, int]] = []
    coding = long_size = damage = None
    tuning, layout = Tuning(0, None), Layout.SOUND_CARD
    with stored.open() as file:
        offset = 12
        while offset < stored.size and (chunk := _chunk_at(file, offset)):
            (name, size), offset = chunk, offset + 8
            body = file.read(min(size, BODY_BYTES))
            if name == b"fmt ":
                coding = _format(body)
            elif name == b"ds64":
                long_size = int.from_bytes(body[8:16], "little")
            elif name == b"auxi":
                tuning, layout = _tuning(body), Layout.RECEIVER
            elif name == b"rcvr":  # Perseus
                frequency, time = RCVR.unpack_from(body.ljust(RCVR.size, b"\0"))
                tuning, layout = Tuning(0, float(frequency) or None, time), Layout.RECEIVER
            elif name == b"kiwi":
                layout = Layout.RECEIVER
            elif name == b"data":
                stated = size if long_size is None else long_size
                size = min(stated, stored.size - offset) if pieces else _true_size(file, offset, stated, stored.size)
                pieces.append((offset, size))
                if (size - stated) % SIZE_LIMIT:
                    damage = f"its header promises {stated} bytes of samples where there are {size}"
            offset += size + size % 2
    if coding is None:
        raise AmrError(f"{stored.path} is a WAV file without a format chunk; it is cut short or damaged")
    if coding[0] is None:
        return read_audio(stored)
    return Span(stored, coding[0], pieces, coding[1] or None, [tuning], damage, layout)
