"""One file for each signal that was cut out: SigMF, raw IQ, audio or bits."""

import json
import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from ..atomic import replacing
from ..demod.audio import AUDIO_RATE, audio
from ..demod.bits import bits
from ..dsp.cutter import BLOCK, Piece
from ..errors import AmrError, refusing
from .annotations import EXTENSION, annotation_of
from .sample_formats import FORMATS
from .sigmf_meta import DATA, META
from .spool import Spool

HEADROOM = 0.9  # of full scale, that the peak of integer samples is brought to
# Integer IQ with such a peak keeps its level, since some decoders have fixed thresholds. Only a recording that was
# itself clipped has one above full scale.
KEPT_PEAKS = (0.25, 1.7)
LONGEST_WAV = 2_000_000_000  # samples; the header of a WAV file counts up to 4 GiB, and RF64's further


def writable_folder(folder: Path) -> Path:
    """It is made if it is missing."""
    if folder.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise AmrError(f"cannot write into {folder}: it is not a folder that can be written to")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _unused(folder: Path, signal: Any, ending: str, *others: str) -> Path:
    """No file is ever replaced. The name holds no label, since rtl_433 takes words such as `am` for a sample type."""
    stems = (f"signal{signal['signal_id']:04d}{f'-{number}' if number > 1 else ''}" for number in count(1))
    paths = ([folder / f"{stem}{end}" for end in (ending, *others)] for stem in stems)
    return next(group[0] for group in paths if not any(path.exists() or path.is_symlink() for path in group))


def _megahertz(cut: Piece) -> str:
    """As rtl_433 names files. It has no way to write an offset below an unstated centre."""
    return f"_{cut.center_freq / 1e6:.6f}M" * (cut.center_freq > 0)


def _encoded(cut: Piece, format_name: str) -> Iterator[np.ndarray]:
    dtype = np.dtype(FORMATS[format_name].dtype)
    if dtype.kind == "f":
        yield from (block.view(np.float32).astype(dtype) for block in cut.blocks())
        return
    half = 2.0 ** (8 * dtype.itemsize - 1)
    peak = max((float(np.abs(block).max()) for block in cut.blocks()), default=0) or 1
    gain = 1 if KEPT_PEAKS[0] <= peak <= KEPT_PEAKS[1] else HEADROOM / peak
    for block in cut.blocks():
        scaled = (block.view(np.float32).astype(float) * (gain * half)).clip(1 - half, half - 1)
        yield (scaled + (half - 0.5) * (dtype.kind == "u")).round().astype(dtype)


def _write_samples(cut: Piece, path: Path, format_name: str) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        for block in _encoded(cut, format_name):
            file.write(block.data)


def write_raw(cut: Piece, folder: Path, format_name: str) -> Path:
    """Integers are brought near full scale if they would be faint, or far beyond it."""
    rate = f"{cut.sample_rate / 1e3:.6f}".rstrip("0").rstrip(".")
    path = _unused(folder, cut.signal, f"{_megahertz(cut)}_{rate}k{'sps' * (cut.center_freq <= 0)}.{format_name}")
    _write_samples(cut, path, format_name)
    return path


def write_sigmf(cut: Piece, folder: Path) -> Path:
    """As cf32, with an annotation round the signal. The path is that of the metadata."""
    signal, rate, half_width = cut.signal, cut.sample_rate, cut.signal["bandwidth"] / 2
    path = _unused(folder, signal, _megahertz(cut) + META, _megahertz(cut) + DATA)
    first = min(max(0, round((signal["start"] - cut.start) * rate)), max(0, len(cut.samples) - 1))
    length = min(round(signal["duration"] * rate), len(cut.samples) - first)
    capture: dict[str, Any] = {"core:sample_start": 0, "core:frequency": cut.center_freq}
    if signal.get("time"):
        time = np.datetime64(signal["time"].removesuffix("Z"), "us") - round((signal["start"] - cut.start) * 1e6)
        capture["core:datetime"] = f"{time}Z"
    header = {"core:datatype": "cf32_le", "core:sample_rate": rate, "core:version": "1.2.0", "core:recorder": "gr-amr"}
    edges = signal["frequency"] - half_width, signal["frequency"] + half_width
    document = {
        "global": {**header, "core:extensions": [EXTENSION]},
        "captures": [capture],
        "annotations": [annotation_of(signal, first, length, *edges)],
    }
    _write_samples(cut, path.with_suffix(DATA), "cf32")
    with replacing(path) as partial:
        partial.write_text(json.dumps(document, indent=2) + "\n", "utf-8")
    return path


def write_audio(cut: Piece, folder: Path, rate: float = AUDIO_RATE) -> Path:
    """As 16-bit mono WAV, near full scale."""
    path, sound = _unused(folder, cut.signal, f"{_megahertz(cut)}.wav"), Spool(folder, np.float32)
    for block in audio(cut, round(rate)):
        sound.add(block)
    container = "WAV" if len(sound) < LONGEST_WAV else "RF64"
    with (
        replacing(path) as partial,
        refusing(f"cannot write {path}"),
        soundfile.SoundFile(partial, "w", round(rate), 1, "PCM_16", format=container) as file,
    ):
        for first in range(0, len(sound), BLOCK):
            file.write(sound[first : first + BLOCK] * (HEADROOM / (sound.peak or 1)))
    return path


def write_bits(cut: Piece, folder: Path, line_code: str = "none") -> Path | None:
    """A line of 0 and 1 for each burst. None, and no file, if the signal has no symbol clock."""
    pieces = (piece for piece in bits(cut.probe(), line_code) if len(piece[1]))
    if (first := next(pieces, None)) is None:
        return None
    path = _unused(folder, cut.signal, f"{_megahertz(cut)}.txt")
    with replacing(path) as partial, partial.open("wb") as file:
        file.write((first[1] + ord("0")).tobytes())
        for is_new_burst, values in pieces:
            file.write(b"\n" * bool(is_new_burst) + (values + ord("0")).tobytes())
        file.write(b"\n")
    return path
