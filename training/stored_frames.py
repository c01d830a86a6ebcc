"""The frames of a large HDF5 file, read as they are needed."""

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ..errors import AmrError, cause

PART_VALUES = 1 << 22  # that are read at a time, where all are wanted in turn


@lru_cache(maxsize=8)
def _opened(path: Path, name: str, modified: int, process: int) -> h5py.Dataset:
    """Once for each process, since a DataLoader's workers cannot share a handle. A cache would read whole chunks."""
    return h5py.File(path, "r", rdcc_nbytes=0)[name]


class StoredFrames:
    """Stands for an array of frames × 2 × length. Indexing it reads those frames; `take` reads nothing."""

    ndim = 3

    def __init__(self, array: h5py.Dataset, is_interleaved: bool = False) -> None:
        """`array` is frames × 2 × length, or, if it `is_interleaved`, frames × length × 2."""
        path = Path(array.file.filename).absolute()
        self._source, self._is_interleaved = (path, array.name, path.stat().st_mtime_ns), is_interleaved
        self._row = array.shape[:0:-1] if is_interleaved else array.shape[1:]
        self._rows = np.arange(len(array))
        self.dtype = np.dtype(np.float16 if array.dtype == np.float16 else np.float32)

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), *self._row

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def take(self, rows: np.ndarray, axis: int = 0) -> "StoredFrames":
        part = object.__new__(StoredFrames)
        part.__dict__.update(vars(self), _rows=self._rows[rows])
        return part

    def __getitem__(self, rows: Any) -> np.ndarray:
        chosen = self._rows[rows]
        wanted, path = np.ravel(chosen), self._source[0]
        frames = np.empty((len(wanted), *self._row), self.dtype)
        # HDF5 reads a run of rows quickly, and a list of them slowly.
        edges = [0, *(np.flatnonzero(np.diff(wanted) != 1) + 1).tolist(), len(wanted)] if len(wanted) else []
        try:
            array = _opened(*self._source, os.getpid())
            for first, end in pairwise(edges):
                run = array[int(wanted[first]) : int(wanted[end - 1]) + 1]
                frames[first:end] = run.swapaxes(1, 2) if self._is_interleaved else run
        except OSError as error:
            raise AmrError(f"cannot read {path}: it is damaged or cut short ({cause(error)}); get it again") from error
        if not np.isfinite(frames).all():
            raise AmrError(f"cannot read {path}: it holds NaN or infinite values; remove those frames")
        return frames.reshape(*np.shape(chosen), *self._row)


Frames = np.ndarray | StoredFrames


def in_parts(frames: Frames) -> Iterator[np.ndarray]:
    step = max(1, PART_VALUES // int(np.prod(frames.shape[1:])))
    return (frames[first : first + step] for first in range(0, len(frames), step))
