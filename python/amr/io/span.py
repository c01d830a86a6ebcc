"""Where a file keeps its samples, and reading them from there."""

from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from io import BufferedIOBase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import AmrError, cause, refusing
from .sample_formats import SampleFormat

CHUNK_SAMPLES = 1 << 16  # few enough to stay in the processor's cache until the detector has them
PROBE_BYTES = 1 << 16


class Stored(NamedTuple):
    """A file, on disk or in an archive."""

    path: Path
    size: int
    open: Callable[[], AbstractContextManager[Any]]
    is_decoded: bool = False  # so that other programs would not find these bytes at `path`

    def start(self, offset: int = 0) -> bytes:
        with self.open() as file:
            file.seek(offset)
            return file.read(PROBE_BYTES)


def on_disk(path: Path) -> Stored:
    if not path.is_file():
        raise AmrError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    return Stored(path, path.stat().st_size, lambda: path.open("rb"))


class _Decoder(BufferedIOBase):
    """Blocks of bytes as a file. Seeking backwards starts them again."""

    def __init__(self, blocks: Callable[[], Generator[bytes, None, None]], size: int) -> None:
        self._start, self._size, self._position = blocks, size, 0
        self._blocks, self._block, self._first = blocks(), b"", 0  # where that block begins

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        end = self._size if size is None or size < 0 else min(self._position + size, self._size)
        if self._position < min(self._first, end):
            self._blocks.close()
            self._blocks, self._block, self._first = self._start(), b"", 0
        parts = []
        while self._position < end:
            if part := self._block[self._position - self._first : end - self._first]:
                parts.append(part)
                self._position += len(part)
            else:
                self._first, self._block = self._first + len(self._block), next(self._blocks)
        return b"".join(parts)

    def close(self) -> None:
        self._blocks.close()


def decoded(path: Path, blocks: Callable[[], Generator[bytes, None, None]]) -> tuple[Stored, str | None]:
    """What a decoder makes of a file, as far as it gets, and why it got no further.

    This runs the decoder once through, because compressed files state their length loosely or not at all.
    """
    size, damage = 0, None
    try:
        for block in blocks():
            size += len(block)
    except Exception as error:  # each decoder has its own
        damage = cause(error)
        if not size:
            raise AmrError(f"cannot decode {path} ({damage})") from error
    return Stored(path, size, lambda: closing(_Decoder(blocks, size)), is_decoded=True), damage


class Tuning(NamedTuple):
    """Samples are continuous, at one centre frequency, from `first` until the next tuning."""

    first: int
    center_freq: float | None


@dataclass(frozen=True)
class Span:
    """A file's samples and what it says of them."""

    file: Stored
    format: SampleFormat
    pieces: list[tuple[int, int]]  # offset and size, in bytes
    sample_rate: float | None = None
    tunings: list[Tuning] = field(default_factory=lambda: [Tuning(0, None)])
    damage: str | None = None  # what is wrong with a file that can be read all the same

    @property
    def samples(self) -> int:
        return sum(size for _, size in self.pieces) // self.format.bytes


class SpanReader:
    """Reads a span once through, without what lies between its pieces."""

    def __init__(self, span: Span, file: BufferedIOBase) -> None:
        self._span, self._file, self._pieces, self._left = span, file, iter(span.pieces), 0

    def chunks(self, samples: int) -> Iterator[np.ndarray]:
        """The next `samples`."""
        for done in range(0, samples, CHUNK_SAMPLES):
            data = np.empty(min(CHUNK_SAMPLES, samples - done) * self._span.format.bytes, np.uint8)
            with refusing(f"cannot read {self._span.file.path}", Exception):  # each kind of archive has its own
                self._fill(data.data)
            yield self._span.format.decode(data)

    def _fill(self, space: memoryview) -> None:
        while len(space):
            while not self._left:
                offset, self._left = next(self._pieces)
                self._file.seek(offset)
            count = self._file.readinto(space[: self._left])
            if not count:
                raise AmrError(f"{self._span.file.path} ended early; it is damaged, or changed while it was read")
            space, self._left = space[count:], self._left - count
