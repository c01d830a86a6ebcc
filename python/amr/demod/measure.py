"""What kind of signal an excerpt holds, and its parameters. Each is confirmed by a receiver, or is left out."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..dsp.excerpt import Excerpt, Probe, power
from . import analogue
from .chirp import Sweep, find_sweep
from .fsk import FskReceiver, Tones, code_of
from .levels import PLAIN_BLUR
from .line_codes import line_code
from .linear import Clock, LinearReceiver, has_phase_states
from .ofdm import numerology
from .ook import LONGEST_CHIP, Keying, find_keying
from .runs import bursts, smoothed

PASSED, OVERSAMPLING = 1.5, 3.0  # bandwidths: the width and the rate at which a signal is measured
FEWEST_CYCLES, CYCLES, LONGER = 30, 6000, 6  # that are measured; and how many times more in a second try
LONG_BURST = 400  # cycles, from which one burst is measured alone, since the next may have another clock
# The ripple is the variance of the power, beyond what noise and fading give. It is 0 for FSK, unless a filter or an
# echo has bent it, 0.1 to 0.7 for PSK and QAM, and 1 for OFDM.
EVEN, RIPPLING, UNEVEN, NOISE_LIKE, GAUSSIAN, IMPULSIVE = 0.03, 0.1, 0.3, 0.45, 0.85, 2.2
DEEP = 0.3  # the low level of an envelope over its high one, below which it is no side effect of fading FSK
SHAPED_RATE = 0.65  # of the bandwidth, above which shallow dips on a clock are those between the symbols of PSK
LONGEST_PREAMBLE = 1500  # symbols; tones that alternate for longer, with few exceptions, are a subcarrier
LEAST_DEVIATION_SNR = 8.0  # below which clicks shrink it

FSK, OOK, LINEAR, OFDM, CHIRP, VOICE, VSB = "FSK", "OOK", "PSK", "OFDM", "chirp", "SSB", "VSB"


@dataclass
class Measurement:
    excerpt: Excerpt  # the part that was measured
    kind: str | None = None  # one of the above; None for AM, FM and whatever no receiver locks to
    symbol_rate: float | None = None
    details: dict[str, Any] = field(default_factory=dict)
    found: Tones | Keying | Clock | Sweep | None = None
    receivers: tuple[FskReceiver, LinearReceiver] | None = None  # if they have looked for a clock
    ripple: float = 0.0


def tuned(excerpt: Excerpt) -> Excerpt:
    """Centred, filtered and at the rate that the receivers take."""
    return excerpt.band(PASSED * excerpt.bandwidth, OVERSAMPLING * excerpt.bandwidth)


def _ripple(excerpt: Excerpt, spans: np.ndarray) -> float:
    edge = int(12 * excerpt.cycle)
    inside = [excerpt.power[first + edge : end - edge] for first, end in spans[:40] if end - first > 3 * edge]
    level = np.concatenate(inside) if inside else excerpt.power
    level = level / (smoothed(level, 100 * excerpt.cycle) + 1e-30)
    noise = 1.3 / (excerpt.snr + 1.3)  # its share of the power
    return float((level.var() - noise * (2 - noise)) / (1 - noise) ** 2)


def _of_keying(excerpt: Excerpt, keying: Keying) -> Measurement:
    code = line_code(keying.timing.units(keying.runs), keying.runs.is_on)
    return Measurement(excerpt, OOK, keying.symbol_rate, {"line_code": code}, keying)


def _of_tones(excerpt: Excerpt, tones: Tones) -> Measurement:
    levels = tones.levels
    details: dict[str, Any] = {"tones": levels.order, "line_code": code_of(levels)}
    if excerpt.snr > LEAST_DEVIATION_SNR:
        details |= {"deviation": tones.deviation, "tone_spacing": levels.spacing}
    return Measurement(excerpt, FSK, tones.symbol_rate, details, tones)


def _of_clock(excerpt: Excerpt, clock: Clock) -> Measurement:
    return Measurement(excerpt, LINEAR, clock.symbol_rate, {"roll_off": clock.roll_off}, clock)


def _offset_keyed(excerpt: Excerpt, ripple: float, fsk: FskReceiver, linear: LinearReceiver) -> Measurement | None:
    """MSK and OQPSK shade into each other. Pulses that are shaped to save bandwidth make the envelope ripple.

    A vestigial sideband is OQPSK of many levels, with a pilot at one edge.
    """
    if not (pair := linear.pair()):
        return None
    bit_rate = pair[1].frequency - pair[0].frequency
    if UNEVEN < ripple < GAUSSIAN and any(analogue.has_pilot(excerpt, line.frequency / 2) for line in pair):
        return Measurement(excerpt, VSB, bit_rate)
    if ripple > EVEN / 2 and excerpt.bandwidth < 0.86 * bit_rate and (roll_off := linear.roll_off(bit_rate / 2)):
        return _of_clock(excerpt, Clock(bit_rate / 2, roll_off, is_offset=True))
    if ripple > 2 * EVEN and excerpt.bandwidth < 0.8 * bit_rate:
        return _of_clock(excerpt, Clock(bit_rate / 2, is_offset=True))
    tones = fsk.clocked(bit_rate)
    return (
        _of_tones(excerpt, tones)
        if tones and tones.levels.order == 2 and abs(tones.modulation_index - 0.5) < 0.12
        else None
    )


def _digital(
    excerpt: Excerpt, ripple: float, is_psk: bool, fsk: FskReceiver, linear: LinearReceiver
) -> Measurement | None:
    """The receivers take turns, those first that are cheap and are seldom deceived."""
    if analogue.has_carrier(excerpt):
        # AM and PM have lines of their own. PSK may have a spur on it, and Manchester code gives FSK a carrier.
        if ripple > RIPPLING and (clock := linear.shaped(is_plausible=False, needs_eye=True)):
            return _of_clock(excerpt, clock)
        tones = fsk.search() if ripple < EVEN else None
        is_keyed = tones and tones.levels.blur < PLAIN_BLUR and np.mean(tones.levels.runs > 1) > 0.2
        return _of_tones(excerpt, tones) if tones and is_keyed else None
    if is_psk:
        clock = linear.shaped(is_plausible=True) or linear.search(is_psk=True)
        return _of_clock(excerpt, clock) if clock else _offset_keyed(excerpt, ripple, fsk, linear)
    if ripple > RIPPLING and (clock := linear.shaped(is_plausible=False)):
        return _of_clock(excerpt, clock)
    if ripple < GAUSSIAN and (measurement := _offset_keyed(excerpt, ripple, fsk, linear)):
        return measurement
    if NOISE_LIKE < ripple < IMPULSIVE and (found := numerology(excerpt)):
        return Measurement(excerpt, OFDM, details=found._asdict())
    if NOISE_LIKE < ripple < 1 and (clock := linear.faint()):
        return _of_clock(excerpt, clock)
    if tones := fsk.search():
        is_subcarrier = len(tones.levels.runs) > LONGEST_PREAMBLE and np.mean(tones.levels.runs > 1) < 0.15
        return None if is_subcarrier else _of_tones(excerpt, tones)
    if EVEN < ripple < GAUSSIAN and (clock := linear.shaped(ripple > RIPPLING) or linear.search(is_psk=False)):
        return _of_clock(excerpt, clock)
    return None


def _analogue(excerpt: Excerpt, given: Excerpt, ripple: float) -> Measurement:
    drift, density = analogue.drift(excerpt.turns, excerpt.rate), power(excerpt.spectrum)
    if density.max() > 0.3 * density.sum() or excerpt.cycles < LONG_BURST or (drift and ripple < EVEN):
        return Measurement(excerpt, details={"drift": drift})
    if ripple > RIPPLING:
        return Measurement(excerpt)
    deviation = analogue.peak_deviation(given.during(excerpt.start, excerpt.start + excerpt.duration))
    return Measurement(excerpt, details={"deviation": deviation, "ctcss": analogue.ctcss(excerpt)})


def _measure(given: Excerpt) -> Measurement:
    whole = tuned(given)
    if whole.cycles < FEWEST_CYCLES:  # only a bare carrier is so narrow for its length
        return Measurement(whole, details={"drift": analogue.drift(whole.turns, whole.rate)})
    if not len(spans := bursts(whole)):
        return Measurement(whole)
    lengths, ripple = (spans[:, 1] - spans[:, 0]) / whole.cycle, _ripple(whole, spans)
    first, end = spans[lengths.argmax()] if lengths.max() > LONG_BURST else (spans[0, 0], spans[-1, 1])
    excerpt = whole if end - first > 0.98 * len(whole.samples) else whole.part(first, end)
    if excerpt.cycles < FEWEST_CYCLES:
        return Measurement(whole)
    is_psk = ripple > EVEN / 2 and has_phase_states(excerpt)
    may_be_keyed = not is_psk and (ripple > RIPPLING or np.median(lengths) < 4 * LONGEST_CHIP)
    keying = find_keying(whole) if may_be_keyed else None
    if keying and keying.envelope.low < min(DEEP, 2.5 / whole.snr**0.5) * keying.envelope.high:
        return _of_keying(whole, keying)
    if keying and (keying.symbol_rate or 0) > SHAPED_RATE * whole.bandwidth:
        keying = None
    if ripple < UNEVEN and not is_psk and (sweep := find_sweep(excerpt)):
        return Measurement(excerpt, CHIRP, details={"spreading_factor": sweep.spreading_factor}, found=sweep)
    if ripple > UNEVEN and not (is_psk or keying) and (measurement := _of_voice(whole)):
        return measurement
    fsk, linear = FskReceiver(excerpt), LinearReceiver(excerpt)
    if keying:  # shallow, and so perhaps two tones of which one has faded
        measurement = _of_tones(excerpt, tones) if (tones := fsk.search()) else _of_keying(whole, keying)
    else:
        measurement = _digital(excerpt, ripple, is_psk, fsk, linear) or _analogue(excerpt, given, ripple)
    measurement.receivers, measurement.ripple = (fsk, linear), ripple
    return measurement


def _of_voice(excerpt: Excerpt) -> Measurement | None:
    carrier = analogue.voice_carrier(excerpt)
    return Measurement(excerpt, VOICE, details={"sideband": "upper" if carrier < 0 else "lower"}) if carrier else None


def _at_length(excerpt: Excerpt, ripple: float) -> Measurement | None:
    """What shows only in many samples: OFDM's long symbols, the clock of a sharp filter, and a halting voice."""
    if ripple < GAUSSIAN:
        excerpt = excerpt.band(1.3 * excerpt.bandwidth, 2.3 * excerpt.bandwidth)
        if clock := LinearReceiver(excerpt).shaped(is_plausible=False):
            return _of_clock(excerpt, clock)
    if ripple < NOISE_LIKE:
        return None
    excerpt = excerpt.band(1.2 * excerpt.bandwidth, 1.4 * excerpt.bandwidth)
    found = numerology(excerpt) if ripple < IMPULSIVE else None
    return Measurement(excerpt, OFDM, details=found._asdict()) if found else _of_voice(excerpt)


def is_long(probe: Probe, cycles: float = CYCLES) -> bool:
    """Whether a second try would see more than the first."""
    return (probe.end - probe.start) * probe.bandwidth > 1.5 * cycles


def measure(probe: Probe, from_start: bool = True, cycles: float = CYCLES, is_patient: bool = True) -> Measurement:
    """Of so many `cycles` at the start or the end of what can be read. If they do not tell, it may try more."""

    def read(cycles: float) -> Excerpt:
        seconds = min(cycles / probe.bandwidth, probe.end - probe.start)
        start = probe.start if from_start else probe.end - seconds
        return probe.read(start, start + seconds, 2 * probe.bandwidth)

    measurement = _measure(read(cycles))
    may_show_later = is_patient and not measurement.kind and measurement.ripple > RIPPLING
    if may_show_later and is_long(probe, cycles):
        measurement = _at_length(read(LONGER * cycles), measurement.ripple) or measurement
    measurement.symbol_rate = measurement.symbol_rate and float(measurement.symbol_rate)
    measurement.details = {
        key: value.item() if isinstance(value, np.generic) else value
        for key, value in measurement.details.items()
        if value is not None
    }
    return measurement
