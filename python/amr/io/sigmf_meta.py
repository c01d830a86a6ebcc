"""SigMF metadata: finding it, and what it says of its samples.

The `sigmf` package maps or unpacks whole datasets and follows `core:dataset` anywhere, so it serves only the tests.
"""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..errors import AmrError, refusing
from ..units import unix_time
from .archive import archive_of, members
from .compression import SUFFIXES as COMPRESSED
from .compression import decompressed, plain_name
from .sample_formats import MOST_CHANNELS, SampleFormat
from .span import Layout, Span, Tuning
from .stored import Stored, in_any_case, on_disk

META, DATA = ".sigmf-meta", ".sigmf-data"
FINGERPRINT = "amr:fingerprint"  # in metadata that we wrote for a raw file; tells when that file has been replaced
BITS = "amr:bits"  # in the same, for integers that reach full scale with fewer bits than they hold
MOST_BYTES = 1 << 28
CLOCK_SLACK = 0.01  # seconds by which a capture's time may differ from its predecessor's end, and still continue it
DATATYPE = re.compile(r"([cr])(f(?:32|64)|[iu](?:8|16|32))(?:_([lb])e)?")


def understanding(path: Path) -> AbstractContextManager[None]:
    """Around any use of the metadata at `path`."""
    return refusing(f"{path} is not valid SigMF metadata")


def number(value: Any) -> float:
    if not math.isfinite(float(value)):
        raise ValueError(f"{value} is not a number")
    return float(value)


def _count(fields: Mapping[str, Any], key: str) -> int:
    if int(fields.get(key, 0)) < 0:
        raise ValueError(f"{key} is negative")
    return int(fields.get(key, 0))


def fingerprint(data: Stored) -> str:
    return hashlib.sha256(data.start()).hexdigest()[:16]


def sibling(path: Path, suffix: str, archived: Mapping[Path, Stored] | None = None) -> Path:
    """The other file of a pair, in whatever letter case it has."""
    return in_any_case(path.with_suffix(suffix), None if archived is None else list(archived))


@dataclass(frozen=True)
class Metadata:
    path: Path
    document: dict[str, Any]
    data_path: Path
    archived: Mapping[Path, Stored] | None

    def data(self) -> Stored:
        if not (self.data_path.is_file() if self.archived is None else self.data_path in self.archived):
            raise AmrError(f"{self.path} describes {self.data_path.name}, which is not beside it")
        stored = on_disk(self.data_path) if self.archived is None else self.archived[self.data_path]
        return stored if plain_name(self.data_path) == self.data_path else decompressed(stored)

    def is_stale(self) -> bool:
        """Whether we wrote it for an earlier recording of the same name."""
        header = self.document["global"]
        return FINGERPRINT in header and header[FINGERPRINT] != fingerprint(self.data())

    @property
    def first_index(self) -> int:
        return _count(self.document["global"], "core:offset")

    def captures(self) -> list[tuple[int, dict[str, Any]]]:
        """Each capture, after its first sample counted from the start of the dataset."""
        captures = sorted(self.document.get("captures") or [{}], key=lambda fields: _count(fields, "core:sample_start"))
        starts = [_count(capture, "core:sample_start") for capture in captures]
        origin = self.first_index if starts[0] >= self.first_index else 0  # writers disagree on whether it counts here
        return list(zip([0, *(start - origin for start in starts[1:])], captures, strict=True))

    def span(self) -> Span:
        with understanding(self.path):
            header = self.document["global"]
            sample_format, data, captures = self._format(header), self.data(), self.captures()
            rate = number(header.get("core:sample_rate") or 0) or None
            pieces, offset, end = [], 0, data.size - _count(header, "core:trailing_bytes")
            for (first, capture), after in zip(captures, [*(first for first, _ in captures[1:]), None], strict=True):
                offset += _count(capture, "core:header_bytes")
                size = end - offset if after is None else min(end - offset, (after - first) * sample_format.bytes)
                pieces.append((offset, max(size, 0)))
                offset += max(size, 0)
            tunings = [Tuning(0, _frequency(captures[0][1], None), _time(captures[0][1]))]
            time = tunings[0].time
            for (before, earlier), (first, capture) in pairwise(captures):
                frequency = _frequency(capture, tunings[-1].center_freq)
                elapsed = _samples_elapsed(earlier, capture, first - before, rate)
                time = _time(capture) or (time + elapsed / rate if time and rate and elapsed is not None else None)
                if frequency != tunings[-1].center_freq or elapsed != first - before:
                    tunings.append(Tuning(first, frequency, time))
        is_audio = not sample_format.is_complex and plain_name(self.data_path).suffix.lower() == ".wav"
        layout = Layout.AUDIO if is_audio else Layout.STATED
        return Span(data, sample_format, pieces, rate, tunings, layout=layout, origin="its metadata")

    def _format(self, header: Mapping[str, Any]) -> SampleFormat:
        datatype, channels = DATATYPE.fullmatch(header["core:datatype"]), header.get("core:num_channels", 1)
        if not datatype:
            raise AmrError(f"{self.path} has the sample type {header['core:datatype']!r}, which SigMF does not define")
        if not (isinstance(channels, int | float) and channels in range(1, MOST_CHANNELS + 1)):
            raise AmrError(f"{self.path} describes {channels!r:.40} channels, but may have 1 to {MOST_CHANNELS}")
        dtype = f"{'>' if datatype[3] == 'b' else '<'}{datatype[2][0]}{int(datatype[2][1:]) // 8}"
        return SampleFormat(dtype, datatype[1] == "c", int(channels), bits=min(_count(header, BITS), 64) or None)


