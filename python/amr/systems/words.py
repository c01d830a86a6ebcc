"""Finding known words in FSK, OOK or PSK without a clock or a carrier: by correlation, then symbol by symbol."""

import re
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from ..demod.fsk import Tones, mean_frequency
from ..demod.lines import peaks
from ..dsp.excerpt import interpolated, power
from .system import needs, surprise
from .trial import Trial

PHASES = 3  # places in each symbol at which a word is sought
MOST_HITS = 48  # for each word
CONTEXTS, CONTEXT = 8, 48  # hits, and symbols on each side of them, that show how random the data are
SMEARS = (0.0, 0.125)  # of 4FSK's usual pulses: a root raised cosine, and that times a sinc
MOST_ERRORS = 0.2  # of one word
LARGEST_OFFSET = 0.08  # of a carrier from the signal's centre, in symbol rates
GAIN_RANGE = (0.45, 1.7)  # of the deviation; a Gaussian filter and noise both shrink it
DIBITS = np.array([1, 3, -1, -3])  # for 00, 01, 10 and 11, as in land-mobile radio and TETRA
LEVELS = {"OOK": 2, "AM": 2, "2FSK": 2, "4FSK": 4}  # the modulations whose words are levels, and not phases
STATES = {"BPSK": 2, "MSK": 2, "OQPSK": 2, "8VSB": 2, "PI2BPSK": 4, "QPSK": 4, "PI4DQPSK": 4, "8PSK": 8}


def bits_of(word: str) -> np.ndarray:
    """Hexadecimal, or binary after 0b, or octal after 0o. The first bit is sent first."""
    found = re.fullmatch(r"0b([01]+)|0o([0-7]+)|(?:0x)?([0-9a-fA-F]+)", word.replace(" ", ""))
    if not found or not found.lastindex:
        raise ValueError(f"{word!r:.40} is not hexadecimal, or binary after 0b, or octal after 0o")
    width = (1, 3, 4)[found.lastindex - 1]
    return np.array([int(digit, 16) >> place & 1 for digit in found[found.lastindex] for place in range(width)[::-1]])


def symbols_of(bits: np.ndarray, modulation: str) -> np.ndarray:
    """Levels from −1 to 1, or points on the unit circle."""
    width = {"4FSK": 2, "QPSK": 2, "PI4DQPSK": 2, "8PSK": 3}.get(modulation, 1)
    needs(modulation in LEVELS | STATES, f"a word cannot be sent in {modulation}")
    needs(len(bits) % width == 0 and len(bits) >= 8 * width, f"a word is eight or more symbols of {width} bits")
    numbers = bits.reshape(-1, width) @ (1 << np.arange(width)[::-1])
    signs, places = 2.0 * numbers - 1, np.arange(len(numbers))
    match modulation:
        case "4FSK":
            return DIBITS[numbers] / 3
        case "BPSK":
            return signs + 0j
        case "MSK" | "8VSB":  # a quarter turn further with each bit
            return signs * 1j ** (places % 4)
        case "OQPSK" | "PI2BPSK":  # on I and Q in turn
            return signs * 1j ** (places % 2)
        case "QPSK":
            return ((numbers & 2) - 1 + 1j * (2 * (numbers & 1) - 1)) / 2**0.5
        case "PI4DQPSK":
            return np.exp(0.25j * np.pi * np.cumsum(np.append(0, DIBITS[numbers])))
        case "8PSK":
            return np.exp(0.25j * np.pi * numbers)
    return signs


class Hit(NamedTuple):
    place: float  # of the word's first symbol, in symbols
    length: int
    errors: int
    bits: float  # of surprise, less what fitting the word has cost
    gain: float = 0.0  # of levels; negative if they are inverted
    offset: float = 0.0


def _chance(context: np.ndarray, word: np.ndarray, order: int) -> float:
    """That a symbol matches. It is more than 1 ÷ order where the data favour the word's own steps."""
    pairs = (
        np.bincount((context[:, :-1] * order + context[:, 1:]).ravel(), minlength=order**2).reshape(order, order) + 4
    )
    steps = pairs / pairs.sum(axis=1, keepdims=True)
    chance = float(np.exp(np.log(steps[word[:-1], word[1:]]).mean()))
    return chance if chance > 1.15 / order else 1 / order


