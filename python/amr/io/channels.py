"""What a file's channels are: I and Q, the two sides of some audio, or signals to choose from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..errors import AmrError
from .names import read_name
from .sample_formats import FORMATS, MOST_CHANNELS
from .span import Layout, Span

ONE_SOUND = 0.8  # circularity above which two channels hold one signal; that of I and Q is near 0
BALANCED = 0.1  # the least share of the louder side's power at which the two sides are mixed
SEGMENT = 4096  # samples of each chunk that are transformed
LARGEST = 1e12  # as in the detector, values beyond it count as missing
DIAGONAL = 0.49  # cross power, as a share of the common sound, above which the sides are within 2 dB of each other
CARRIER = 0.1  # of the varying power; a sound card's offset is less
NEAR_ZERO = 0.1  # of the typical spectral density; audio has less in its lowest bins


class Stereo(NamedTuple):
    """Statistics of two channels. Powers are about the mean."""

    left: float
    right: float
    cross: float
    reaches_zero: bool  # whether they have a carrier or signal at 0 Hz

    @property
    def circularity(self) -> float:
        """|E[z²]| ÷ E[|z|²] for z = left + j·right, which is 1 if one channel is a multiple of the other."""
        return abs(complex(self.left - self.right, 2 * self.cross)) / (self.left + self.right or np.inf)

    @property
    def are_twins(self) -> bool:
        return self.left == self.right == self.cross > 0

    @property
    def are_balanced(self) -> bool:
        return min(self.left, self.right) >= BALANCED * max(self.left, self.right)


def _as_pairs(span: Span) -> Span:
    pairs = replace(span.format, is_complex=True, channels=max(span.format.channels // 2, 1), channel=0)
    return replace(span, format=pairs, layout=Layout.STATED)


def _measure(span: Span) -> Stereo:
    count, sums, density = 0, np.zeros(5), np.zeros(SEGMENT)
    for chunk in _as_pairs(span).probes():
        values = chunk.view(np.float32)
        values = np.where(np.abs(values) < LARGEST, values, 0).astype(float)
        left, right, samples = values[::2], values[1::2], values.view(complex)
        count += len(chunk)
        sums += [np.sum(terms) for terms in (left * left, right * right, left * right, left, right)]
        segment = np.resize(samples[:SEGMENT] - samples.mean(), SEGMENT) * np.hanning(SEGMENT)
        density += np.abs(np.fft.fft(segment)) ** 2
    left_left, right_right, left_right, left_mean, right_mean = map(float, sums / count)
    powers = left_left - left_mean * left_mean, right_right - right_mean * right_mean
    has_carrier = left_mean**2 + right_mean**2 > CARRIER * sum(powers)
    is_loud_at_zero = density[np.arange(-2, 3)].mean() * density.sum() > NEAR_ZERO * np.sum(density**2)
    return Stereo(*powers, left_right - left_mean * right_mean, has_carrier or is_loud_at_zero)


def _is_audio(stereo: Stereo) -> bool:
    """AM or BPSK at exactly the centre also makes Q a multiple of I. Unlike audio, it reaches down to 0 Hz."""
    is_in_both = abs(stereo.cross) > DIAGONAL * (stereo.left + stereo.right) * stereo.circularity
    return stereo.circularity > ONE_SOUND and (is_in_both or not stereo.reaches_zero)


def _chosen(span: Span, channel: int | None) -> Span:
    count, notes = span.format.channels, span.notes
    if channel is None and count > 1:
        notes += (f"it has {count} channels, and this is channel 0; --channel chooses another",)
    if (channel or 0) not in range(count):
        raise AmrError(f"{span.file.path} has no channel {channel}; it has {count}, counted from 0")
    return replace(span, format=replace(span.format, channel=int(channel or 0)), notes=notes)


def _sound(span: Span, channel: int | None, is_said_to_be_iq: bool) -> Span:
    named, count = read_name(span.file.name), span.format.channels
    audio = replace(span, tunings=[each._replace(center_freq=None) for each in span.tunings])  # it is the dial
    if span.layout is Layout.AUDIO:
        audio, may_be_iq = span, False
    else:
        may_be_iq = count % 2 == 0 and not named.is_audio and (named.is_iq or span.layout is not Layout.LOSSY)
    is_iq = may_be_iq and (is_said_to_be_iq or named.is_iq or span.layout is Layout.RECEIVER)
    if count != 2:
        return _chosen(_as_pairs(span) if is_iq else audio, channel)
    stereo = _measure(span)
    if (is_iq and not stereo.are_twins) or (may_be_iq and channel is None and not _is_audio(stereo)):
        return _chosen(_as_pairs(span), channel)
    # Mixing would add a dead channel's hiss, or cancel sides that are wired in opposite phase.
    if channel is None and stereo.are_balanced and stereo.cross > -(stereo.left + stereo.right) / 4:
        return audio
    return _chosen(audio, int(stereo.right > stereo.left) if channel is None else channel)


def _row(span: Span, channel: int | None, is_said_to_be_iq: bool) -> Span:
    if is_said_to_be_iq or (channel is None and read_name(span.file.name).is_iq):
        return _chosen(_as_pairs(span), channel)
    if channel is None:
        kind = np.dtype(span.format.dtype)
        name = next((name for name, each in FORMATS.items() if np.dtype(each.dtype) == kind), "cf32")
        raise AmrError(
            f"{span.file.path} holds one row of real numbers; give --format {name} if they are I and Q in turn, "
            "or --channel 0 if they are a real signal"
        )
    return _chosen(span, channel)


def settle_channels(span: Span, channel: int | None, is_said_to_be_iq: bool) -> Span:
    """The span of one signal, complex or real. `channel` is the user's choice, if any."""
    if not 1 <= span.format.channels <= MOST_CHANNELS:
        raise AmrError(f"{span.file.path} has {span.format.channels} channels, but may have 1 to {MOST_CHANNELS}")
    if span.layout is Layout.STATED or not span.samples:
        return _chosen(span, channel)
    return (_row if span.layout is Layout.ROW else _sound)(span, channel, is_said_to_be_iq)
