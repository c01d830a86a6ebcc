"""How samples lie in files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

CHUNK_SAMPLES = 1 << 17
PACKED_24 = "V3"  # little-endian integers of three bytes, which NumPy has no type for


@dataclass(frozen=True)
class SampleFormat:
    dtype: str  # of one component
    is_complex: bool = True

    @property
    def bytes(self) -> int:
        return np.dtype(self.dtype).itemsize * (1 + self.is_complex)

    def decode(self, data: np.ndarray) -> np.ndarray:
        """Whole samples, from bytes to complex64 or float32 with a full scale of 1."""
        if self.dtype == PACKED_24:
            values = np.pad(data.reshape(-1, 3), ((0, 0), (1, 0))).view("<i4")[:, 0]
        else:
            values = data.view(self.dtype)
        half_range = np.float32(2.0 ** (8 * values.itemsize - 1))
        samples = values.astype(np.float32, copy=False)
        if values.dtype.kind == "u":
            samples -= half_range - np.float32(0.5)
        if values.dtype.kind != "f":
            samples /= half_range
        return samples.view(np.complex64) if self.is_complex else samples


CF32, CS16, CS8, CU8, CU16 = map(SampleFormat, ["<f4", "<i2", "i1", "u1", "<u2"])


@dataclass(frozen=True)
class Span:
    """Where a file keeps its samples, and what it says of them."""

    path: Path
    format: SampleFormat
    pieces: list[tuple[int, int]]  # offset and size, in bytes
    sample_rate: float | None = None
    center_freq: float | None = None


def read_spans(span: Span) -> Iterator[np.ndarray]:
    """The samples in chunks. A sample that the file's end cuts through is left out."""
    step = CHUNK_SAMPLES * span.format.bytes
    with span.path.open("rb") as file:
        for offset, size in span.pieces:
            file.seek(offset)
            for done in range(0, size, step):
                data = np.fromfile(file, np.uint8, min(step, size - done))
                yield span.format.decode(data[: len(data) - len(data) % span.format.bytes])
