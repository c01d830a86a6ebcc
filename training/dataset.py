"""Labelled frames in memory, and the project's HDF5 file for them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np

from ..atomic import replacing
from ..errors import AmrError

FORMAT_VERSION = 1


@dataclass
class Dataset:
    """Every array has one row per frame."""

    frames: np.ndarray  # float32 or float16, frames × 2 × length, I then Q
    classes: np.ndarray  # indices into `labels`
    snr: np.ndarray  # dB
    labels: list[str]
    columns: dict[str, np.ndarray] = field(default_factory=dict)  # frames that share a `signal` value are one signal

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: np.ndarray) -> "Dataset":
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Dataset(self.frames[rows], self.classes[rows], self.snr[rows], self.labels, columns)


def write_dataset(path: Path, parts: Iterable[Dataset], description: str = "") -> None:
    """Stream `parts`, which share their labels and columns, into one file."""
    with replacing(path) as partial, h5py.File(partial, "w") as file:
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


def read_hdf5(path: Path) -> Dataset:
    with h5py.File(path, "r") as file:
        if not ({"format_version", "labels"} <= set(file.attrs) and {"X", "class", "snr"} <= set(file)):
            raise AmrError(f"{path} is HDF5, but not a dataset written by `gr_amr generate`")
        if file.attrs["format_version"] > FORMAT_VERSION:
            raise AmrError(f"{path} has dataset format {file.attrs['format_version']}; upgrade gr-amr to read it")
        arrays = {name: file[name][()] for name in file}
        return Dataset(arrays.pop("X"), arrays.pop("class"), arrays.pop("snr"), list(file.attrs["labels"]), arrays)
