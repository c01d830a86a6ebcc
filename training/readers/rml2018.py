"""RadioML 2018.01A: an HDF5 file with frames in X, one-hot classes in Y, and SNRs in Z."""

import h5py
import numpy as np

from ...errors import AmrError
from ..dataset import Dataset, frames_of, own_arrays

# In the order of Y's columns, as in classes-fixed.txt. The classes.txt that comes with the file has another.
LABELS = [
    *("OOK", "4ASK", "8ASK", "BPSK", "QPSK", "8PSK", "16PSK", "32PSK", "16APSK", "32APSK", "64APSK", "128APSK"),
    *("16QAM", "32QAM", "64QAM", "128QAM", "256QAM", "AM-SSB-WC", "AM-SSB-SC", "AM-DSB-WC", "AM-DSB-SC"),
    *("FM", "GMSK", "OQPSK"),
]
ARRAYS = {"X", "Y", "Z"}
ROWS_AT_ONCE = 1 << 16  # of Y, which takes half a gigabyte


def _classes(one_hot: np.ndarray) -> np.ndarray:
    if (np.count_nonzero(one_hot, axis=1) != 1).any():
        raise AmrError("its Y does not mark one class in each row")
    return one_hot.argmax(axis=1)


def read_rml2018(file: h5py.File, may_stay: bool) -> Dataset:
    stored = own_arrays(file, may_stay)
    frames, one_hot, snr = (stored[name] for name in sorted(ARRAYS))
    if frames.shape[2:] != (2,) or one_hot.shape[1:] != (len(LABELS),) or not one_hot.size:
        raise AmrError(
            f"its X and Y have the shapes {frames.shape} and {one_hot.shape}, where RadioML 2018.01A's are "
            f"frames × length × 2 and frames × {len(LABELS)}"
        )
    classes = [_classes(one_hot[first : first + ROWS_AT_ONCE]) for first in range(0, len(one_hot), ROWS_AT_ONCE)]
    return Dataset(frames_of(frames, may_stay, is_interleaved=True), np.concatenate(classes), snr[()].ravel(), LABELS)
