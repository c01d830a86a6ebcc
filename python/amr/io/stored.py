"""A file's bytes, wherever they come from: the disk, an archive or a decoder."""

from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, closing
from io import BufferedIOBase
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import AmrError, cause

PROBE_BYTES = 1 << 16
Blocks = Generator[bytes, None, None]


class Stored(NamedTuple):
    path: Path  # as the user knows it
    size: int
    open: Callable[[], AbstractContextManager[Any]]
    decoded_as: Path | None = None  # the name of these bytes, if they are not those that other programs find at `path`
    damage: str | None = None  # why a decoder stopped early

    @property
    def name(self) -> Path:
        """The one that describes the bytes: `a.cu8` for those in `a.cu8.gz`."""
        return self.decoded_as or self.path

    def modified(self) -> float:
        """When its file, or the archive that holds it, was last written."""
        return next(path for path in (self.path, *self.path.parents) if path.exists()).stat().st_mtime

    def start(self, offset: int = 0) -> bytes:
        with self.open() as file:
            file.seek(offset)
            return file.read(PROBE_BYTES)


def on_disk(path: Path) -> Stored:
    if not path.is_file():
        raise AmrError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    return Stored(path, path.stat().st_size, lambda: path.open("rb"))


def in_any_case(wanted: Path, others: list[Path] | None = None) -> Path:
    """The file beside a recording, or among `others`, whose name is `wanted` but for letter case."""
    if others is None and wanted.exists():
        return wanted
    listed = wanted.parent.iterdir() if others is None else others
    matches = [other for other in listed if str(other).lower() == str(wanted).lower()]
    return next((other for other in matches if other.stem == wanted.stem), matches[0] if matches else wanted)


class _BlockFile(BufferedIOBase):
    """A decoder's blocks as a file. Reading from an earlier place starts the decoder again."""

    def __init__(self, blocks: Callable[[], Blocks], size: int) -> None:
        self._start, self._size, self._position = blocks, size, 0
        self._blocks, self._block, self._first = blocks(), b"", 0  # the last is where that block begins

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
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


def decoded(source: Stored, name: Path, blocks: Callable[[], Blocks]) -> Stored:
    """What a decoder makes of `source`, as far as it gets. Nothing is kept in memory or written to disk.

    This runs the decoder once through, because compressed files state their length loosely or not at all.
    """
    size, damage = 0, source.damage
    try:
        for block in blocks():
            size += len(block)
    except Exception as error:  # each decoder has its own
        damage = f"it is cut short or damaged ({cause(error)})"
        if not size:
            raise AmrError(f"cannot decode {source.path}: {damage}") from error
    return Stored(source.path, size, lambda: closing(_BlockFile(blocks, size)), name, damage)