class WordFinder:
    def __init__(self, trial: Trial) -> None:
        system, self._trial = trial.system, trial
        self.rate = trial.symbol_rate * (2 if system.modulation == "OQPSK" else 1)
        self.excerpt = trial.band(trial.width, max(3 * self.rate, 1.5 * trial.width))
        self.period, self._has_levels = self.excerpt.rate / self.rate, system.modulation in LEVELS
        self.order = (LEVELS | STATES)[system.modulation]
        found = trial.measurement.found
        is_own = isinstance(found, Tones) and found.levels.order == self.order and not system.carried_on
        self.tones = found if isinstance(found, Tones) and is_own else None
        self._envelope = np.abs(self.excerpt.samples) if system.modulation in ("OOK", "AM") else None
        self.length = int(len(self.excerpt.samples) / self.period)  # symbols
        trace = self.values(np.arange(self.length * PHASES) / PHASES)
        self._trace = trace if self._has_levels else trace[PHASES:] * trace[:-PHASES].conj()
        self._size = fft.next_fast_len(len(self._trace) + 1, real=True)
        self._spectrum = (fft.rfft if self._has_levels else fft.fft)(self._trace, self._size)
        self._scales: dict[int, np.ndarray] = {}

    def values(self, places: np.ndarray) -> np.ndarray:
        """Frequencies, amplitudes or complex samples, at `places` that are counted in symbols."""
        instants = places * self.period
        if self._envelope is not None:
            return interpolated(self._envelope, instants)
        if self._has_levels:
            return mean_frequency(self.excerpt, instants, self.period).astype(np.float32)
        return self.excerpt.at(instants)

    def _scale(self, length: int) -> np.ndarray:
        """1 ÷ the norm of the trace under a word at each place."""
        if length not in self._scales:

            def sums(values: np.ndarray) -> np.ndarray:
                totals = np.cumsum(np.append(np.zeros(PHASES), values).reshape(-1, PHASES), axis=0)
                return (totals[length:] - totals[:-length]).ravel()

            energy = sums(power(self._trace)) - (sums(self._trace) ** 2 / length if self._has_levels else 0)
            self._scales[length] = (energy.clip(0) + 1e-6 * energy.mean() + 1e-30).astype(np.float32) ** -0.5
        return self._scales[length]

    def _places(self, template: np.ndarray) -> np.ndarray:
        """Where the trace is most like `template`."""
        if self.length <= len(template) + 2:
            return np.zeros(0)
        spread = np.zeros(self._size, self._trace.dtype)
        spread[: PHASES * len(template) : PHASES] = template / np.linalg.norm(template)
        forward, inverse = (fft.rfft, fft.irfft) if self._has_levels else (fft.fft, fft.ifft)
        scale = self._scale(len(template))
        likeness = inverse(self._spectrum * forward(spread).conj(), self._size)[: len(scale)]
        likeness = (likeness if self._envelope is not None else np.abs(likeness)) * scale
        found = peaks(likeness, min(0.68 if self._has_levels else 0.5, 3.4 / len(template) ** 0.5), MOST_HITS)
        below, top, above = (likeness[found + side] for side in (-1, 0, 1))
        return (found + (above - below) / (4 * top - 2 * (below + above) + 1e-9)) / PHASES

    def _slicer(self, gain: np.ndarray, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Four levels are not taken from the word itself, which would make inner ones pass for outer ones."""
        if self.order == 2:
            return gain, offset
        if self.tones:
            deviation, centre = self.tones.deviation, self.tones.levels.centre
        else:
            deviation = self._trial.system.deviation or float(np.median(np.abs(gain)))
            centre = np.average(self.excerpt.frequency, weights=self.excerpt.power[1:] + 1e-30)
        return np.sign(gain) * deviation, centre + (offset - centre).clip(-deviation / 12, deviation / 12)

    def _level_hits(self, word: np.ndarray, places: np.ndarray, smear: float) -> list[Hit]:
        centred, length = word - word.mean(), len(word)

        def levels(first: int, end: int, places: np.ndarray) -> np.ndarray:
            """Without the `smear` of each symbol into its neighbours."""
            raw = self.values(places[:, None] + np.arange(first - 3, end + 3))
            taps = np.roll(fft.irfft(1 / (1 - 2 * smear * (1 - np.cos(np.linspace(0, np.pi, 17))))), 3)[:7]
            return sliding_window_view(raw, 7, axis=1) @ taps

        def decided(levels: np.ndarray) -> np.ndarray:
            return ((levels + 1) / 2 * (self.order - 1)).round().clip(0, self.order - 1).astype(int)

        values = levels(0, length, places)
        gain = values @ centred / (centred @ centred)
        offset = values.mean(axis=1) - gain * word.mean()
        step, middle = (side[:, None] for side in self._slicer(gain, offset))
        errors = np.count_nonzero(decided((values - middle) / step) != decided(word), axis=1)
        is_kept = errors <= MOST_ERRORS * length
        if deviation := self._trial.system.deviation:
            is_kept &= (np.abs(gain) > GAIN_RANGE[0] * deviation) & (np.abs(gain) < GAIN_RANGE[1] * deviation)
        if not len(kept := np.flatnonzero(is_kept)):
            return []
        few = kept[:CONTEXTS]
        context = decided((levels(-CONTEXT, length + CONTEXT, places[few]) - middle[few]) / step[few])
        bits = surprise(length - errors, length, _chance(context, decided(word), self.order)) - 1
        return [Hit(places[index], length, errors[index], bits[index], gain[index], offset[index]) for index in kept]

    def _phase_hits(self, word: np.ndarray, places: np.ndarray) -> list[Hit]:
        length, order = len(word), self.order
        offsets = np.linspace(-LARGEST_OFFSET, LARGEST_OFFSET, int(8 * LARGEST_OFFSET * length * order**0.5) | 1)
        tones = np.exp(-2j * np.pi * np.outer(offsets, np.arange(length))).astype(np.complex64)
        plain = self.values(places[:, None] + np.arange(length)) * word.conj().astype(np.complex64)
        sums = plain @ tones.T
        best = np.abs(sums).argmax(axis=1)
        locked = plain * tones[best] * sums[np.arange(len(places)), best].conj()[:, None]
        errors = np.count_nonzero(np.abs(np.angle(locked)) > np.pi / order, axis=1)
        if not len(kept := np.flatnonzero(errors <= MOST_ERRORS * length)):
            return []
        # Steps are counted from the word's first, since those of many modulations lie between the states.
        first = word[1] * word[0].conj()

        def decided(points: np.ndarray, offset: np.ndarray | float = 0.0) -> np.ndarray:
            steps = np.angle(points[..., 1:] * points[..., :-1].conj() / first) / (2 * np.pi) - offset
            return np.cumsum((steps * order).round().astype(int), axis=-1) % order

        few = kept[:CONTEXTS, None]
        context = decided(self.values(places[few] + np.arange(-CONTEXT, length + CONTEXT)), offsets[best[few]])
        bits = surprise(length - errors, length, _chance(context, decided(word), order))
        bits -= np.log2(order * (1 + 2 * LARGEST_OFFSET * length) * 2)
        return [Hit(places[index], length, errors[index], bits[index]) for index in kept]

    def hits(self, word: np.ndarray) -> list[Hit]:
        """In either polarity, and with I and Q swapped or not. Both are counted in each hit's surprise."""
        if self._has_levels:
            places = self._places(word - word.mean())
            smears = (0.0,) if self.order == 2 else (min(self.tones.levels.smear, 0.2),) if self.tones else SMEARS
            return [hit for smear in smears if len(places) for hit in self._level_hits(word, places, smear)]
        steps = word[1:] * word[:-1].conj()
        places = self._places(steps)
        mirrored = places if abs(steps @ steps) > len(steps) - 0.1 else self._places(steps.conj())
        forms = [(word, places)] + [(word.conj(), mirrored)] * bool(word.imag.any())
        return [hit for form, found in forms if len(found) for hit in self._phase_hits(form, found)]
