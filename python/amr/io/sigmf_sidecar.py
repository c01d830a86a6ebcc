"""SigMF metadata that describes a file of plain samples where it lies."""

from typing import Any

import numpy as np

from ..errors import AmrError
from ..units import iso_time
from .recording import Recording
from .sample_formats import PACKED_24, SampleFormat
from .sigmf_meta import BITS, DATA, DATATYPE, FINGERPRINT, META, Metadata, fingerprint, sidecar_paths

LAYOUT_KEYS = ("core:dataset", "core:num_channels", "core:trailing_bytes", BITS)


def _datatype(sample_format: SampleFormat) -> str:
    dtype = np.dtype(sample_format.dtype)
    order = {"<": "_le", ">": "_be", "|": ""}[dtype.str[0]]
    return f"{'c' if sample_format.is_complex else 'r'}{dtype.kind}{8 * dtype.itemsize}{order}"


def new_sidecar(recording: Recording, earlier: Metadata | None = None) -> Metadata:
    """Metadata, not yet written, with no annotations. What a user has added to an `earlier` one is carried over."""
    span, data = recording.span, recording.span.file.path
    if span.file.decoded_as:
        raise AmrError(f"cannot annotate {data}: SigMF describes only plain samples; save it as WAV or raw IQ")
    if span.format.dtype == PACKED_24 or not DATATYPE.fullmatch(_datatype(span.format)):
        bits = 8 * np.dtype(span.format.dtype).itemsize
        raise AmrError(f"cannot annotate {data}: SigMF has no such {bits}-bit type; save it with 16 or 32 bits")
    if data.suffix.lower() == DATA:
        names = [data.with_suffix(META)]
    else:  # other programs would take NAME.sigmf-meta to describe NAME.sigmf-data
        names = [path for path in sidecar_paths(data) if not path.with_suffix(DATA).exists()]
    path = earlier.path if earlier else next((path for path in names if not path.exists()), None)
    if path is None:
        raise AmrError(f"cannot annotate {data}: {sidecar_paths(data)[-1].name} belongs to another recording")

    document: dict[str, Any] = earlier.document if earlier else {"global": {}, "captures": [{}]}
    header = {key: value for key, value in document["global"].items() if key not in LAYOUT_KEYS}
    header |= {"core:datatype": _datatype(span.format), "core:sample_rate": recording.stored_rate}
    header[FINGERPRINT] = fingerprint(span.file)
    if data.suffix.lower() != DATA:
        header["core:dataset"] = data.name
    if span.format.channels > 1:
        header["core:num_channels"] = span.format.channels
    if span.format.bits:
        header[BITS] = span.format.bits
    if trailing := span.file.size - sum(span.pieces[-1]):
        header["core:trailing_bytes"] = trailing

    captures, first, end = [], 0, 0
    before = {capture.get("core:sample_start"): capture for capture in document.get("captures") or []}
    tunings, tuning = {each.first: each for each in span.tunings}, span.tunings[0]
    for offset, size in span.pieces:
        tuning = tunings.get(first, tuning)
        capture = {key: value for key, value in before.get(first, {}).items() if key != "core:header_bytes"}
        capture |= {"core:sample_start": first, "core:frequency": tuning.center_freq or 0.0}
        if tuning.first == first and tuning.time is not None:
            capture["core:datetime"] = iso_time(tuning.time)
        captures.append(capture | ({"core:header_bytes": offset - end} if offset > end else {}))
        first, end = first + size // span.format.bytes, offset + size
    return Metadata(path, {**document, "global": header, "captures": captures, "annotations": []}, data, None)
