"""Symbol rate, from the spectral lines that a symbol clock leaves in functions of the samples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

SHORTEST_FRAME = 96  # samples
EVIDENCE = 19.0  # nats that a line needs; noise reaches this in about one frame of 10,000
BACKGROUND_BINS = 81


def _frequency(samples: np.ndarray, lag: int) -> np.ndarray:
    """Instantaneous frequency averaged over `lag` samples, and zero where the signal is off."""
    turn = ndimage.uniform_filter1d(samples[1:] * samples[:-1].conj(), lag)
    strength = np.abs(turn)
    weight = np.minimum(strength / (np.mean(strength) + 1e-30), 1)
    frequency = np.angle(turn)
    return (frequency - np.average(frequency, weights=weight + 1e-30)) * weight


def _edges(values: np.ndarray, lag: int) -> np.ndarray:
    return np.abs(values[lag:] - values[:-lag]) ** 2


# Real series that swell once a symbol.
FEATURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "power": lambda x: np.abs(x) ** 2,
    "steps": lambda x: _edges(x, 2),
    "deviation": lambda x: np.minimum(_frequency(x, 2) ** 2, 1.5),
    "shifts": lambda x: np.minimum(_edges(_frequency(x, 1), 1), 1.5),
    "slow shifts": lambda x: _edges(_frequency(x, 4), 4),
    "keying": lambda x: _edges(ndimage.uniform_filter1d(np.abs(x), 3), 3),
}
# Offset modulations have no such line, but their square has two, this many symbol rates apart.
LINE_PAIRS = {"MSK pair": 1, "OQPSK pair": 2}


@dataclass(frozen=True)
class Clock:
    """Where to look for one family's symbol rate."""

    features: tuple[str, ...]
    slowest: float  # as a share of the bandwidth
    fastest: float


_LINEAR = Clock(("power", "steps"), 0.12, 1.25)
_KEYED = Clock(("deviation", "shifts", "slow shifts", "power"), 0.02, 1.25)
ANY_CLOCK = Clock(("power", "steps", "deviation", "shifts", "slow shifts"), 0.02, 1.25)
CLOCKS = {
    **dict.fromkeys(["BPSK", "QPSK", "PI4DQPSK", "8PSK", "16QAM", "64QAM"], _LINEAR),
    "2FSK": _KEYED,
    "4FSK": Clock(_KEYED.features, 0.06, 1.0),
    "MSK": Clock(("MSK pair", "deviation", "shifts", "power"), 0.5, 1.6),
    "OQPSK": Clock(("OQPSK pair",), 0.15, 1.25),
    "OOK": Clock(("keying",), 0.02, 1.0),
}


def _lines(series: np.ndarray, size: int) -> np.ndarray:
    """Each bin's power over that of the bins around it."""
    spectrum = (fft.fft if np.iscomplexobj(series) else fft.rfft)(series - series.mean(), size)
    power = np.abs(spectrum).astype(np.float64) ** 2 + 1e-60
    width, mode = BACKGROUND_BINS * size // len(series), "wrap" if len(power) == size else "mirror"
    # The geometric mean ignores lines but collapses beside a filter's edge, so it only says what to cut down.
    typical = np.exp(ndimage.uniform_filter1d(np.log(power), width, mode=mode))
    without_lines = np.minimum(power, 10 * ndimage.maximum_filter1d(typical, width, mode=mode))
    return power / (ndimage.uniform_filter1d(without_lines, width, mode=mode) + 1e-6 * power.mean())


def _pair_spacing(samples: np.ndarray, size: int, multiple: int) -> np.ndarray:
    """For each symbol rate, the ratio of the line in the square that would pair with the strongest."""
    ratio = _lines(samples * samples, size)
    strongest, spacings = ratio.argmax(), np.arange(size // 2 + 1)
    ratio[(strongest + np.arange(-8, 9)) % size] = 1  # it is no pair with itself
    towards_centre = -1 if strongest < size // 2 else 1
    return ratio[(strongest + towards_centre * multiple * spacings) % size]


class SymbolClock:
    """Gathers the lines of one signal's frames, which may differ in rate and length."""

    def __init__(self) -> None:
        self._grid = np.zeros(0)  # Hz
        self._ratios: dict[str, np.ndarray] = {}
        self._frames: dict[str, int] = {}

    def add(self, samples: np.ndarray, frame_rate: float, clock: Clock) -> None:
        if len(samples) < SHORTEST_FRAME:
            return
        size = 2 * fft.next_fast_len(len(samples), real=True)
        frequencies = np.arange(size // 2 + 1) * frame_rate / size
        if not len(self._grid):
            self._grid = frequencies
        for name in clock.features:
            ratio = (
                _pair_spacing(samples, size, LINE_PAIRS[name])
                if name in LINE_PAIRS
                else _lines(FEATURES[name](samples), size)
            )
            self._ratios[name] = self._ratios.get(name, 0) + np.interp(self._grid, frequencies, ratio, right=1)
            self._frames[name] = self._frames.get(name, 0) + 1

    def estimate(self, bandwidth: float, clock: Clock) -> float | None:
        """The symbol rate in baud, or None if no line is beyond doubt."""
        names = [name for name in clock.features if name in self._ratios]
        plausible = (self._grid > clock.slowest * bandwidth) & (self._grid < clock.fastest * bandwidth)
        plausible[: BACKGROUND_BINS // 8] = False
        if not names or not plausible.any():
            return None
        means = np.maximum([self._ratios[name] / self._frames[name] for name in names], 1)
        counts = np.array([self._frames[name] for name in names])[:, None]
        evidence = (counts * (means - 1 - np.log(means))).max(axis=0) * plausible
        best = int(evidence.argmax())
        if evidence[best] < EVIDENCE:
            return None
        # Sharp edges make harmonics of the clock that can stand out more than the clock does.
        for divisor in (5, 4, 3, 2):
            near = slice(max(0, round(best / divisor) - 1), round(best / divisor) + 2)
            if evidence[near].max() > max(EVIDENCE, evidence[best] / 2):
                return float(self._grid[best] / divisor)
        return float(self._grid[best])
