"""A signal's bits, with nothing told about it."""

from collections.abc import Iterator

import numpy as np

from ..dsp.excerpt import Probe
from ..errors import AmrError
from .line_codes import DECODERS
from .measure import CYCLES, Measurement, measure
from .symbols import all_symbols, has_symbols

LINE_CODES = ("none", "auto", *DECODERS)
MOST_TRIES = 6  # places along a signal, for one at which it has a clock
LONGEST_DECODED = 1 << 22  # chips; a longer burst is decoded in parts, and may lose a bit between them


def check_line_code(line_code: str) -> None:
    if line_code not in LINE_CODES:
        raise AmrError(f"the line code is {line_code!r:.40}, but must be one of {', '.join(LINE_CODES)}")


def thorough_measurement(probe: Probe) -> Measurement:
    """The first that tells the kind of the signal, from places all along it; or else the fullest."""
    length = 3 * CYCLES / probe.bandwidth
    tries = min(MOST_TRIES, int((probe.end - probe.start) / length + 1.7))
    measurements = []
    for start in np.linspace(probe.start, max(probe.start, probe.end - length), tries):
        for cycles in (3 * CYCLES, CYCLES / 2):  # a short stretch suffers less from fading and drift
            measurements.append(measure(probe._replace(start=start), cycles=cycles))
            if measurements[-1].kind:
                return measurements[-1]
    return max(measurements, key=lambda measurement: len(measurement.details))


def bits(probe: Probe, line_code: str = "none") -> Iterator[tuple[bool, np.ndarray]]:
    """In pieces, each with whether it begins a burst. There are none if the signal has no symbol clock."""
    check_line_code(line_code)
    if not has_symbols(measurement := thorough_measurement(probe)):
        return
    name = measurement.details.get("line_code", "none").lower() if line_code == "auto" else line_code
    decode, held, count, is_start = DECODERS.get(name, np.asarray), list[np.ndarray](), 0, True
    for is_new_burst, symbols in all_symbols(probe, measurement):
        if held and (is_new_burst or count > LONGEST_DECODED):
            yield is_start, decode(np.concatenate(held))
            held, count, is_start = [], 0, is_new_burst
        held.append(symbols.bits())
        count += len(held[-1])
    if held:
        yield is_start, decode(np.concatenate(held))
