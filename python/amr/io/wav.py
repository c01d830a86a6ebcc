"""WAV and RF64 as radio programs write them: stereo for I and Q, mono for a real signal.

libsndfile reads only the first of a KiwiSDR file's many `data` chunks, and has no access to `auxi`.
"""

import re
import struct
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from ..errors import AmrError
from .names import read_name
from .sample_formats import PACKED_24, SampleFormat
from .span import PROBE_BYTES, Span, Stored, Tuning

PCM, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE
TYPES = {
    (PCM, 8): "u1",
    (PCM, 16): "<i2",
    (PCM, 24): PACKED_24,
    (PCM, 32): "<i4",
    (FLOAT, 32): "<f4",
    (FLOAT, 64): "<f8",
}
AUXI_FREQUENCY = slice(32, 36)
SIZE_LIMIT = 1 << 32
BODY_BYTES = 4096  # of a chunk, that are enough to understand it


def is_wav(start: bytes) -> bool:
    return start[:4] in (b"RIFF", b"RF64", b"BW64") and start[8:12] == b"WAVE"


def _format(stored: Stored, body: bytes) -> tuple[SampleFormat, float]:
    code, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", body.ljust(16, b"\0"))
    if code == EXTENSIBLE:
        code = int.from_bytes(body[24:26], "little")
    if (code, bits) not in TYPES or channels not in (1, 2):
        raise AmrError(
            f"{stored.path} has {channels} channels of {bits} bits in coding {code}; "
            "save it as mono or stereo PCM or float"
        )
    return SampleFormat(TYPES[code, bits], channels == 2), float(rate)


def _frequency(auxi: bytes) -> float | None:
    if b"<" not in auxi[:4]:
        return float(int.from_bytes(auxi[AUXI_FREQUENCY], "little")) or None
    found = re.search(rb'RadioCenterFreq="(\d+)"', auxi.replace(b"\0", b""))  # SDR Console's XML, in UTF-16
    return float(found[1]) if found else None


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


def _has_twin_channels(span: Span) -> bool:
    """Whether left and right are the same audio, which I and Q never are."""
    middle = span.samples // 2 * span.format.bytes if len(span.pieces) == 1 else 0
    offset, size = span.pieces[0]
    data = span.file.start(offset + middle)[: min(size - middle, PROBE_BYTES)]
    samples = span.format.decode(np.frombuffer(data, np.uint8, len(data) - len(data) % span.format.bytes))
    return bool(np.array_equal(samples.real, samples.imag) and np.any(samples != samples[:1]))


def read_wav(stored: Stored) -> Span:
    if not is_wav(stored.start()):
        raise AmrError(f"{stored.path} is not a WAV file; if it holds raw samples, give --format and --rate")
    pieces: list[tuple[int, int]] = []
    layout = frequency = long_size = damage = None
    with stored.open() as file:
        offset = 12
        while offset < stored.size and (chunk := _chunk_at(file, offset)):
            (name, size), offset = chunk, offset + 8
            body = file.read(min(size, BODY_BYTES))
            if name == b"fmt ":
                layout = _format(stored, body)
            elif name == b"ds64":
                long_size = int.from_bytes(body[8:16], "little")
            elif name == b"auxi":
                frequency = _frequency(body)
            elif name == b"data":
                stated = size if long_size is None else long_size
                size = min(stated, stored.size - offset) if pieces else _true_size(file, offset, stated, stored.size)
                pieces.append((offset, size))
                if (size - stated) % SIZE_LIMIT:
                    damage = f"its header promises {stated} bytes of samples where there are {size}"
            offset += size + size % 2
    if layout is None:
        raise AmrError(f"{stored.path} is a WAV file without a format chunk; it is cut short or damaged")
    span = Span(stored, layout[0], pieces, layout[1] or None, damage=damage)
    if not (span.format.is_complex and span.samples):
        return span
    if read_name(stored.path).is_audio or _has_twin_channels(span):
        return replace(span, format=SampleFormat(span.format.dtype, is_complex=False, channels=2))
    return replace(span, tunings=[Tuning(0, frequency)])  # of audio, it would name the dial and not the band
