"""Confirming a system by the order of its tones: a known sequence, or a code that repeats or balances its bits."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..demod.constellation import gray
from ..demod.runs import smoothed, typical_level
from ..dsp.excerpt import power
from .system import Evidence, System, needs, surprise
from .trial import Trial

PHASES, STEPS = 4, 4  # places in each symbol, and between two tones, that are tried
MOST_STEPS = 40  # on each side of the signal's centre
OFF = -1


def _decided(trial: Trial, order: int) -> np.ndarray:
    """The strongest tone, or OFF, for each centre frequency × place in the symbol × symbol."""
    rate, deviation = trial.symbol_rate, trial.system.deviation
    step = 2 * deviation / (order - 1) / STEPS
    reach = int(min(MOST_STEPS, max(6, abs(trial.probe.bandwidth - 2 * deviation) / 2 / step)))
    frequencies = (np.arange((order - 1) * STEPS + 2 * reach + 1) - reach) * step - deviation
    width = 2.5 * (frequencies[-1] + rate)
    excerpt = trial.band(width, max(width, 12 * rate))
    period = excerpt.rate / rate
    count, length = int(len(excerpt.samples) / period), round(period)
    if count < 8:
        return np.zeros((1, 1, 0), int)
    windows = sliding_window_view(np.pad(excerpt.samples, length), length)
    starts = (np.arange(count * PHASES) * period / PHASES + length / 2).round().astype(int)
    filters = np.exp(-2j * np.pi / excerpt.rate * np.outer(np.arange(length), frequencies)).astype(np.complex64)
    levels = sliding_window_view(power(windows[starts] @ filters), (order - 1) * STEPS + 1, axis=1)[..., ::STEPS]
    total = smoothed(levels[:, reach].sum(axis=1), 3 * PHASES)
    is_on = total > min(0.15, 6 / excerpt.snr) * typical_level(total)
    return np.where(is_on[:, None], levels.argmax(axis=2), OFF).reshape(count, PHASES, -1).T


def _check_tones(system: System, order: int) -> None:
    needs(
        system.symbol_rate and system.deviation and 2 <= order <= 64,
        "it needs symbol_rate, deviation and 2 to 64 tones",
    )


@dataclass(frozen=True)
class ToneSequence:
    tones: int
    sequences: tuple[str, ...]  # a digit for each symbol, from 0 for the lowest tone
    at: tuple[float, ...]  # the symbol at which each sequence begins
    modulo: int = 0  # only the remainder of each tone's number is known

    def check(self, system: System) -> None:
        _check_tones(system, self.tones)
        needs(self.sequences and len(self.sequences) == len(self.at), "give one place in `at` for each sequence")
        needs(all(int(digit, 36) < self.tones for digit in "".join(self.sequences)), "a digit is beyond the tones")

    def seconds(self, system: System, symbol_rate: float) -> float:
        return 1.3 * (self.at[-1] + len(self.sequences[-1])) / symbol_rate

    def confirm(self, trial: Trial) -> Evidence | None:
        decided, states = _decided(trial, self.tones), self.modulo or self.tones
        places = np.concatenate(
            [int(at) + np.arange(len(part)) for at, part in zip(self.at, self.sequences, strict=True)]
        )
        known, span = np.array([int(digit, 36) for digit in "".join(self.sequences)]), places.max()
        # The sequence may begin before the samples, or end after them.
        padded = np.pad(decided.astype(np.int8), ((0, 0), (0, 0), (span, span)), constant_values=OFF)
        heard = sliding_window_view(padded, span + 1, axis=2)[..., places]
        counts = (heard != OFF).sum(axis=3)
        forms = (heard % states, (self.tones - 1 - heard) % states)
        matches = np.maximum(*(((form == known) & (heard != OFF)).sum(axis=3) for form in forms))
        matches = matches * (counts - matches <= 0.45 * (1 - 1 / states) * counts)
        if not matches.any():
            return None
        best = np.unravel_index((matches - (counts - matches)).argmax(), counts.shape)
        rivals = np.count_nonzero(counts >= counts[best])  # of which neighbours are much alike, but each has a mirror
        bits = float(surprise(matches[best], counts[best], 1 / states) - np.log2(rivals))
        return Evidence(bits, f"its sync tones, {matches[best]} of {counts[best]} in their places")


@dataclass(frozen=True)
class Code:
    tones: int  # Gray coded
    repeat: int  # bits after which many are sent again
    character: int = 0  # bits, of which `weight` are 1
    weight: int = 0

    def check(self, system: System) -> None:
        _check_tones(system, self.tones)
        needs(self.repeat > 2 and (self.tones == 2 or not self.character), "repeat is from 3; characters take 2 tones")
        needs(not self.character or 0 < self.weight < self.character, "weight is the number of ones in a character")

    def seconds(self, system: System, symbol_rate: float) -> float:
        return 20 * self.repeat / np.log2(self.tones) / symbol_rate

    def confirm(self, trial: Trial) -> Evidence | None:
        decided, width = _decided(trial, self.tones), (self.tones - 1).bit_length()
        rows = decided.reshape(len(decided) * decided.shape[1], -1)
        rows = rows[:, (rows != OFF).all(axis=0)]
        rows = np.concatenate([rows, self.tones - 1 - rows]) if self.tones > 2 else rows  # the other sideband
        bits = (gray(rows)[..., None] >> np.arange(width)[::-1] & 1).astype(np.int8).reshape(len(rows), -1)
        if (count := bits.shape[1] - self.repeat - 1) < 2 * self.repeat:
            return None
        alike = np.array(
            [(bits[:, :count] == bits[:, self.repeat + side :][:, :count]).mean(axis=1) for side in (-1, 0, 1)]
        )
        chances = np.maximum(0.5, alike[::2].max(axis=0))
        if self.character:
            return self._balanced(bits[alike[1] > 0.62], len(rows))
        best = int((alike[1] - chances).argmax())
        if alike[1, best] - chances[best] < 0.17:
            return None
        total = surprise(round(alike[1, best] * count), count, chances[best]) - np.log2(len(rows))
        return Evidence(float(total), f"its code: {alike[1, best]:.0%} of the bits come again after {self.repeat}")

    def _balanced(self, bits: np.ndarray, rivals: int) -> Evidence | None:
        size, count = self.character, bits.shape[1] // self.character - 1
        if not len(bits):
            return None
        ones = sliding_window_view(bits, size, axis=1).sum(axis=2)[:, : count * size].reshape(len(bits), count, size)
        right = max(int((ones == weight).sum(axis=1).max()) for weight in (self.weight, size - self.weight))
        # A short pattern that repeats is balanced wherever its characters are taken to begin.
        chance = max(
            0.3, *(float((ones == weight).mean(axis=(1, 2)).max()) for weight in (self.weight, size - self.weight))
        )
        if right < 0.8 * count:
            return None
        total = surprise(right, count, chance) - np.log2(2 * size * rivals)
        return Evidence(float(total), f"its code: {right} of {count} characters have {self.weight} of {size} bits set")
