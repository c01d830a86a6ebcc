"""Telling a line code from the lengths of its runs, and undoing it."""

from collections.abc import Callable

import numpy as np

MANCHESTER, PULSE_WIDTH, PULSE_POSITION = "Manchester", "PWM", "PPM"
FEWEST_RUNS = 32
NEARLY_ALL = 0.93  # of the runs; the rest may be preambles, sync marks and gaps


def _commonest(units: np.ndarray, count: int) -> tuple[list[int], float]:
    """The `count` commonest lengths, shortest first, and their share."""
    lengths, counts = np.unique(units, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:count]
    order = order[counts[order] > 0.04 * len(units)]
    return sorted(lengths[order].tolist()), counts[order].sum() / len(units)


def line_code(units: np.ndarray, is_on: np.ndarray) -> str | None:
    """From the runs of two-level symbols. None for plain bits, and wherever it is in doubt."""
    if len(units) < FEWEST_RUNS:
        return None
    units = np.round(units).astype(int)
    (marks, mark_share), (spaces, space_share) = (_commonest(units[kind], 2) for kind in (is_on, ~is_on))
    if min(mark_share, space_share) < NEARLY_ALL:
        return None
    if marks == spaces == [1, 2]:
        # A long run spans the boundary between two bits, so an even number of short ones lies between two of them.
        between = np.diff(np.flatnonzero(units == 2))
        if len(between) >= 8 and np.mean(between % 2) > NEARLY_ALL:
            return MANCHESTER
    if len(marks) == 1 and len(spaces) == 2:
        return PULSE_POSITION
    first = int(not is_on[0])
    periods = units[first:-1:2] + units[first + 1 :: 2], units[first + 1 : -1 : 2] + units[first + 2 :: 2]
    has_period = max(_commonest(period, 1)[1] for period in periods) > NEARLY_ALL - 0.05
    return PULSE_WIDTH if len(marks) == 2 and (len(spaces) == 1 or has_period) else None


def _manchester(chips: np.ndarray) -> np.ndarray:
    """As IEEE 802.3 has it: a rise in the middle of a bit is 1. Pairs that break the code are left out."""
    if len(chips) < 2:
        return chips[:0]
    is_flat = chips[1:] == chips[:-1]
    # Two like chips lie on both sides of a boundary. The latest such pair says how the chips after it pair up.
    anchors = np.flatnonzero(is_flat)
    places = np.arange(len(is_flat))
    latest = anchors[(np.searchsorted(anchors, places, "right") - 1).clip(0)] if len(anchors) else -1
    return chips[1:][~is_flat & ((places - latest) % 2 == 1)]


def _long_runs(chips: np.ndarray, level: int) -> np.ndarray:
    """1 for each long run at `level`, and 0 for each short one. Other lengths are marks of sync, and are left out."""
    starts = np.flatnonzero(np.diff(chips, prepend=2))
    lengths = np.diff(starts, append=len(chips))[chips[starts] == level]
    usual = _commonest(lengths, 2)[0] if len(lengths) else [0]
    return (lengths[np.isin(lengths, usual)] > usual[0]).astype(np.uint8)


DECODERS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "manchester": _manchester,
    "pwm": lambda chips: _long_runs(chips, 1),
    "ppm": lambda chips: _long_runs(chips, 0),
    "nrzi": lambda chips: (chips[1:] == chips[:-1]).astype(np.uint8),  # no change is 1, as in HDLC
    "differential": lambda chips: chips[1:] ^ chips[:-1],
}
