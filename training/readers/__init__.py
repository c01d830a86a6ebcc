"""Reading a dataset from any file that holds one, recognised by its contents and not its name."""

import pickle
import subprocess
import sys
import tarfile
import tokenize
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import h5py
import numpy as np

from ...errors import MISSHAPEN, AmrError, cause
from ...io.archive import BROKEN_ARCHIVE
from ..dataset import Dataset, check_size, read_hdf5
from ..stored_frames import StoredFrames, in_parts
from .rml2018 import ARRAYS, read_rml2018
from .rml_pickle import read_pickle

PICKLE_SUFFIXES = (".pkl", ".pickle", ".dat", ".01a")  # the last is RML22's
HDF5_SUFFIXES = (".hdf5", ".h5")
PICKLE_OPENINGS = (b"\x80", b"(", b"}")  # protocols 2 to 5, 0 and 1
NPZ_ARRAYS = ("X", "mod", "snr")
READ_HEADER = """
import h5py, resource, sys, time
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 2,) * 2)
dict(h5py.File(sys.argv[1], "r").attrs)
"""
LARGEST_SNR = 1000  # dB
# NumPy reads an array's header with Python's own parser.
DAMAGE = (*MISSHAPEN, *BROKEN_ARCHIVE, OSError, SyntaxError, tokenize.TokenError, pickle.UnpicklingError)


def _is_pickle(name: str) -> bool:
    """macOS adds a hidden twin of every file to the archives that it makes."""
    base = PurePosixPath(name).name.lower()
    if base.endswith(HDF5_SUFFIXES) and not base.startswith("."):
        raise AmrError(f"unpack it first, and give {name!r:.80}: that is read from disk as it is needed")
    return (base.endswith(PICKLE_SUFFIXES) or base == "rml22") and not base.startswith(".")


def _no_pickle() -> AmrError:
    return AmrError(f"the archive has no {', '.join(PICKLE_SUFFIXES)} file, nor the arrays {', '.join(NPZ_ARRAYS)}")


def _read_tar(path: Path) -> Dataset:
    with tarfile.open(path) as archive:
        for member in archive:
            is_wanted = member.isfile() and _is_pickle(member.name)
            check_size(member.size)
            if is_wanted and (file := archive.extractfile(member)):
                return read_pickle(file)
    raise _no_pickle()


def _read_npz(path: Path) -> Dataset:
    with np.load(path, allow_pickle=False) as arrays:
        frames, names, snr = (arrays[name] for name in NPZ_ARRAYS)
    labels, classes = np.unique(names.astype(str), return_inverse=True)
    return Dataset(frames, classes, snr, labels.tolist())


def _read_zip(path: Path) -> Dataset:
    with zipfile.ZipFile(path) as archive:
        pickles = list(filter(_is_pickle, archive.namelist()))
        check_size(sum(member.file_size for member in archive.infolist()))
        if all(f"{name}.npy" in archive.namelist() for name in NPZ_ARRAYS):
            return _read_npz(path)
        for name in pickles:
            with archive.open(name) as file:
                return read_pickle(file)
    raise _no_pickle()


def _try_header(path: Path) -> None:
    """In another process, because one wrong byte among the labels can make libhdf5 loop for ever."""
    # From the root folder, since `-c` imports from the current one.
    if (
        subprocess.run([sys.executable, "-c", READ_HEADER, path.absolute()], capture_output=True, cwd="/").returncode
        < 0
    ):
        raise ValueError("HDF5 cannot finish reading its header")


def _read(path: Path, opening: bytes, may_stay: bool) -> Dataset:
    if opening.startswith(b"\x89HDF"):
        _try_header(path)
        with h5py.File(path, "r") as file:
            return read_rml2018(file, may_stay) if set(file) >= ARRAYS else read_hdf5(path, may_stay)
    if opening.startswith(b"PK"):
        return _read_zip(path)
    if opening.startswith(PICKLE_OPENINGS):
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            return read_pickle(file)
    if tarfile.is_tarfile(path):
        return _read_tar(path)
    raise AmrError(
        "give an RML2016 or RML22 pickle or its archive, RadioML 2018.01A, an .npz, or a file from `gr_amr generate`"
    )


def _check(dataset: Dataset) -> Dataset:
    frames = dataset.frames
    if frames.ndim != 3 or frames.shape[1] != 2 or frames.dtype.kind not in "fiu" or not frames.size:
        raise AmrError(f"its frames are {frames.dtype} of shape {frames.shape}; give real frames × 2 × length")
    for name, values in {"classes": dataset.classes, "snr": dataset.snr, **dataset.columns}.items():
        if values.shape[:1] != frames.shape[:1] or (values.ndim > 1 and name not in dataset.columns):
            raise AmrError(f"it has {len(frames)} frames, but {name} of shape {values.shape}; give one a frame")
    if dataset.classes.dtype.kind not in "iu" or not np.isin(dataset.classes, range(len(dataset.labels))).all():
        raise AmrError(f"its classes are not all indices into its {len(dataset.labels)} labels")
    if (signals := dataset.columns.get("signal")) is not None and (signals.ndim > 1 or signals.dtype.kind not in "iu"):
        raise AmrError("its signal column is not one whole number a frame")
    is_loaded = not isinstance(frames, StoredFrames)  # or they are checked as they are read
    with np.errstate(over="ignore", invalid="ignore"):  # refused below
        if is_loaded and frames.dtype != np.float16:
            dataset.frames = frames.astype(np.float32, copy=False)
        dataset.snr, dataset.labels = dataset.snr.astype(np.float32), [str(label) for label in dataset.labels]
    if not all(np.isfinite(part).all() for part in [dataset.snr, *(in_parts(dataset.frames) if is_loaded else [])]):
        raise AmrError("it holds NaN or infinite values; remove those frames")
    if (extreme := np.abs(dataset.snr).max()) > LARGEST_SNR:
        raise AmrError(f"it has an SNR of ±{extreme:g} dB; give SNRs within ±{LARGEST_SNR} dB")
    return dataset


def read_dataset(path: str | Path, check: Callable[[Dataset], Dataset] = _check, may_stay: bool = False) -> Dataset:
    """The frames of a RadioML file, an .npz with X, mod and snr, or the project's HDF5 file, as an array."""
    path = Path(path)
    with path.open("rb") as file:
        opening = file.read(4)
    try:
        return check(_read(path, opening, may_stay))
    except AmrError as error:
        raise AmrError(str(error) if str(path) in str(error) else f"cannot read {path}: {error}") from error
    except MemoryError as error:
        raise AmrError(f"cannot read {path}: it does not fit in memory; give a part of it") from error
    except DAMAGE as error:
        raise AmrError(f"cannot read {path}: it is damaged or cut short ({cause(error)}); get it again") from error


def open_dataset(path: str | Path) -> Dataset:
    """As `read_dataset`, but the frames of a large HDF5 file stay on disk, as StoredFrames."""
    return read_dataset(path, may_stay=True)
