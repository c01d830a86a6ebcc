"""The types of samples, and the names that files give them."""

from dataclasses import dataclass

import numpy as np

PACKED_24 = "V3"  # little-endian integers of three bytes, which NumPy has no type for


@dataclass(frozen=True)
class SampleFormat:
    dtype: str  # of one component
    is_complex: bool = True
    channels: int = 1  # of audio, which are mixed

    @property
    def bytes(self) -> int:
        return np.dtype(self.dtype).itemsize * (1 + self.is_complex) * self.channels

    def decode(self, data: np.ndarray) -> np.ndarray:
        """Whole samples, from bytes to complex64 or float32 with a full scale of 1."""
        if self.dtype == PACKED_24:  # as overlapping words, each with one byte too many at its low end
            values = np.ndarray(len(data) // 3, "<i4", np.insert(data, 0, 0).data, strides=(3,)) & -256
        else:
            values = data.view(self.dtype)
        half_range = 2.0 ** (8 * values.itemsize - 1)
        with np.errstate(over="ignore", invalid="ignore"):  # the detector takes what is not finite for zero
            samples = values.astype(np.float32, copy=False)
            if values.dtype.kind == "u":
                samples -= np.float32(half_range - 0.5)
            if values.dtype.kind != "f":
                samples *= np.float32(1 / half_range)
            if self.channels > 1:
                samples = samples.reshape(-1, self.channels) @ np.full(self.channels, 1 / self.channels, np.float32)
        return samples.view(np.complex64) if self.is_complex else samples


FORMATS = {
    "cf32": SampleFormat("<f4"),
    "cf64": SampleFormat("<f8"),
    "cs16": SampleFormat("<i2"),
    "cs8": SampleFormat("i1"),
    "cu8": SampleFormat("u1"),
    "cu16": SampleFormat("<u2"),
}
RAW_SUFFIXES = {
    **{f".{name}": name for name in FORMATS},
    **dict.fromkeys([".fc32", ".cfile", ".complex"], "cf32"),
    ".fc64": "cf64",
    **dict.fromkeys([".sc16", ".complex32s"], "cs16"),
    **dict.fromkeys([".sc8", ".complex16s"], "cs8"),  # URH counts the bits of I and Q together
    **dict.fromkeys([".complex16u", ".data"], "cu8"),
    ".complex32u": "cu16",
}
UNTYPED_SUFFIXES = {".raw", ".iq", ".bin", ".dat"}  # of samples, but of which type only the user knows


def contradicts(sample_format: SampleFormat, start: bytes) -> bool:
    """Whether a file's first bytes are plainly integers though it is said to hold float32, or the other way round."""
    words = np.frombuffer(start, "<u4", len(start) // 4)
    words = words[words << 1 != 0]
    if len(words) < 1000:
        return False
    exponents = (words >> 23 & 0xFF).astype(int) - 127
    if sample_format.dtype == "<f4":  # integers near zero read as a mix of the largest and the smallest floats
        return bool(min(np.mean(exponents > 64), np.mean(exponents < -64)) > 0.05)
    sensible = np.mean((exponents > -30) & (exponents < 16)) > 0.999
    both_signs = 0.2 < np.mean(words >> 31) < 0.8
    return bool(np.dtype(sample_format.dtype).kind != "f" and sensible and both_signs and np.ptp(exponents) > 4)
