"""Arrays as NumPy and MATLAB save them."""

import math
import tokenize
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np

from ...errors import AmrError, refusing
from ..sample_formats import MOST_CHANNELS, SampleFormat
from ..span import Layout, Span, Tuning
from ..stored import Stored

MOST_BYTES = 1 << 31  # of arrays that must be loaded whole
RATE_NAMES = ("fs", "samplerate", "samprate", "samplingrate", "rate", "sr")  # in lower case, without _
FREQUENCY_NAMES = ("fc", "centerfreq", "centerfrequency", "centrefreq", "centrefrequency", "frequency", "freq")
PART_NAMES = [("i", "q"), ("re", "im"), ("real", "imag")]
ADC_BITS = 16  # wider integers are what NumPy and MATLAB make of a converter's counts


def _check_size(stored: Stored, size: int) -> None:
    if size > MOST_BYTES:
        raise AmrError(f"{stored.path} would take more than {MOST_BYTES >> 30} GiB of memory; save it as raw samples")


def _span(stored: Stored, offset: int, dtype: np.dtype, shape: tuple[int, ...]) -> Span:
    """Of an array whose first axis is time."""
    size, sides = math.prod(shape) * dtype.itemsize, [side for side in shape if side != 1]
    channels = math.prod(sides[1:])
    if dtype.names and len(dtype.names) == 2 and dtype[0] == dtype[1]:  # I and Q by name
        dtype, channels = dtype[0], 2 * channels
    if dtype.kind not in "iufc" or dtype.itemsize > (16 if dtype.kind == "c" else 8):
        raise AmrError(f"{stored.path} holds values of type {dtype}; save complex, float or integer samples")
    if len(sides) > 2 or channels > MOST_CHANNELS:
        raise AmrError(
            f"{stored.path} has the shape {shape}, so it is no one recording; save each in a file of its own"
        )
    is_complex = dtype.kind == "c" or channels == 2
    channels = 1 if is_complex and dtype.kind != "c" else channels
    part = np.empty(0, dtype).real.dtype
    bits = ADC_BITS if part.kind != "f" and part.itemsize > 2 else None
    damage = "it is cut short" if offset + size > stored.size else None
    layout = Layout.ROW if channels == 1 and not is_complex else Layout.STATED
    sample_format = SampleFormat(part.str, is_complex, channels, bits=bits)
    return Span(stored, sample_format, [(offset, min(size, stored.size - offset))], damage=damage, layout=layout)


def _in_memory(stored: Stored, array: np.ndarray) -> Span:
    array = array.squeeze()
    array = array.T if array.ndim == 2 and len(array) < array.shape[1] else array
    data = array.tobytes()
    return _span(Stored(stored.path, len(data), lambda: BytesIO(data), stored.name), 0, array.dtype, array.shape)


def _header(stored: Stored, file: Any) -> tuple[tuple[int, ...], bool, np.dtype]:
    with refusing(f"{stored.path} cannot be read as a NumPy array", SyntaxError, tokenize.TokenError):
        is_old = np.lib.format.read_magic(file) == (1, 0)
        return (np.lib.format.read_array_header_1_0 if is_old else np.lib.format.read_array_header_2_0)(file)


def _load(stored: Stored, file: Any) -> np.ndarray:
    shape, _, dtype = _header(stored, file)
    if dtype.hasobject:  # which only a pickle could load
        return np.empty(0, object)
    _check_size(stored, math.prod(shape) * dtype.itemsize)
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)


def read_npy(stored: Stored) -> Span:
    with stored.open() as file:
        shape, is_fortran, dtype = _header(stored, file)
        sides = [side for side in (shape[::-1] if is_fortran else shape) if side != 1]
        if len(sides) != 2 or sides[0] >= sides[1] or sides[0] > MOST_CHANNELS or dtype.hasobject:
            return _span(stored, file.tell(), dtype, tuple(sides))
        file.seek(0)
        return _in_memory(stored, _load(stored, file))  # each channel lies by itself


def _among(stored: Stored, variables: Mapping[str, Any]) -> Span:
    """The longest array is the recording. Single numbers may give its rate and frequency."""
    numeric = {
        name: each for name, each in variables.items() if isinstance(each, np.ndarray) and each.dtype.kind in "iufc"
    }
    plain = {name.lower().replace("_", ""): each for name, each in numeric.items()}
    longest = max((each.size for each in numeric.values()), default=0)
    names = [name for name, each in numeric.items() if each.size == longest]
    names = [name for name in names if numeric[name].dtype.kind == "c"] or names  # and not its time axis
    parts = next((pair for pair in PART_NAMES if set(pair) <= {name.lower() for name in names}), None)
    if longest <= 1:
        raise AmrError(f"{stored.path} holds no array of samples; save one by itself, outside any struct or cell")
    if len(names) > 1 and parts is None:
        raise AmrError(f"{stored.path} holds several arrays of one length ({', '.join(names)}); save one by itself")
    samples = np.stack([plain[name].ravel() for name in parts], axis=1) if parts else numeric[names[0]]

    def number(wanted: tuple[str, ...]) -> float | None:
        return next(
            (float(plain[name].real.item()) for name in wanted if name in plain and plain[name].size == 1), None
        )

    tunings = [Tuning(0, number(FREQUENCY_NAMES))]
    return replace(_in_memory(stored, samples), sample_rate=number(RATE_NAMES), tunings=tunings, origin="its variables")


def read_npz(stored: Stored) -> Span:
    variables = {}
    with stored.open() as file, zipfile.ZipFile(file) as archive:
        _check_size(stored, sum(entry.file_size for entry in archive.infolist()))
        for name in (name for name in archive.namelist() if name.endswith(".npy")):
            with archive.open(name) as member:
                variables[name.removesuffix(".npy")] = _load(stored, member)
    return _among(stored, variables)


def read_mat(stored: Stored) -> Span:
    from scipy.io import matlab  # SciPy is slow to import

    with stored.open() as file, refusing(f"{stored.path} cannot be read as a MATLAB file", matlab.MatReadError):
        listed = [(name, shape) for name, shape, kind in matlab.whosmat(file) if kind not in ("struct", "cell", "char")]
        _check_size(stored, sum(math.prod(shape) for _, shape in listed) * np.dtype(complex).itemsize)
        return _among(stored, matlab.loadmat(file, variable_names=[name for name, _ in listed]))
