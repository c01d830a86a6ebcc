"""SigMF annotations: results written as such, and a user's labels read from them."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..atomic import replacing
from ..errors import AmrError
from ..results import Result
from .authorship import (
    COMMENT,
    COUNT,
    HIGH,
    LABEL,
    LABEL_CHARACTERS,
    LOW,
    START,
    UUID,
    is_untouched,
    our_label,
    seal,
    users_label,
)
from .compression import plain_name
from .recording import Recording, open_recording
from .sigmf_meta import FINGERPRINT, Metadata, find_metadata, number, understanding
from .sigmf_sidecar import new_sidecar
from .span import Span

Fields = dict[str, Any]
EXTENSION = {"name": "amr", "version": "1.1.0", "optional": True}
EXTENSION_KEYS = (
    "label",
    "confidence",
    "snr_db",
    "power_db",
    "symbol_rate",
    "system",
    "details",
)  # the last two from 1.1
QUOTE = '"'  # in a comment, it ends the label that we gave
SAME_BOX = 0.5  # the share of their extent, in time and in frequency, that two boxes round one signal have in common


class Annotation(NamedTuple):
    label: str
    start: float  # seconds
    duration: float
    low: float | None  # Hz, on the scale of a result's frequency
    high: float | None


class _Scale:
    """Between the frequencies of the metadata and those of results, which options may move, stretch or mirror."""

    def __init__(self, stated: Span, recording: Recording) -> None:
        self._firsts = [tuning.first for tuning in recording.span.tunings]
        pairs = zip(stated.tunings, recording.span.tunings, strict=False)
        self._centers = [(theirs.center_freq or 0.0, ours.center_freq or 0.0) for theirs, ours in pairs]
        self._stretch = recording.stored_rate / (stated.sample_rate or recording.stored_rate)
        self._stretch *= -1 if recording.swap_iq else 1
        self._clock = recording.clock

    def to_result(self, frequency: float, sample: int) -> float:
        theirs, ours = self._centers[bisect_right(self._firsts, sample) - 1]
        return ((frequency - theirs) * self._stretch + ours) * self._clock

    def to_metadata(self, frequency: float, sample: int) -> float:
        theirs, ours = self._centers[bisect_right(self._firsts, sample) - 1]
        return (frequency / self._clock - ours) / self._stretch + theirs


def _refuse_stale(metadata: Metadata) -> None:
    if metadata.is_stale():
        raise AmrError(f"{metadata.path} has labels for an earlier {metadata.data_path.name}; move it away")


def user_labels(
    path: Path, sample_rate: float | None = None, center_freq: float | None = None, format_name: str | None = None
) -> list[Annotation]:
    """The labels that a user gave, corrected or confirmed in a recording's metadata, earliest first.

    One of ours is confirmed by a comment that begins with `ok` or `confirmed`. The arguments are `open_recording`'s.
    """
    if (metadata := find_metadata(path)) is None:
        return []
    with understanding(metadata.path):
        annotations = metadata.document.get("annotations") or []
        if not (labelled := [(label, fields) for fields in annotations if (label := users_label(fields))]):
            return []
        _refuse_stale(metadata)
        recording = open_recording(path, sample_rate, center_freq, format_name)
        scale, rate, found = _Scale(metadata.span(), recording), recording.stored_rate, []
        ends = [*(first for first, _ in metadata.captures()), recording.span.samples]
        for label, fields in labelled:
            first = int(fields.get(START) or 0) - metadata.first_index
            # With no count, it lasts as long as its capture; IQEngine writes 0 for what is absent.
            end = first + int(fields[COUNT]) if fields.get(COUNT) else next((end for end in ends if end > first), first)
            first, low, high = max(first, 0), None, None
            if None not in (fields.get(LOW), fields.get(HIGH)) and (fields[LOW] or fields[HIGH]):
                low, high = sorted(scale.to_result(number(fields[key]), first) for key in (LOW, HIGH))
            if end > first:
                found.append(Annotation(label, first / rate, (end - first) / rate, low, high))
    return sorted(found, key=lambda annotation: annotation.start)


def annotation_of(result: Mapping[str, Any], first: int, count: int, low: float, high: float) -> Fields:
    """Of `count` samples from `first`, between two frequencies."""
    label, system = result["label"][:LABEL_CHARACTERS], result.get("system")
    comment = f'gr-amr said "{label}", {result["confidence"]:.0%} sure, at {result["snr_db"]:.0f} dB SNR'
    fields = {
        START: first,
        COUNT: count,
        LOW: round(low, 1),
        HIGH: round(high, 1),
        LABEL: label,
        COMMENT: comment + (f"; it is {system.replace(QUOTE, '')}" if system else ""),
        "core:generator": f'gr-amr said "{label}"',
        **{f"amr:{key}": result[key] for key in EXTENSION_KEYS if result.get(key) not in (None, {})},
    }
    return {**fields, UUID: seal(fields)}


def _annotation(result: Mapping[str, Any], recording: Recording, scale: _Scale, first_index: int) -> Fields:
    first = min(max(round(result["start"] * recording.true_rate), 0), recording.span.samples - 1)
    count = min(max(round(result["duration"] * recording.true_rate), 1), recording.span.samples - first)
    edges = [result["frequency"] + side * result["bandwidth"] / 2 for side in (-1, 1)]
    low, high = sorted(scale.to_metadata(edge, first + count // 2) for edge in edges)
    return annotation_of(result, first + first_index, count, low, high)


def _same_box(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    def extents(fields: Mapping[str, Any]) -> list[tuple[float, float]]:
        first, count, low, high = (number(fields.get(key) or 0) for key in (START, COUNT, LOW, HIGH))
        return [(first, first + count), (low, high)]

    return all(
        min(a[1], b[1]) - max(a[0], b[0]) >= SAME_BOX * (max(a[1], b[1]) - min(a[0], b[0]))
        for a, b in zip(extents(one), extents(other), strict=True)
    )


def _target(path: Path, recording: Recording) -> tuple[Metadata, list[Fields]]:
    """The metadata to write to, and the annotations in it that must stay."""
    sample_format = recording.span.format
    is_usual_channel = recording.channel is None or (recording.channel == 0 and sample_format.is_complex)
    if sample_format.channels > 1 and not is_usual_channel:
        raise AmrError(f"cannot annotate {path} with --channel: a SigMF annotation does not say which channel it is in")
    metadata = find_metadata(path)
    if metadata is None:
        return new_sidecar(recording), []
    if metadata.archived is not None:
        raise AmrError(f"cannot annotate {path} inside its archive; unpack it first")
    with understanding(metadata.path):
        kept = [fields for fields in metadata.document.get("annotations") or [] if not is_untouched(fields)]
    if kept:
        _refuse_stale(metadata)
    elif FINGERPRINT in metadata.document["global"] and not recording.span.file.decoded_as:
        # It is ours, so it follows the options of the latest scan.
        return new_sidecar(recording, metadata), []
    if metadata.span().format.bytes != recording.span.format.bytes:
        raise AmrError(f"{metadata.path} gives another sample type than --format; correct it there")
    return metadata, kept


def annotate(path: Path, recording: Recording, results: Iterable[Result]) -> Path:
    """Write `results` into the metadata of the recording at `path`, or into new metadata beside it; return its path.

    They replace our own untouched annotations. All others stay, and a signal whose box was edited gets no second one.
    """
    metadata, kept = _target(path, recording)
    document = metadata.document
    with understanding(metadata.path):
        header = document["global"]
        header.setdefault("core:version", "1.2.0")
        if "core:dataset" in header:  # the pair may have been renamed
            header["core:dataset"] = plain_name(metadata.data_path).name
        header.setdefault("core:sample_rate", recording.stored_rate)
        others = [entry for entry in header.get("core:extensions", []) if entry["name"] != EXTENSION["name"]]
        header["core:extensions"] = [*others, EXTENSION]
        document["captures"] = document.get("captures") or [{START: 0}]
        if not any(LOW in fields for fields in kept):  # whose edges would move with the frequency
            document["captures"][0].setdefault("core:frequency", recording.span.tunings[0].center_freq or 0.0)
        scale = _Scale(metadata.span(), recording)
        edited = [fields for fields in kept if our_label(fields) is not None]
        ours = [_annotation(result, recording, scale, metadata.first_index) for result in results]
        ours = [fields for fields in ours if not any(_same_box(fields, other) for other in edited)]
        document["annotations"] = sorted([*kept, *ours], key=lambda fields: fields.get(START, 0))
    with replacing(metadata.path) as partial:
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        partial.write_text(text, "utf-8", errors="backslashreplace")
    return metadata.path
