"""The types of samples, and the names that files give them."""

from dataclasses import dataclass

import numpy as np

PACKED_24 = "V3"  # little-endian integers of three bytes, which NumPy has no type for
MOST_CHANNELS = 64


@dataclass(frozen=True)
class SampleFormat:
    dtype: str  # of one component
    is_complex: bool = True
    channels: int = 1  # interleaved
    channel: int | None = None  # the one to read; None mixes them
    bits: int | None = None  # that integers reach at full scale, where that is fewer than they hold

    @property
    def bytes(self) -> int:
        return np.dtype(self.dtype).itemsize * (1 + self.is_complex) * self.channels

    def decode(self, data: np.ndarray) -> np.ndarray:
        """Whole samples, from bytes to complex64 or float32 with a full scale of 1."""
        if self.dtype == PACKED_24:  # as overlapping words, each with one byte too many at its low end
            values = np.ndarray(len(data) // 3, "<i4", np.insert(data, 0, 0).data, strides=(3,)) & -256
        else:
            values = data.view(self.dtype)
        half_range = 2.0 ** ((self.bits or 8 * values.itemsize) - 1)
        with np.errstate(over="ignore", invalid="ignore"):  # the detector takes what is not finite for zero
            samples = values.astype(np.float32, copy=False)
            if values.dtype.kind == "u":
                samples -= np.float32(half_range - 0.5)
            if values.dtype.kind != "f":
                samples *= np.float32(1 / half_range)
            samples = samples.view(np.complex64) if self.is_complex else samples
            if self.channels == 1:
                return samples
            table = samples.reshape(-1, self.channels)
            if self.channel is None:
                return table @ np.full(self.channels, 1 / self.channels, np.float32)
        return np.ascontiguousarray(table[:, self.channel])


FORMATS = {
    "cf32": SampleFormat("<f4"),
    "cf64": SampleFormat("<f8"),
    "cs32": SampleFormat("<i4"),
    "cs16": SampleFormat("<i2"),
    "cs8": SampleFormat("i1"),
    "cu8": SampleFormat("u1"),
    "cu16": SampleFormat("<u2"),
}
ASK_FOR_FORMAT = f"give --format ({', '.join(FORMATS)})"
RAW_SUFFIXES = {
    **{f".{name}": name for name in FORMATS},
    **dict.fromkeys([".fc32", ".cfile", ".complex"], "cf32"),
    ".fc64": "cf64",
    **dict.fromkeys([".sc32", ".ci32"], "cs32"),
    **dict.fromkeys([".sc16", ".ci16", ".c16", ".complex32s"], "cs16"),
    **dict.fromkeys([".sc8", ".ci8", ".c8", ".complex16s"], "cs8"),  # URH counts the bits of I and Q together
    **dict.fromkeys([".complex16u", ".data"], "cu8"),
    ".complex32u": "cu16",
}
# SatDump means I and Q by these. rtl_433, SoX and inspectrum mean a real signal.
AMBIGUOUS_SUFFIXES = {".f32": "cf32", ".s16": "cs16", ".s8": "cs8", ".u8": "cu8"}
UNTYPED_SUFFIXES = {".raw", ".iq", ".bin", ".dat", *AMBIGUOUS_SUFFIXES}  # of samples whose type only the user knows
