"""The clock and the pulse of PSK and QAM, and one sample for each of their symbols."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import fft

from ..dsp.excerpt import Excerpt, interpolated, power
from .lines import BLOCK_PERIODS, SIGNIFICANT, Line, Lines, crossings, distinct, followed_phase, swells
from .runs import smoothed

SLOWEST, SHAPED, FASTEST = 0.08, 0.5, 1.12  # symbol rates in bandwidths; a shaped pulse has at least the second
PHASE_CYCLES = 96  # for which a carrier holds its frequency, even from a satellite
ROLL_OFFS = np.arange(0.02, 1.005, 0.01)
BANDS = 80  # from the carrier to the symbol rate, to which a roll-off is fitted
FEWEST_FOR_ROLL_OFF = 400  # symbols
MOST_MISFIT = 0.05  # of a spectrum to a raised cosine, relative to its top, beyond what chance gives


class Clock(NamedTuple):
    symbol_rate: float
    roll_off: float | None = None  # if the spectrum is that of a raised cosine or of its root
    is_offset: bool = False  # I and Q take turns


def raised_cosine(distance: np.ndarray, roll_off: np.ndarray | float) -> np.ndarray:
    """At a `distance` from the carrier, in symbol rates."""
    return np.cos(np.pi / 2 * ((distance - 0.5) / roll_off + 0.5).clip(0, 1)) ** 2


def _matched(excerpt: Excerpt, clock: Clock, oversampling: float) -> Excerpt:
    rate = clock.symbol_rate
    if clock.roll_off is None and rate < SHAPED * excerpt.bandwidth:
        width = min(1.5 * excerpt.bandwidth, oversampling * rate)
        return excerpt.band(width, oversampling * rate, response=lambda distance: np.sinc(distance / rate))
    roll_off = clock.roll_off or float(np.clip(1.4 * (excerpt.bandwidth / rate - 0.92), 0.2, 1))
    return excerpt.band(
        (1 + roll_off) * rate, oversampling * rate, response=lambda f: np.sqrt(raised_cosine(f / rate, roll_off))
    )


def _timed(matched: Excerpt, rate: float) -> np.ndarray:
    """The clock comes from the band's edges, and the middle only adds to the noise round its line."""
    period = matched.rate / rate
    lag = max(1, round(period / 2))
    edges = matched.samples[lag:-lag] - (matched.samples[: -2 * lag] + matched.samples[2 * lag :]) / 2
    return swells(np.pad(power(edges), lag, "mean"), period)


