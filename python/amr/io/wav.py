"""WAV and RF64 as radio programs write them: stereo for I and Q, mono for a real signal.

libsndfile reads only the first of a KiwiSDR file's many `data` chunks, and has no access to `auxi`.
"""

import struct
from pathlib import Path

from ..errors import AmrError
from .sample_formats import PACKED_24, SampleFormat, Span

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


def _format(path: Path, body: bytes) -> tuple[SampleFormat, float]:
    code, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", body.ljust(16, b"\0"))
    if code == EXTENSIBLE:
        code = int.from_bytes(body[24:26], "little")
    if (code, bits) not in TYPES or channels not in (1, 2):
        raise AmrError(
            f"{path} has {channels} channels of {bits} bits in coding {code}; save it as mono or stereo PCM or float"
        )
    return SampleFormat(TYPES[code, bits], channels == 2), float(rate)


def read_wav(path: Path) -> Span:
    end, pieces, layout, frequency = path.stat().st_size, [], None, None
    with path.open("rb") as file:
        header = file.read(12)
        if header[:4] not in (b"RIFF", b"RF64") or header[8:] != b"WAVE":
            raise AmrError(f"{path} is not a WAV file; if it holds raw samples, give --format and --rate")
        stated_size = None
        while len(header := file.read(8)) == 8 and header[:4].isascii() and header[:4].decode().isprintable():
            name, size, offset = header[:4], int.from_bytes(header[4:], "little"), file.tell()
            body = file.read(min(size, 64))
            if name == b"fmt ":
                layout = _format(path, body)
            elif name == b"ds64":
                stated_size = int.from_bytes(body[8:16], "little")
            elif name == b"auxi" and b"<" not in body[:4]:  # some programs put XML here instead
                frequency = float(int.from_bytes(body[AUXI_FREQUENCY], "little"))
            elif name == b"data":
                # A recorder that crashed leaves 0, and one that passed 4 GiB leaves the remainder.
                size = stated_size or (size if size and end < SIZE_LIMIT else end)
                pieces.append((offset, min(size, end - offset)))
            file.seek(offset + size + size % 2)
    if layout is None:
        raise AmrError(f"{path} is a WAV file without a format chunk; it is cut short or damaged")
    return Span(path, layout[0], pieces, layout[1], frequency if layout[0].is_complex else None)
