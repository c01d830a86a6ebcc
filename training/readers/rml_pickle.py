"""The pickles of RML2016 and RML22, `{(name, snr): array}`, read without running their code or copying their samples.

The few NumPy names that these files use resolve to the inert stand-ins here, so a file reaches no other code,
NumPy's included. Each array's samples go straight onto the end of one buffer.
"""

import pickle
from typing import IO, Any

import numpy as np

from ...errors import AmrError
from ..dataset import Dataset, check_size

SAMPLE_TYPES = ("f2", "f4", "f8")
LONGEST_NAME = 255  # any longer text is samples
RML22_SNRS, RML22_SYMBOL = set(range(-20, 21, 2)), 2  # dB; samples


class _SampleType:
    """Stands in for `numpy.dtype`."""

    def __init__(self, code: str, *_: object) -> None:
        if code not in SAMPLE_TYPES:
            raise AmrError(f"it holds an array of type {code!r:.20}; RML2016 files hold only floats")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Cell:
    """Stands in for an array, and remembers where in `samples` its values went."""

    def __init__(self, samples: bytearray, file: IO[bytes]) -> None:
        self._samples, self._file = samples, file
        self.start = 0
        self.shape: tuple[int, ...] = ()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, sample_type, fortran, raw = state[-4:]
        self.fill(raw, sample_type, shape, "F" if fortran else "C")

    def fill(self, raw: str | bytes, sample_type: _SampleType, shape: tuple[int, ...], order: Any) -> "_Cell":
        array = np.frombuffer(_as_bytes(raw), sample_type.dtype).reshape(shape, order=order)
        self.start, self.shape = len(self._samples), array.shape
        self._samples += np.ascontiguousarray(array, np.float32).data
        if len(self._samples) > 2 * self._file.tell():  # float16 doubles
            raise AmrError("it uses the same samples over and over, which no RML2016 file does")
        check_size(len(self._samples))
        return self


def _as_bytes(raw: str | bytes, *_: object) -> bytes:
    """Python 2's strings, and Python 3's bytes under old protocols, arrive as Latin-1 text."""
    return raw.encode("latin1") if isinstance(raw, str) else raw


def _is_samples(value: object) -> bool:
    return isinstance(value, str | bytes | bytearray) and len(value) > LONGEST_NAME


class _Memo(dict[int, object]):
    """An unpickler keeps everything that it has read, in case the file names it again.

    Samples never are, nor are nested tuples, from which a few bytes could build a key that takes years to hash.
    """

    def __setitem__(self, key: int, value: object) -> None:
        parts = value if isinstance(value, tuple) else (value,)
        super().__setitem__(key, None if any(_is_samples(part) or isinstance(part, tuple) for part in parts) else value)


class _Unpickler(pickle._Unpickler):  # the Python implementation, because the C one's memo cannot be replaced
    dispatch = pickle._Unpickler.dispatch.copy()
    dispatch[pickle.BYTEARRAY8[0]] = dispatch[pickle.BINBYTES8[0]]  # or it fills as much memory as the file claims
    del dispatch[pickle.DUP[0]]  # no pickler writes it, and it would get round the memo

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding="latin1")
        self.memo = _Memo()
        self.samples, self._file = bytearray(), file

    def find_class(self, module: str, name: str) -> Any:
        # Fresh functions, since a pickle can set attributes on whatever it is handed.
        stand_ins = {
            "numpy.core.multiarray._reconstruct": lambda *_: _Cell(self.samples, self._file),
            "numpy.core.numeric._frombuffer": lambda *array: _Cell(self.samples, self._file).fill(*array),
            "numpy.ndarray": None,
            "numpy.dtype": lambda *code: _SampleType(*code),
            "_codecs.encode": lambda *text: _as_bytes(*text),
        }
        wanted = f"{module.replace('numpy._core', 'numpy.core')}.{name}"
        if wanted not in stand_ins:
            raise AmrError(f"it asks to run {wanted!r:.80}, which no RML2016 file does; get it from DeepSig")
        return stand_ins[wanted]


def _is_entry(key: object, cell: object) -> bool:
    match key, cell:
        case (str() | bytes(), int() | float()), _Cell(shape=(_, _, _)):
            return True
    return False


def read_pickle(file: IO[bytes]) -> Dataset:
    """Cells stay in the file's order; labels are sorted."""
    unpickler = _Unpickler(file)
    cells = unpickler.load()
    if not (isinstance(cells, dict) and cells and all(_is_entry(*entry) for entry in cells.items())):
        raise AmrError("it is a pickle, but not of {(name, snr): frames × 2 × length}; give an RML2016 file")
    keys = sorted(cells, key=lambda key: cells[key].start)
    counts = [cells[key].shape[0] for key in keys]
    if len(shapes := {cells[key].shape[1:] for key in keys}) > 1:
        raise AmrError(f"its frames have the shapes {sorted(shapes)[:4]}; give frames of one length")
    frames = np.frombuffer(unpickler.samples, np.float32).reshape(sum(counts), *shapes.pop())
    names = [name.decode("latin1") if isinstance(name, bytes) else name for name, _ in keys]
    labels, classes = np.unique(names, return_inverse=True)
    snrs = np.array([snr for _, snr in keys], np.float32)
    # Nothing in the file gives the symbol rate, but only RML22 reaches 20 dB.
    symbol = RML22_SYMBOL if frames.shape[2] == 128 and set(snrs.tolist()) == RML22_SNRS else Dataset.samples_per_symbol
    return Dataset(frames, classes.astype(np.int32).repeat(counts), snrs.repeat(counts), labels.tolist(), {}, symbol)
