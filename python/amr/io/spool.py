"""Holding the cuts of signals on a disk until they are whole, so that their length costs no memory."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from ..dsp.cutter import Piece

HELD_SAMPLES = 1 << 18  # that stay in memory


class Spool:
    """Samples that can be added to, measured and sliced. Its file has no name, so nothing is left after a crash."""

    def __init__(self, folder: Path | None, dtype: type = np.complex64) -> None:
        self._dtype: np.dtype = np.dtype(dtype)
        self._length, self.peak, size = 0, 0.0, HELD_SAMPLES * self._dtype.itemsize
        self._file = tempfile.SpooledTemporaryFile(size, dir=str(folder) if folder else None)  # noqa: SIM115

    def add(self, samples: np.ndarray) -> None:
        samples = np.ascontiguousarray(samples, self._dtype)
        self._file.seek(0, 2)
        self._file.write(samples.data)
        self._length += len(samples)
        self.peak = max(self.peak, float(np.abs(samples.view(np.float32)).max(initial=0)))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> np.ndarray:
        first, end, _ = part.indices(self._length)
        self._file.seek(first * self._dtype.itemsize)
        return np.frombuffer(self._file.read(max(0, end - first) * self._dtype.itemsize), self._dtype)

    def __del__(self) -> None:
        self._file.close()


class Spooler:
    """Joins the pieces of any number of signals. `folder` holds the long ones; None is the system's temporary one."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder, self._spools = folder, dict[tuple[int, float], Spool]()

    def add(self, piece: Piece) -> Piece | None:
        """The whole cut, with a `Spool` for its samples, once `piece` is its last."""
        key = piece.signal["signal_id"], piece.start
        if key not in self._spools:
            self._spools[key] = Spool(self._folder)
        self._spools[key].add(piece.samples)
        return piece._replace(samples=self._spools.pop(key)) if piece.is_last else None

    def whole(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        return filter(None, map(self.add, pieces))
