"""Where a file keeps its samples, and reading them from there."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from io import BufferedIOBase
from typing import NamedTuple

import numpy as np

from ..errors import AmrError, refusing
from .sample_formats import SampleFormat
from .stored import Stored

CHUNK_SAMPLES = 1 << 16  # few enough to stay in the processor's cache until the detector has them
PROBES = 64  # chunks, spread over a file, by which it is judged


class Tuning(NamedTuple):
    """Samples are continuous, at one centre frequency, from `first` until the next tuning."""

    first: int
    center_freq: float | None
    time: float | None = None  # of that sample: UTC in seconds since 1970


class Layout(Enum):
    """How much a file says of what its channels mean. `channels.py` settles the rest."""

    STATED = auto()  # each is a signal of its own
    AUDIO = auto()  # they are the sides of one sound
    LOSSY = auto()  # audio, unless the name says I and Q
    SOUND_CARD = auto()  # audio, or I and Q
    RECEIVER = auto()  # the same, with a header that an SDR program wrote
    ROW = auto()  # one real signal, or I and Q in turn


@dataclass(frozen=True)
class Span:
    """A file's samples and what it says of them."""

    file: Stored
    format: SampleFormat
    pieces: list[tuple[int, int]]  # offset and size, in bytes
    sample_rate: float | None = None
    tunings: list[Tuning] = field(default_factory=lambda: [Tuning(0, None)])
    damage: str | None = None  # what is wrong with a file that can be read all the same
    layout: Layout = Layout.STATED
    origin: str = "its header"  # of the rate, the frequency and the time
    notes: tuple[str, ...] = ()  # choices made in reading it that its user should know of

    @property
    def samples(self) -> int:
        return sum(size for _, size in self.pieces) // self.format.bytes

    def probes(self) -> Iterator[np.ndarray]:
        """All of a short file, or chunks from all over a long one."""
        step = max(self.samples // PROBES, CHUNK_SAMPLES)
        with self.file.open() as file:
            reader = SpanReader(self, file)
            for first in range(0, self.samples, step):
                yield from reader.chunks(min(CHUNK_SAMPLES, self.samples - first))
                if first + step < self.samples:
                    reader.skip(step - CHUNK_SAMPLES)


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

    def skip(self, samples: int) -> None:
        size = samples * self._span.format.bytes
        while size:
            count = min(size, self._rest_of_piece())
            self._file.seek(count, 1)
            size, self._left = size - count, self._left - count

    def _rest_of_piece(self) -> int:
        while not self._left:
            offset, self._left = next(self._pieces)
            self._file.seek(offset)
        return self._left

    def _fill(self, space: memoryview) -> None:
        while len(space):
            count = self._file.readinto(space[: self._rest_of_piece()])
            if not count:
                raise AmrError(f"{self._span.file.path} ended early; it is damaged, or changed while it was read")
            space, self._left = space[count:], self._left - count
