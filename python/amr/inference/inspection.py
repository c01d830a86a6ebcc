"""All that can be measured of one signal that has been cut out whole."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ..demod import analogue
from ..demod.bits import thorough_measurement
from ..demod.constellation import Lock
from ..demod.framing import frame_length
from ..demod.fsk import Tones
from ..demod.measure import EVEN, OOK, Measurement, tuned
from ..demod.runs import bursts, smoothed, typical_level
from ..demod.symbols import Symbols, all_symbols, has_symbols
from ..dsp.cutter import Piece
from ..dsp.excerpt import Probe
from ..results import CARRIER
from ..systems.catalogue import catalogue
from ..systems.matcher import Match, Matcher, candidates, is_indicated
from ..systems.system import System
from .examiner import LONGEST_REST_S, confirmed_values

MOST_PIECES = 40  # of symbols, each a burst or a block, that are demodulated
MOST_LOOKS = 16  # along a signal, for its system
TIMED_CYCLES = 400_000  # of a signal's start, in which its bursts are timed
PACKET_GAP = 12  # chips of OOK; a shorter silence is part of a packet


@dataclass
class Inspection:
    result: dict[str, Any]  # with all its details, and the keys that only `inspect` gives
    cut: Piece
    measurement: Measurement
    lock: Lock | None  # the constellation of PSK or QAM
    bursts: np.ndarray  # rows of a start and an end, in seconds
    envelope: np.ndarray  # rows of a time and the power in dB


def _timing(cut: Piece, measurement: Measurement) -> tuple[np.ndarray, np.ndarray]:
    excerpt = tuned(cut.excerpt(cut.start, cut.start + TIMED_CYCLES / cut.signal["bandwidth"]))
    spans = excerpt.start + bursts(excerpt) / excerpt.rate
    if measurement.kind == OOK and measurement.symbol_rate and len(spans):
        is_apart = spans[1:, 0] - spans[:-1, 1] > PACKET_GAP / measurement.symbol_rate
        spans = np.column_stack([spans[np.append(True, is_apart), 0], spans[np.append(is_apart, True), 1]])
    stride = max(1, len(excerpt.samples) // 3000)
    level = smoothed(excerpt.power, max(stride, 4 * excerpt.cycle))
    level = 10 * np.log10(level[::stride].clip(0) / (typical_level(level) + 1e-30) + 1e-9)
    return spans, np.column_stack([excerpt.start + np.arange(len(level)) * stride / excerpt.rate, level])


def _burst_summary(spans: np.ndarray) -> dict[str, Any]:
    summary: dict[str, Any] = {"count": len(spans)}
    if len(spans):
        summary["duration"] = float(np.median(spans[:, 1] - spans[:, 0]))
    if len(steps := np.diff(spans[:, 0])) >= 2 and np.mean(np.abs(steps / np.median(steps) - 1) < 0.03) > 0.6:
        summary["period"] = float(np.median(steps))
    return summary


def _from_symbols(pieces: list[Symbols], measurement: Measurement) -> tuple[dict[str, Any], Lock | None]:
    assert measurement.symbol_rate
    rate, details = measurement.symbol_rate, dict[str, Any]()
    locks = [piece.lock for piece in pieces if piece.lock and piece.lock.is_locked]
    lock = max(locks, key=lambda lock: (min(len(lock.values), 2000), lock.fit), default=None)
    if lock:
        details |= {"evm_db": 10 * np.log10(lock.error + 1e-12), "drift": analogue.drift(lock.carrier, rate)}
    elif isinstance(measurement.found, Tones):
        levels = measurement.found.levels
        is_clear = abs(levels.slope) * len(levels.symbols) ** 1.5 > 12 * levels.blur * levels.spacing
        details["drift"] = levels.slope * rate if is_clear else None
    if pieces:
        times, numbers = (np.concatenate(column) for column in zip(*(piece[:2] for piece in pieces), strict=True))
        length = frame_length(times, np.exp(2j * np.pi * numbers / 2 ** pieces[0].width), rate)
        details["frame_period"] = length and length / rate
    return {key: float(value) for key, value in details.items() if value is not None}, lock


def _identified(probe: Probe, measurement: Measurement, known: str | None) -> tuple[Match | None, list[System]]:
    """The system that the signal confirms anywhere along it, and those that fit what was measured."""
    systems = catalogue()
    matcher = Matcher([system for system in systems if known in (None, system.name)], probe.start, is_thorough=True)
    first = min(probe.end - probe.start, LONGEST_REST_S)
    ends = [probe.end, *np.arange(probe.start + first, probe.end, first)[:MOST_LOOKS]]
    match = next(filter(None, (matcher.look(probe._replace(end=end), measurement) for end in ends)), None)
    return match, [system for system, _ in candidates(systems, probe, measurement) if is_indicated(system, measurement)]


def _system_keys(match: Match | None, fitting: list[System], known: str | None) -> dict[str, Any]:
    name = match.system.name if match else known
    entry = match.system if match else next((system for system in catalogue() if system.name == name), None)
    return {
        "system": name,
        "evidence": match.evidence.text if match else None,
        "decoder": (entry.decoder or None) if entry else None,
        "candidates": [] if name else list(dict.fromkeys(system.name for system in fitting)),
    }


def inspect_signal(cut: Piece, is_clipped: bool | None = None) -> Inspection:
    """`cut` is whole, as `dsp.cutter.cut` gives it. Only the receiver's own samples tell whether it clipped."""
    probe, result = cut.probe(), dict(cut.signal)
    with np.errstate(all="ignore"):
        measurement, lock = thorough_measurement(probe), None
        symbol_rate, details = measurement.symbol_rate, measurement.details
        if has_symbols(measurement):
            pieces = [symbols for _, symbols in islice(all_symbols(probe, measurement), MOST_PIECES)]
            more, lock = _from_symbols(pieces, measurement)
            details = details | more
        elif not measurement.kind and measurement.ripple < EVEN and result["label"] != CARRIER:
            whole = probe.read(probe.start, min(probe.end, probe.start + TIMED_CYCLES / probe.bandwidth), 0)
            peak = analogue.peak_deviation(whole, is_whole=whole.duration > 0.99 * (probe.end - probe.start))
            details = details | ({"deviation": peak} if peak else {})
        match, fitting = _identified(probe, measurement, result.get("system"))
        spans, envelope = _timing(cut, measurement)
    if match:
        symbol_rate, details = confirmed_values(match, measurement, details)
    # Where the scan had a rate that this does not bear out, its details go with it.
    agrees = not (symbol_rate and result["symbol_rate"]) or math.isclose(
        symbol_rate, result["symbol_rate"], rel_tol=0.02
    )
    details = ((result.get("details") or {}) if agrees else {}) | details
    result |= _system_keys(match, fitting, result.get("system")) | {"bursts": _burst_summary(spans)}
    result["symbol_rate"] = symbol_rate or result["symbol_rate"]
    result["details"] = details | ({} if is_clipped is None else {"clipped": is_clipped})
    return Inspection(result, cut, measurement, lock, spans, envelope)
