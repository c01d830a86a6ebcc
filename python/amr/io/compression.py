"""Compressed files, which are read as a stream."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from backports import zstd

from .stored import Blocks, Stored, decoded

BLOCK_BYTES = 1 << 20


class Compression(NamedTuple):
    suffixes: tuple[str, ...]
    magic: bytes  # a regular expression
    open: Callable[[Any], Any]


ZSTD = Compression((".zst", ".zstd"), rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18\x04\0\0\0", zstd.open)  # or pzstd's
COMPRESSIONS = [
    Compression((".gz",), rb"\x1f\x8b\x08[\0-\x1f]", gzip.open),
    Compression((".bz2",), rb"BZh[1-9]1AY&SY", bz2.open),
    Compression((".xz",), rb"\xfd7zXZ\0", lzma.open),
    ZSTD,
]
SUFFIXES = [suffix for compression in COMPRESSIONS for suffix in compression.suffixes]


def plain_name(path: Path) -> Path:
    """`a.cu8` for `a.cu8.gz`."""
    return path.with_suffix("") if path.suffix.lower() in SUFFIXES else path


def inflated(stored: Stored, compression: Compression, offset: int = 0) -> Stored:
    """The compressed stream that begins at `offset`."""

    def blocks() -> Blocks:
        with stored.open() as file:
            file.seek(offset)
            with compression.open(file) as stream:
                while block := stream.read1(BLOCK_BYTES):
                    yield block

    return decoded(stored, plain_name(stored.name), blocks)


def decompressed(stored: Stored) -> Stored:
    """The first bytes decide, not the suffix: a browser may have unpacked the file and left its name."""
    start = stored.start()
    compression = next((each for each in COMPRESSIONS if re.match(each.magic, start)), None)
    return inflated(stored, compression) if compression else stored
