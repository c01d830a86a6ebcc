"""Where a file keeps its samples, and reading them from there."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from io import BufferedIOBase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import AmrError, refusing
from .sample_formats import SampleFormat

CHUNK_SAMPLES = 1 << 16  # few enough to stay in the processor's cache until the detector has them
PROBE_BYTES = 1 << 16


class Stored(NamedTuple):
    """A file, on disk or in an archive."""

    path: Path
    size: int
    open: Callable[[], AbstractContextManager[Any]]

    def start(self, offset: int = 0) -> bytes:
        with self.open() as file:
            file.seek(offset)
            return file.read(PROBE_BYTES)


def on_disk(path: Path) -> Stored:
    if not path.is_file():
        raise AmrError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    return Stored(path, path.stat().st_size, lambda: path.open("rb"))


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