class LinearReceiver:
    """For an excerpt at about three samples a cycle."""

    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt = excerpt

    @cached_property
    def _density(self) -> np.ndarray:
        """Smoothed, and in the order of the spectrum."""
        density = fft.fftshift(power(self._excerpt.spectrum))
        return fft.ifftshift(smoothed(density, max(15, len(density) / self._excerpt.cycle / 60)))

    @cached_property
    def _noise(self) -> float:
        """Its density, on the same scale."""
        excerpt = self._excerpt
        return float(self._density.mean()) * excerpt.cycle / (excerpt.snr + 1.3)

    @cached_property
    def _lines(self) -> Lines:
        """Of the power, after a filter that favours the band's edges and cuts down tones."""
        excerpt, density = self._excerpt, np.maximum(self._density, 1e-30)
        floor = max(self._noise, 0.03 * float(density.mean()) * excerpt.cycle)
        gains = np.maximum(density - 0.8 * self._noise, 0) / (density + floor) ** 2
        gains *= np.minimum(1, 4 * density / (power(excerpt.spectrum) + 1e-30))
        whitened = fft.ifft(excerpt.spectrum * np.sqrt(gains), overwrite_x=True)[: len(excerpt.samples)]
        return Lines(power(whitened), excerpt.rate)

    @cached_property
    def _candidates(self) -> list[Line]:
        return self._lines.strongest(SLOWEST * self._excerpt.bandwidth, FASTEST * self._excerpt.bandwidth, 4)

    @cached_property
    def _squared(self) -> Lines:
        return Lines(self._excerpt.samples**2, self._excerpt.rate)

    def clock_height(self, symbol_rate: float, tolerance: float) -> float:
        return self._lines.height(symbol_rate, tolerance)

    def pair_height(self, bit_rate: float) -> float:
        pair = self.pair()
        return pair[0].height if pair and abs((pair[1].frequency - pair[0].frequency) / bit_rate - 1) < 0.01 else 0.0

    def pair(self) -> tuple[Line, Line] | None:
        """The two lines in the square of MSK or OQPSK, which lie their bit rate apart."""
        width = self._excerpt.bandwidth
        sides = [self._squared.strongest(low * width, (low + 0.75) * width, 2, least=12) for low in (-1.05, 0.3)]
        if not all(sides):
            return None
        low, high = sides[0][0], sides[1][0]
        others = [line.height for side in sides for line in side[1:]]
        others.append(self._squared.height((low.frequency + high.frequency) / 2))
        is_even = abs(low.frequency + high.frequency) < 0.3 * width
        return (low, high) if is_even and low.height + high.height > 2.5 * max(others) else None

    def roll_off(self, symbol_rate: float) -> float | None:
        excerpt = self._excerpt
        symbols, reach = excerpt.duration * symbol_rate, min(1.0, 0.6 * excerpt.bandwidth / symbol_rate)
        if symbols < FEWEST_FOR_ROLL_OFF or symbol_rate < SHAPED * excerpt.bandwidth:
            return None
        density, step = power(excerpt.spectrum), excerpt.rate / len(excerpt.spectrum) / symbol_rate
        totals = np.cumsum(density + np.roll(density[::-1], 1) - 2 * self._noise, dtype=float)
        edges = np.linspace(0, 1, BANDS + 1)
        folded = np.diff(interpolated(totals, edges / step)) * (BANDS * step / 2)
        distance, chance = edges[1:] - 0.5 / BANDS, BANDS / (2 * symbols)
        shapes, is_held = raised_cosine(distance, ROLL_OFFS[:, None]), distance < reach
        level = smoothed(folded, 5).clip(0) + self._noise + 0.08 * folded[is_held].mean()
        both, weights = np.concatenate([shapes, shapes**2]), (is_held & (distance > 0.08)) / level**2
        tops = (both * weights) @ folded / (both**2 @ weights)
        misfits = (folded - tops[:, None] * both) ** 2 @ weights / np.count_nonzero(weights)
        if misfits.min() < 2 * chance + MOST_MISFIT**2:
            return round(ROLL_OFFS[misfits.argmin() % len(ROLL_OFFS)], 2)
        # Data that are not random colour the spectrum, but alike at frequencies that are one symbol rate apart.
        twins, is_outer = folded + folded[::-1], is_held & (distance > 0.5)
        weights = is_outer / (twins.clip(0) + 2 * self._noise + 0.1 * twins.mean()) ** 2
        misfits = (folded - twins * shapes) ** 2 @ weights / is_outer.sum()
        is_root = np.median(twins[np.abs(distance - 0.5) < 0.06]) > 0.4 * np.median(twins)
        return round(ROLL_OFFS[misfits.argmin()], 2) if is_root and misfits.min() < chance / 12 + 2e-4 else None

    def _eye(self, symbol_rate: float) -> tuple[float, float]:
        """The kurtosis of the symbols, and that between them. An open eye makes the first the lower."""
        excerpt = self._excerpt
        matched = _matched(excerpt.part(0, int(1000 * excerpt.rate / symbol_rate)), Clock(symbol_rate), 6)
        instants = _timed(matched, symbol_rate)
        levels = [power(matched.at(instants + shift * matched.rate / symbol_rate)) for shift in (0, 0.5)]
        is_on, gain = smoothed(levels[0], 15) > 0.3 * levels[0].mean(), smoothed(levels[0], 101) + 1e-30
        first, second = (np.mean(level**2) / level.mean() ** 2 for level in ((both / gain)[is_on] for both in levels))
        return float(first), float(second)

    def shaped(self, is_plausible: bool, needs_eye: bool = False) -> Clock | None:
        """A lone line near the bandwidth, with a raised cosine's spectrum unless PSK `is_plausible`; or an open eye."""
        lines = [line for line in self._candidates if line.frequency > 0.3 * self._excerpt.bandwidth]
        if not lines or lines[0].frequency < SHAPED * self._excerpt.bandwidth:
            return None
        rate = lines[0].frequency
        roll_off, is_alone = self.roll_off(rate), all(line.height < lines[0].height / 2.5 for line in lines[1:])
        is_sure = is_alone and (is_plausible or roll_off) and not needs_eye
        if not is_sure and lines[0].height > 3 * SIGNIFICANT and rate > 0.7 * self._excerpt.bandwidth:
            at_symbols, between = self._eye(rate)
            is_sure = at_symbols < min(1.5, between - (0.2 if is_alone else 0.3))
        return Clock(rate, roll_off) if is_sure else None

    def faint(self) -> Clock | None:
        """BPSK so weak that noise has widened its band: a lone line in its power, and its carrier's in its square."""
        lines, width = self._candidates, self._excerpt.bandwidth
        is_alone = (
            lines and lines[0].frequency > 0.25 * width and all(line.height < lines[0].height / 2 for line in lines[1:])
        )
        return Clock(lines[0].frequency) if is_alone and self._squared.strongest(-0.3 * width, 0.3 * width) else None

    def _rough_rate(self) -> float:
        """From how soon the autocorrelation falls to half, which is after about half a symbol."""
        echo = np.abs(fft.ifft(np.maximum(self._density - self._noise, 0))[: int(20 * self._excerpt.cycle)])
        return self._excerpt.rate / (2 * max(1, int(np.argmax(echo < echo[0] / 2))) - 1)

    def search(self, is_psk: bool) -> Clock | None:
        """The slowest clock that opens the eye about as far as any does. Hard edges have many harmonics."""
        excerpt, rough = self._excerpt, self._rough_rate()
        lag = max(1, round(excerpt.rate / rough / 2))
        steps = Lines(power(excerpt.samples[lag:] - excerpt.samples[:-lag]), excerpt.rate)
        lines = steps.strongest(0.5 * rough, min(1.6 * rough, FASTEST * excerpt.bandwidth), 2) + self._candidates[:3]
        eyes = {rate: self._eye(rate) for rate in distinct((line.frequency for line in lines), 0.003)}
        most, contrast = (1.35 + 3 / (excerpt.snr + 3), 0.08) if is_psk else (1.2, 0.2)
        if not (opened := {rate: eye[0] for rate, eye in eyes.items() if eye[0] < min(most, eye[1] - contrast)}):
            return None
        rate = min(rate for rate, kurtosis in opened.items() if kurtosis < min(opened.values()) + 0.05)
        return Clock(rate, self.roll_off(rate))