def _frequency(capture: Mapping[str, Any], otherwise: float | None) -> float | None:
    return otherwise if capture.get("core:frequency") is None else number(capture["core:frequency"])


def _time(capture: Mapping[str, Any]) -> float | None:
    with suppress(KeyError, ValueError, AttributeError):  # a recording is worth reading without it
        return unix_time(capture["core:datetime"])
    return None


def _samples_elapsed(
    earlier: Mapping[str, Any], later: Mapping[str, Any], stored: int, rate: float | None
) -> int | None:
    """From one capture to the next, with those that were lost. None if their times cannot be compared."""
    if "core:global_index" in later:
        return later["core:global_index"] - earlier.get("core:global_index", earlier.get("core:sample_start", 0))
    if "core:datetime" not in later:
        return stored
    first, second = _time(earlier), _time(later)
    if first is None or second is None or not rate:
        return None
    return stored if abs(second - first - stored / rate) <= CLOCK_SLACK else round((second - first) * rate)


def read_metadata(path: Path, archived: Mapping[Path, Stored] | None = None) -> Metadata:
    stored = on_disk(path) if archived is None else archived[path]
    if stored.size > MOST_BYTES:
        raise AmrError(f"{path} is larger than the {MOST_BYTES >> 20} MiB that SigMF metadata may be")
    with stored.open() as file, understanding(path):
        document = json.loads(file.read())
        name = document["global"].get("core:dataset")
        if name is not None and (name in (".", "..") or not re.fullmatch(r"[^/\0]{1,255}", name)):
            raise ValueError(f"core:dataset must name a file in the same folder, not {name!r:.80}")
    data = sibling(path, DATA, archived) if name is None else path.with_name(name)
    if archived is None and not data.exists():
        data = next(filter(Path.is_file, (data.with_name(data.name + suffix) for suffix in COMPRESSED)), data)
    if archived is None and not data.exists() and FINGERPRINT in document["global"]:  # both may have been renamed
        namesakes = (
            other for other in sorted(path.parent.iterdir()) if path in sidecar_paths(other) and other.is_file()
        )
        data = next(
            (other for other in namesakes if fingerprint(on_disk(other)) == document["global"][FINGERPRINT]), data
        )
    return Metadata(path, document, data, archived)


def sidecar_paths(data: Path) -> list[Path]:
    """Where metadata for a raw or WAV file goes; the second is for when files differ only in their suffix."""
    data = plain_name(data)
    return [data.with_suffix(META), data.with_name(data.name + META)]


def archived_metadata(archived: Mapping[Path, Stored]) -> list[Path]:
    return sorted(path for path in archived if path.suffix.lower() == META)


def find_metadata(path: Path) -> Metadata | None:
    """For an archive, a member of one, either file of a pair, or a raw or WAV file that has metadata beside it."""
    if archive := archive_of(path):
        archived = members(archive)
        found = [meta for meta in archived_metadata(archived) if path in (archive, meta)]
        if len(found) != 1:
            remedy = f"; name one, such as {found[0]}" if found else ""
            raise AmrError(f"{path} holds {len(found) or 'no'} SigMF recordings{remedy}")
        return read_metadata(found[0], archived)
    on_disk(path)
    if path.suffix.lower() == META:
        return read_metadata(path)
    if plain_name(path).suffix.lower() == DATA:
        candidates = [sibling(plain_name(path), META)]
    else:
        candidates = [meta.with_suffix(suffix) for meta in sidecar_paths(path) for suffix in (META, META.upper())]
    for metadata in map(read_metadata, filter(Path.is_file, candidates)):
        if metadata.data_path.exists() and metadata.data_path.samefile(path):
            return metadata
        if metadata.data_path == plain_name(path):  # the original was kept beside its compressed copy
            return replace(metadata, data_path=path)
    return None
