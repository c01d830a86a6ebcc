"""Confirming OFDM by its numerology, and by the known values or the steady pilots on its subcarriers."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from ..demod.runs import smoothed
from ..dsp.conditioning import shifted
from ..dsp.excerpt import power
from ..dsp.resampler import Resampler
from .system import Evidence, System, needs, surprise
from .trial import Trial

BLOCK_SYMBOLS = 64  # that share a symbol clock, even if the sample clock is 100 ppm off
LEAST_PREFIX_PEAK = 3.0  # of the folded likeness over its median, unless the spacing was measured
MOST_VERIFIED = 24  # places
MOST_ERRORS = 0.22
NUMEROLOGY_BITS = 12.0  # what a prefix of the right length at the right spacing is worth
STEADY_SYMBOLS, STEADY = 24, 0.75  # over which a pilot's phase steps are alike, and how much


def _symbol_clock(samples: np.ndarray, size: int, prefix: float) -> tuple[float, float, float]:
    """How clearly prefixes of that share of `size` show; where the first begins; and the carrier in subcarriers."""
    period, products = size * (1 + prefix), samples[size:] * samples[:-size].conj()
    starts = (np.arange(max(1, int(len(products) / period))) * period).astype(int)
    folded = np.pad(products, (0, int(period) + 1))[starts[:, None] + np.arange(int(period))].sum(axis=0)
    length = max(1, round(size * prefix))
    folded -= np.median(folded.real) + 1j * np.median(folded.imag)  # tones are alike at every lag
    likeness = smoothed(np.concatenate([folded, folded[: 2 * length]]), length)[length:-length]
    peak = int(np.abs(likeness).argmax())
    clarity = abs(likeness[peak]) / (np.median(np.abs(likeness)) + 1e-30)
    return clarity, (peak + length / 2) % period, float(np.angle(likeness[peak])) / (2 * np.pi)


@dataclass(frozen=True)
class Subcarriers:
    prefixes: tuple[float, ...]  # the shares of the useful symbol that they may be
    sequences: tuple[str, ...] = ()  # quarter turns on neighbouring subcarriers; a dot is an empty one
    zadoff_chu: tuple[float, ...] = ()  # a length, then its roots; the middle subcarrier is empty
    guard: int = 0  # empty subcarriers on each side of a sequence
    within: float = 0.0  # symbols in which a sequence is sure to come
    steady: tuple[float, ...] = ()  # subcarriers that are pilots in every symbol

    def check(self, system: System) -> None:
        needs(
            system.modulation == "OFDM" and system.subcarrier_spacing and system.bandwidth,
            "it needs OFDM, subcarrier_spacing and bandwidth",
        )
        needs(self.prefixes and all(0 < share < 1 for share in self.prefixes), "prefixes are shares of a symbol")
        needs(
            all(len(part) >= 32 and set(part) <= set("0123.") for part in self.sequences),
            "a sequence is 32 or more of 0123.",
        )
        needs(
            len(self.steady) >= 3 or (self.known_values() and self.within),
            "give three steady pilots, or sequences and within",
        )

    def seconds(self, system: System, symbol_rate: float) -> float:
        return (self.within or STEADY_SYMBOLS) * (1 + max(self.prefixes)) / system.subcarrier_spacing

    def known_values(self) -> list[np.ndarray]:
        known = [np.array([0 if digit == "." else 1j ** int(digit) for digit in part]) for part in self.sequences]
        for root in self.zadoff_chu[1:]:
            places = np.arange(length := int(self.zadoff_chu[0]))
            known.append(np.exp(-1j * np.pi * root * places * (places + 1) / length) * (places != length // 2))
        return known

    def _grid(self, trial: Trial) -> np.ndarray | None:
        """Symbols × subcarriers, lowest first. None if there is no such prefix."""
        spacing, longest = trial.system.subcarrier_spacing, max(map(len, self.known_values()), default=0)
        size = fft.next_fast_len(
            int(1.15 * trial.probe.bandwidth / spacing) + longest // 2 + 2 * self.guard + 8, real=True
        )
        excerpt = trial.read(size * spacing)
        resampler = Resampler(excerpt.rate, size * spacing, -excerpt.centre, size * spacing)
        samples, length = resampler.push(excerpt.samples, is_last=True), int(BLOCK_SYMBOLS * size * 1.25)
        if len(samples) < 2.2 * size:
            return None
        rows, is_clear = [], bool(trial.measurement.kind) or len(samples) < length
        for block in np.array_split(samples, max(1, round(len(samples) / length))):
            (clarity, first, offset), prefix = max(
                (_symbol_clock(block, size, share), share) for share in self.prefixes
            )
            # Windows begin in the middle of the prefixes. The one that begins before the samples is mostly there.
            starts = np.arange(first - size * (1 + prefix / 2), len(block) - 0.8 * size, size * (1 + prefix))
            starts, padded = starts[starts > -0.2 * size] + size, np.pad(shifted(block, offset / size), size)
            spectra = fft.fft(padded[starts.round().astype(int)[:, None] + np.arange(size)], overwrite_x=True)
            if self.steady:  # whose phases must not jump with the rounding
                spectra *= np.exp(2j * np.pi * np.outer(starts - starts.round(), fft.fftfreq(size)))
            rows.append(spectra)
            is_clear |= clarity > LEAST_PREFIX_PEAK
        return fft.fftshift(np.concatenate(rows), axes=1) if is_clear else None

    def _steady(self, grid: np.ndarray) -> Evidence | None:
        if len(grid) < 8:
            return None
        steps = grid[1:] * grid[:-1].conj()
        is_steady = np.abs((steps / (np.abs(steps) + 1e-30)).mean(axis=0)) > STEADY
        places = np.array(self.steady, int) - int(min(self.steady))
        if (shifts := len(is_steady) - places.max()) < 1:
            return None
        found = max(
            int(form[np.arange(shifts)[:, None] + places].sum(axis=1).max()) for form in (is_steady, is_steady[::-1])
        )
        if found < 0.75 * len(places):
            return None
        bits = surprise(found, len(places), is_steady.mean()) - np.log2(2 * shifts) + NUMEROLOGY_BITS
        return Evidence(float(bits), f"its numerology, and {found} of {len(places)} pilots in their places")

    def _verified(
        self, grid: np.ndarray, known: np.ndarray, symbols: np.ndarray, firsts: np.ndarray
    ) -> tuple[float, int]:
        """The surprise and the errors of the best of some places, after the delay that suits each."""
        used, wide = (
            known != 0,
            grid[symbols[:, None], (firsts[:, None] + np.arange(-self.guard, len(known) + self.guard)) % grid.shape[1]],
        )
        plain = wide[:, self.guard :][:, : len(known)] * known.conj()
        delays = fft.fft(plain / (np.abs(plain) + 1e-30), 4 * len(known))
        best = np.abs(delays).argmax(axis=1)
        slopes = np.exp(-2j * np.pi * np.outer(best, np.arange(len(known))) / delays.shape[1])
        locked = (plain * slopes)[:, used] * delays[np.arange(len(best)), best].conj()[:, None]
        # With echoes the phase wanders across the band, and only neighbours agree.
        steps = locked[:, 1:] * locked[:, :-1].conj()
        chance = 1 / 3 if np.abs(known.imag).max() > 0.1 else 1 / 2  # BPSK data would match half of any real sequence
        errors = np.minimum(*(np.count_nonzero(np.abs(np.angle(v)) > np.pi * chance, axis=1) for v in (locked, steps)))
        if self.guard:  # which tells it from a part of a longer sequence
            outside = power(wide).sum(axis=1) - power(plain).sum(axis=1)
            errors[outside / (2 * self.guard + 1) > 0.6 * power(plain).mean(axis=1)] = used.sum()
        count, least = used.sum() - 1, int(errors.min())
        return (float(surprise(count - least, count, chance)) - np.log2(4 * count)) * (
            least < MOST_ERRORS * count
        ), least

    def _sequence(self, grid: np.ndarray) -> Evidence | None:
        # The steps from one subcarrier to the next do not depend on the channel or the timing.
        steps, size = grid * np.roll(grid, 1, axis=1).conj(), grid.shape[1]
        spectra, best = fft.fft(steps / (np.abs(steps) + 1e-30)), (0.0, 0, 0)
        forms = [form for known in self.known_values() for form in (known, known[::-1].conj()) if len(known) < size]
        for known in forms:
            template = np.append(0, known[1:] * known[:-1].conj()).astype(np.complex64)
            likeness = power(fft.ifft(spectra * fft.fft(template, size).conj(), overwrite_x=True)).ravel()
            places = np.flatnonzero(likeness > max(0.07 * len(known) ** 2, 0.6 * likeness.max()))
            if len(places := places[np.argsort(-likeness[places])[:MOST_VERIFIED]]):
                best = max(best, (*self._verified(grid, known, *np.divmod(places, size)), np.count_nonzero(known)))
        text = f"its numerology, and its sync symbol with {best[1]} of {best[2]} subcarriers wrong"
        return Evidence(best[0] - np.log2(grid.size * len(forms)), text) if best[0] else None

    def confirm(self, trial: Trial) -> Evidence | None:
        if (grid := self._grid(trial)) is None or not len(grid):
            return None
        found = self._steady(grid) if self.steady else self._sequence(grid)
        return found._replace(details={"subcarrier_spacing": trial.system.subcarrier_spacing}) if found else None