def has_phase_states(excerpt: Excerpt) -> bool:
    """Whether the signal has no carrier, but its second, fourth or eighth power has one, as that of PSK does."""
    length = int(PHASE_CYCLES * excerpt.cycle)
    blocks = excerpt.samples[: min(len(excerpt.samples) // length, 32) * length].reshape(-1, length)
    if not len(blocks):
        return False
    size, shares = fft.next_fast_len(2 * length), []
    near, weights = np.arange(-(size // 16), size // 16 + 1), np.abs(blocks)
    raised = blocks / (weights + 1e-15)
    for _ in range(4):
        tops = power(fft.fft(raised * weights, size)[:, near]).max(axis=1)
        shares.append(tops.sum() / (weights.sum(axis=1) ** 2).sum())
        raised = raised * raised
    # The high powers of far-apart tones can fold back to the middle, where such a signal itself has little.
    density = power(excerpt.spectrum)
    reach = int(0.2 * len(density) / excerpt.cycle) + 1
    is_central = density[:reach].sum() + density[-reach:].sum() > 0.3 * density.sum()
    return bool(max(shares[1:] if is_central else shares[1:2]) > max(0.13, 2 * shares[0]))


def sampled(excerpt: Excerpt, clock: Clock) -> tuple[np.ndarray, np.ndarray]:
    """The time of each symbol in the excerpt's samples, and its value. The carrier's offset is still in them."""
    matched = _matched(excerpt, clock, 12)
    period = matched.rate / clock.symbol_rate
    if clock.is_offset and (pair := LinearReceiver(excerpt).pair()):
        squared, everywhere = matched.samples**2, np.arange(len(matched.samples))
        (times, low), (_, high) = (
            followed_phase(squared, line.frequency / matched.rate, BLOCK_PERIODS * period) for line in pair
        )
        carrier = np.interp(everywhere, times, (low + high) / 4)
        locked = Excerpt(matched.samples * np.exp(-2j * np.pi * carrier), matched.rate, 1, 1)
        instants = crossings(times, (high - low) / 2, len(everywhere))
        values = locked.at(instants).real + 1j * locked.at(instants + period / 2).imag
    else:
        values = matched.at(instants := _timed(matched, clock.symbol_rate))
    return instants * (excerpt.rate / matched.rate), values
