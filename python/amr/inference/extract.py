"""`amr.extract`: the signals in an array, as IQ, audio or bits."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..demod.audio import AUDIO_RATE, audio
from ..demod.bits import bits, check_line_code
from ..dsp.cutter import Piece, Stretch, cut
from ..errors import AmrError
from ..limits import checked_sample_rate
from ..rules import Rule

KINDS = ("iq", "audio", "bits")
OUT_RATES = (1.0, 1e9)  # Hz


class Extracted(NamedTuple):
    result: Mapping[str, Any]
    data: Any  # complex64 samples; float32 audio with a peak of 1; or a list with an array of 0 and 1 for each burst
    sample_rate: float | None  # of IQ or audio
    start: float  # seconds, of the first sample


def check_request(kind: str, out_rate: float | None, line_code: str) -> None:
    check_line_code(line_code)
    if kind not in KINDS:
        raise AmrError(f"kind is {kind!r:.40}, but must be one of {', '.join(KINDS)}")
    if out_rate is not None and kind == "bits":
        raise AmrError("bits have no sample rate; give an output rate only for IQ or audio")
    if out_rate is not None and not (math.isfinite(out_rate) and OUT_RATES[0] <= out_rate <= OUT_RATES[1]):
        raise AmrError(f"the output rate is {out_rate:g}, but must be from 1 Hz to 1 GHz")
    if line_code != "none" and kind != "bits":
        raise AmrError("a line code can be undone only in bits")


def _converted(whole: Piece, kind: str, out_rate: float | None, line_code: str) -> Extracted:
    if kind == "iq":
        return Extracted(whole.signal, whole.samples, whole.sample_rate, whole.start)
    if kind == "audio":
        sound = np.concatenate(list(audio(whole, rate := out_rate or AUDIO_RATE)))
        return Extracted(whole.signal, sound / (np.abs(sound).max(initial=0) or 1), rate, whole.start)
    bursts: list[list[np.ndarray]] = []
    for is_new_burst, values in bits(whole.probe(), line_code):
        bursts += [[]] * bool(is_new_burst)
        bursts[-1].append(values)
    return Extracted(whole.signal, [np.concatenate(burst) for burst in bursts], None, whole.signal["start"])


def extract(
    samples: np.ndarray,
    sample_rate: float,
    where: str = "",
    kind: str = "iq",
    *,
    out_rate: float | None = None,
    line_code: str = "none",
    results: Iterable[Mapping[str, Any]] | None = None,
    center_freq: float = 0.0,
    **settings: Any,
) -> list[Extracted]:
    """Each signal in one row of complex samples that meets the rule `where`, earliest first.

    kind: iq, audio or bits
    out_rate: Hz; by default about four times the bandwidth for IQ, and 48 kHz for audio
    line_code: to undo in bits: none, auto, manchester, pwm, ppm, nrzi or differential
    results: of an earlier `scan` of these samples; without them it scans, with `settings` as the keywords
    """
    from .scan import checked_samples, scan  # not before it is needed, since it imports torch

    check_request(kind, out_rate, line_code)
    rule, stretch = Rule(where), Stretch(checked_samples(samples), 0.0, checked_sample_rate(sample_rate), center_freq)
    if results is None:
        results = scan(samples, sample_rate, center_freq=center_freq, **settings)
    cuts = (cut(result, stretch, out_rate if kind == "iq" else None) for result in filter(rule, results))
    return [_converted(whole, kind, out_rate, line_code) for whole in cuts]
