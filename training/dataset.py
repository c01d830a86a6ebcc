"""Labelled frames, and the project's HDF5 file for them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ..atomic import replacing
from ..errors import AmrError
from .stored_frames import Frames, StoredFrames

FORMAT_VERSION = 1
LARGEST_DATASET = 16 << 30  # bytes, uncompressed; RML2016.10b has 3.5 GB
LARGEST_LOADED = 1 << 30  # bytes of frames; more stay on disk, for a caller that allows it
BEST_COMPRESSION = 1032  # of deflate. HDF5 fills in whatever was never written, so a tiny file can claim any size.


@dataclass
class Dataset:
    """Every array has one row per frame."""

    frames: Any  # float32 or float16, frames × 2 × length, I then Q: an array, or from `open_dataset` StoredFrames
    classes: np.ndarray  # indices into `labels`
    snr: np.ndarray  # dB
    labels: list[str]
    columns: dict[str, np.ndarray] = field(default_factory=dict)  # frames that share a `signal` value are one signal
    samples_per_symbol: float = 8

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: np.ndarray) -> "Dataset":
        columns = {name: values[rows] for name, values in self.columns.items()}
        frames = self.frames.take(rows, axis=0)
        return Dataset(frames, self.classes[rows], self.snr[rows], self.labels, columns, self.samples_per_symbol)


@contextmanager
def _created(path: Path) -> Iterator[h5py.File]:
    """With a cache, h5py writes while it collects garbage, and carries on though the disk is full."""
    file = h5py.File(path, "w", rdcc_nbytes=0)
    try:
        yield file
    except BaseException:
        with suppress(OSError, RuntimeError):  # it would fail again, and hide the cause
            file.close()
        raise
    file.close()


def complex_frames(planes: np.ndarray) -> np.ndarray:
    """From frames × 2 × length."""
    return (planes[:, 0] + 1j * planes[:, 1]).astype(np.complex64)


def write_dataset(path: Path, parts: Iterable[Dataset], description: str = "") -> None:
    """Stream `parts`, which share their labels and columns, into one file."""
    with replacing(path) as partial, _created(partial) as file:
        file.attrs.update(format_version=FORMAT_VERSION, description=description)
        for part in parts:
            file.attrs["labels"] = part.labels
            for name, values in {"X": part.frames, "class": part.classes, "snr": part.snr, **part.columns}.items():
                if name not in file:
                    row = values.shape[1:]
                    rows = max(1, (1 << 16) // int(np.prod(row)))
                    file.create_dataset(name, (0, *row), values.dtype, maxshape=(None, *row), chunks=(rows, *row))
                stored = len(file[name])
                file[name].resize(stored + len(values), axis=0)
                file[name][stored:] = values


def check_size(size: int) -> None:
    if size > LARGEST_DATASET:
        raise AmrError(f"it holds {size / (1 << 30):.0f} GiB; give a part of at most {LARGEST_DATASET >> 30} GiB")


def _own_array(file: h5py.File, name: str) -> h5py.Dataset:
    """HDF5 has three ways for an array to take its values from any other file on the reader's disk."""
    array = file[name] if isinstance(file.get(name, getlink=True), h5py.HardLink) else None
    if not isinstance(array, h5py.Dataset) or array.is_virtual or array.external or array.dtype.kind not in "biuf":
        raise AmrError(f"its {name!r:.40} is not an array of numbers stored in the file itself")
    return array


def own_arrays(file: h5py.File, may_stay: bool) -> dict[str, h5py.Dataset]:
    """Once it is sure that they can be read. The frames, X, count towards the limit unless they `may_stay` on disk."""
    stored = {name: _own_array(file, name) for name in file}
    check_size(sum(array.nbytes for name, array in stored.items() if name != "X" or not may_stay))
    if (size := sum(array.nbytes for array in stored.values())) > BEST_COMPRESSION * file.id.get_filesize():
        raise AmrError(f"it claims {size} bytes, most of which were never written; generate it again")
    return stored


def frames_of(array: h5py.Dataset, may_stay: bool, is_interleaved: bool = False) -> Frames:
    if may_stay and array.ndim == 3 and array.nbytes > LARGEST_LOADED:
        return StoredFrames(array, is_interleaved)
    frames = np.asarray(array[()])
    return np.ascontiguousarray(frames.swapaxes(1, 2)) if is_interleaved else frames


def read_hdf5(path: Path, may_stay: bool = False) -> Dataset:
    with h5py.File(path, "r") as file:
        if (version := file.attrs.get("format_version", 0)) > FORMAT_VERSION:
            raise AmrError(f"{path} has dataset format {version}; upgrade gr-amr to read it")
        stored = own_arrays(file, may_stay)
        if not (version and "labels" in file.attrs and {"X", "class", "snr"} <= set(file)):
            raise AmrError(f"{path} is HDF5, but not RadioML 2018.01A or a dataset written by `gr_amr generate`")
        frames = frames_of(stored.pop("X"), may_stay)
        arrays = {name: np.asarray(array[()]) for name, array in stored.items()}
        return Dataset(frames, arrays.pop("class"), arrays.pop("snr"), list(file.attrs["labels"]), arrays)
