"""Opening a recording: its samples in chunks, its rate, and its frequency where that is known."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..dsp.detector import Chunk, Retune
from ..errors import AmrError
from ..limits import checked_center_freq, checked_sample_rate
from . import audio
from .archive import archive_of
from .names import read_name
from .sample_formats import FORMATS, contradicts
from .sigmf_meta import DATA, META, find_metadata
from .span import Span, SpanReader, Tuning, on_disk
from .wav import is_wav, read_wav

ASK_FOR_FORMAT = f"give --format ({', '.join(FORMATS)})"


@dataclass(frozen=True)
class Recording:
    """Complex samples at `sample_rate`, of a band centred at first on `center_freq`. Full scale is 1.

    A real signal becomes complex samples at half its rate. `span` describes the file as it is stored.
    """

    span: Span
    stored_rate: float

    @property
    def sample_rate(self) -> float:
        return self.stored_rate if self.span.format.is_complex else self.stored_rate / 2

    @property
    def center_freq(self) -> float:
        return self.center_of(self.span.tunings[0])

    @property
    def duration(self) -> float:
        return self.span.samples / self.stored_rate

    def center_of(self, tuning: Tuning) -> float:
        return (tuning.center_freq or 0.0) + (0 if self.span.format.is_complex else self.stored_rate / 4)

    def captures(self) -> Iterator[tuple[float, Iterator[np.ndarray]]]:
        """The centre frequency and the chunks of each unbroken stretch. Use one up before taking the next."""
        tunings = self.span.tunings
        with self.span.file.open() as file:
            reader = SpanReader(self.span, file)
            for tuning, end in zip(tunings, [*(later.first for later in tunings[1:]), self.span.samples], strict=True):
                chunks = reader.chunks(end - tuning.first)
                if not self.span.format.is_complex:
                    from .real_signal import analytic_chunks  # SciPy is slow to import

                    chunks = analytic_chunks(chunks)
                yield self.center_of(tuning), chunks

    def stream(self) -> Iterator[Chunk]:
        """For the detector: the chunks, with a `Retune` wherever they do not follow each other."""
        for index, (center_freq, chunks) in enumerate(self.captures()):
            if index:
                yield Retune(center_freq)
            yield from chunks

    def chunks(self) -> Iterator[np.ndarray]:
        """Every sample, across retunes and gaps."""
        for _, chunks in self.captures():
            yield from chunks


def _without_metadata(path: Path, format_name: str | None) -> Span:
    stored = on_disk(path)
    if format_name is None:
        start = stored.start()
        if is_wav(start) or path.suffix.lower() == ".wav":
            return read_wav(stored)
        if start.startswith(audio.MAGIC) or path.suffix.lower() in audio.SUFFIXES:
            return audio.read_audio(stored)
        if path.suffix.lower() == DATA:
            raise AmrError(f"{path} has no {META} file that describes it; {ASK_FOR_FORMAT} and --rate")
        if (format_name := read_name(path).format_name) is None:
            raise AmrError(f"cannot tell the sample type of {path} from its name; {ASK_FOR_FORMAT}")
        if contradicts(FORMATS[format_name], start):
            raise AmrError(f"{path} is named as {format_name}, but its bytes do not look like it; {ASK_FOR_FORMAT}")
    return Span(stored, FORMATS[format_name], [(0, stored.size)])


def _locate(path: Path, format_name: str | None) -> Span:
    metadata = find_metadata(path)
    if metadata is None:
        return _without_metadata(path, format_name)
    if metadata.is_stale():
        return _without_metadata(metadata.data_path, format_name)
    span = metadata.span()
    return replace(span, format=FORMATS[format_name]) if format_name else span


def _stated(span: Span) -> tuple[float | None, float | None]:
    """The rate and the first frequency. The name of audio gives the dial and not the band, so that is left out."""
    named, frequency = read_name(span.file.path), span.tunings[0].center_freq
    use_name = frequency is None and span.format.is_complex
    return span.sample_rate or named.sample_rate, named.center_freq if use_name else frequency


def open_recording(
    path: Path, sample_rate: float | None = None, center_freq: float | None = None, format_name: str | None = None
) -> Recording:
    """The arguments override the file's metadata or header, and those override its name.

    Where a recording is retuned, `center_freq` is that of its start, and the rest moves with it.
    """
    span = _locate(path, format_name)
    (own_rate, own_freq), samples, stated = _stated(span), span.samples, span.tunings[0].center_freq
    if not samples:
        raise AmrError(f"{path} holds no samples")
    if sample_rate is None and (sample_rate := own_rate) is None:
        raise AmrError(f"{path} does not say its sample rate; give --rate in Hz")
    center_freq = own_freq if center_freq is None else center_freq
    checked_center_freq(center_freq or 0)
    shift = 0.0 if center_freq is None or stated is None else center_freq - stated
    tunings = [
        Tuning(first, center_freq if frequency in (None, stated) else frequency + shift)
        for first, frequency in span.tunings
        if first < samples
    ]
    damage = span.damage
    if len(tunings) < len(span.tunings) or sum(size for _, size in span.pieces) % span.format.bytes:
        damage = damage or "it is cut short"
    return Recording(replace(span, tunings=tunings, damage=damage), checked_sample_rate(sample_rate))


def says_its_format(path: Path) -> bool:
    return bool(read_name(path).format_name or path.suffix.lower() in (".wav", META, DATA, *audio.SUFFIXES) or archive_of(path))


def only_unstated(
    path: Path, sample_rate: float | None, center_freq: float | None, format_name: str | None
) -> tuple[float | None, float | None, str | None]:
    """The arguments for `open_recording`, less those that the file states: a folder's recordings may differ."""
    format_name = None if says_its_format(path) else format_name
    own_rate, own_freq = _stated(_locate(path, format_name))
    return None if own_rate else sample_rate, None if own_freq else center_freq, format_name
