"""The period at which something in a run of symbols repeats, such as a sync word."""

import numpy as np
from scipy import fft

from .lines import peaks
from .runs import smoothed

SHORTEST_FRAME = 24  # symbols
FEWEST_FRAMES = 4
SIGNIFICANCE = 6.0  # standard deviations


def frame_length(times: np.ndarray, values: np.ndarray, symbol_rate: float) -> int | None:
    """In symbols, from their times and their real or complex values."""
    if len(times) < FEWEST_FRAMES * SHORTEST_FRAME:
        return None
    places = np.concatenate([[0], np.cumsum(np.maximum(1, (np.diff(times) * symbol_rate).round()).astype(int))])
    series = np.zeros(places[-1] + 1, complex)
    series[places] = values - values.mean()
    size, longest = fft.next_fast_len(2 * len(series)), len(series) // FEWEST_FRAMES
    echo = np.abs(fft.ifft(np.abs(fft.fft(series, size)) ** 2)[: 3 * longest]) / (len(series) - np.arange(3 * longest))
    ratio = echo / (smoothed(echo, 101) + 1e-9 * echo[0] + 1e-30) * 0.8
    found = peaks(ratio[: longest + 1] * (np.arange(longest + 1) >= SHORTEST_FRAME), SIGNIFICANCE, 50)
    # A frame repeats at its multiples too, and a pattern within a frame does not.
    combs = {int(lag): min(echo[lag], echo[2 * lag], echo[3 * lag - 1 : 3 * lag + 1].max()) for lag in found}
    strong = [lag for lag, height in combs.items() if height > 0.5 * max(combs.values()) and ratio[2 * lag] > 3]
    return min(strong, default=None)
