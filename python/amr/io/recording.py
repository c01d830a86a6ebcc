"""Opening a recording: its samples in chunks, its rate, and its frequency where that is known."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..dsp.detector import Chunk, Retune
from ..errors import AmrError
from ..limits import checked_center_freq, checked_sample_rate, clock_factor, plausible_time
from .channels import settle_channels
from .locating import locate
from .names import read_name, time_in_name
from .span import Span, SpanReader, Tuning
from .text import moment, quantity, settings_line
from .timeline import Dwell

RATE, FREQ, FORMAT, TIME = "--rate", "--freq", "--format", "--time"


@dataclass(frozen=True)
class Recording:
    """Complex samples at `sample_rate`, of a band centred at first on `center_freq`. Full scale is 1.

    A real signal becomes complex samples at half its rate. `span` and `stored_rate` describe the file as it is stored,
    before the corrections `clock` and `swap_iq`.
    """

    span: Span
    stored_rate: float
    origins: dict[str, str] = field(default_factory=dict)  # for each option, what gave its value; perhaps itself
    clock: float = 1.0  # the true frequency of the receiver's oscillator, over the nominal one
    swap_iq: bool = False
    channel: int | None = None  # if the user chose one

    @property
    def true_rate(self) -> float:
        """Of the stored samples."""
        return self.stored_rate * self.clock

    @property
    def sample_rate(self) -> float:
        return self.true_rate if self.span.format.is_complex else self.true_rate / 2

    @property
    def center_freq(self) -> float:
        return self.center_of(self.span.tunings[0])

    @property
    def duration(self) -> float:
        return self.span.samples / self.true_rate

    @property
    def settings(self) -> str:
        """The rate, the frequency and the time in words, with where each came from."""
        frequency, is_audio = self.span.tunings[0].center_freq or 0.0, not self.span.format.is_complex
        line = settings_line(self.stored_rate, self.origins[RATE], frequency, self.origins.get(FREQ), is_audio)
        began = self.dwells()[0].epoch
        return line if began is None else f"{line}, begun {moment(began)} UTC (from {self.origins[TIME]})"

    def dwells(self) -> list[Dwell]:
        """One for each of `captures`. One whose time is not stated takes it from its neighbours."""
        tunings = self.span.tunings
        times = [*(tuning.first / self.true_rate for tuning in tunings), self.duration]
        stated = [None if each.time is None else each.time - start for each, start in zip(tunings, times, strict=False)]
        epoch, found = next((each for each in stated if each is not None), None), []
        for tuning, (start, end), own in zip(tunings, pairwise(times), stated, strict=True):
            epoch = epoch if own is None else own
            found.append(Dwell(start, end, self.center_of(tuning), self.sample_rate, epoch))
        return found

    def center_of(self, tuning: Tuning) -> float:
        middle = 0 if self.span.format.is_complex else self.stored_rate / 4
        return ((tuning.center_freq or 0.0) + (-middle if self.swap_iq else middle)) * self.clock

    def captures(self) -> Iterator[tuple[float, Iterator[np.ndarray]]]:
        """The centre frequency and the chunks of each unbroken stretch. Use one up before taking the next."""
        tunings = self.span.tunings
        with self.span.file.open() as file:
            reader = SpanReader(self.span, file)
            for tuning, end in zip(tunings, [*(later.first for later in tunings[1:]), self.span.samples], strict=True):
                yield self.center_of(tuning), self.converted(reader.chunks(end - tuning.first))

    def converted(self, stored: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        """Unbroken chunks as the file holds them, as complex ones at `sample_rate`."""
        if not self.span.format.is_complex:
            from .real_signal import analytic_chunks  # SciPy is slow to import

            stored = analytic_chunks(stored)
        # Swapping I and Q is conjugation, but for a constant phase.
        return map(np.conjugate, stored) if self.swap_iq else stored

    def fingerprint(self) -> str:
        """The same for the same samples, whatever their file is called."""
        digest = hashlib.sha256(str(self.span.samples).encode())
        for chunk in self.span.probes():
            digest.update(chunk.tobytes())
        return digest.hexdigest()[:32]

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


def _first_known(
    option: str, given: float | None, overriding: bool, own: list[tuple[float | None, str]]
) -> tuple[float | None, str | None]:
    """A setting and its origin. A frequency of 0 in a file only says that its writer knew none."""
    value, origin = next(((value, origin) for value, origin in own if value is not None), (None, None))
    return (given, option) if given is not None and (overriding or not value) else (value, origin)


def _retuned(span: Span, center_freq: float | None) -> Span:
    """With its start at `center_freq`, and without the tunings that lie past its end."""
    stated, samples = span.tunings[0].center_freq, span.samples
    shift = 0.0 if center_freq is None or stated is None else center_freq - stated
    tunings = [
        Tuning(first, center_freq if frequency in (None, stated) else frequency + shift, time)
        for first, frequency, time in span.tunings
        if first < samples
    ]
    is_cut = len(tunings) < len(span.tunings) or sum(size for _, size in span.pieces) % span.format.bytes
    damage = span.file.damage or span.damage or ("it is cut short" if is_cut else None)
    return replace(span, tunings=tunings, damage=damage)


def _timed(span: Span, given: float | None) -> tuple[Span, str | None]:
    """With the times that its user, its metadata or header, or else its name gives, and which of those it was."""
    stated, (in_name, is_local) = [tuning.time for tuning in span.tunings], time_in_name(span.file.name)
    origin: str | None = span.origin
    if given is not None or not any(map(plausible_time, stated)):
        start, origin = (given, TIME) if given is not None else (in_name, "its name" + ", as local time" * is_local)
        first = stated[0]  # even a clock that was never set measures the gaps
        later = (
            None if start is None or first is None or each is None else start + each - first for each in stated[1:]
        )
        stated, origin = [start, *later], origin if start else None
    tunings = [each._replace(time=plausible_time(time)) for each, time in zip(span.tunings, stated, strict=True)]
    return replace(span, tunings=tunings), origin


def open_recording(
    path: Path,
    sample_rate: float | None = None,
    center_freq: float | None = None,
    format_name: str | None = None,
    *,
    channel: int | None = None,
    swap_iq: bool = False,
    ppm: float = 0.0,
    time: float | None = None,
    overriding: bool = True,
) -> Recording:
    """The first three settings override the file's metadata or header, and those override its name.

    Unless `overriding`, they only fill what the file leaves unsaid. Where a recording is retuned, `center_freq` is
    that of its start, and the rest moves with it. `ppm` is how fast the receiver's oscillator ran. `time` is when it
    began, in seconds since 1970.
    """
    span, uses_format = locate(path, format_name, overriding)
    span = settle_channels(span, channel, uses_format)
    if not span.samples:
        raise AmrError(f"{path} holds no samples")
    named, notes = read_name(span.file.name), list(span.notes)
    own_rates = [(span.sample_rate, span.origin), (named.sample_rate, "its name")]
    rate, rate_origin = _first_known(RATE, sample_rate, overriding, own_rates)
    if rate is None:
        raise AmrError(f"{path} does not say its sample rate; give --rate in Hz")
    # The name of audio gives the dial and not the band.
    in_name = named.center_at(rate) if span.format.is_complex else None
    own_frequencies = [(span.tunings[0].center_freq, span.origin), (in_name, "its name")]
    frequency, freq_origin = _first_known(FREQ, center_freq, overriding, own_frequencies)
    checked_center_freq(frequency or 0)
    if frequency is None and named.center_freq and span.format.is_complex:
        notes.append(f"the {quantity(named.center_freq, 'Hz')} in its name may be a bandwidth; if not, give --freq")
    if format_name and overriding and not uses_format:
        notes.append("--format is not used, because its header gives the sample type")
    span, time_origin = _timed(span, time)
    origins = {RATE: rate_origin, FREQ: freq_origin, TIME: time_origin, FORMAT: FORMAT if uses_format else None}
    return Recording(
        replace(_retuned(span, frequency), notes=tuple(notes)),
        checked_sample_rate(rate),
        {option: origin for option, origin in origins.items() if origin},
        clock_factor(ppm),
        swap_iq,
        channel,
    )


def only_unstated(
    path: Path, sample_rate: float | None, center_freq: float | None, format_name: str | None
) -> tuple[float | None, float | None, str | None]:
    """The arguments for `open_recording`, less those that the file states: a folder's recordings may differ."""
    used = open_recording(path, sample_rate, center_freq, format_name, overriding=False).origins.values()
    return (
        sample_rate if RATE in used else None,
        center_freq if FREQ in used else None,
        format_name if FORMAT in used else None,
    )
