"""When a band is on the air, from its power and that of its flanks. Times are in samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import amr_python
from .bands import Band
from .spectrogram import COLUMNS, Spectrogram

RUN_EVIDENCE = 11.0  # nats, to start or end a run
OUTSHONE = 100  # what lies this far below a signal is leakage, and not the signal
ABOVE_FLANKS = 1.5  # a run that lifts a flank more than the band itself belongs to a neighbour or a wider signal
RESTING_LOOKS = 40  # independent powers in each mean that the noise between bursts is judged from
SPREAD_SNR = 10.0  # of a run, for its spectrum to be judged
WIDEST_FLANK = 16  # columns
FILLING = 0.85 * COLUMNS  # a signal that is found this wide may well reach into its flanks


class Run(NamedTuple):
    """A stretch in which a band is on."""

    start: float
    end: float
    power: float  # above the noise
    snr: float
    evidence: float  # nats
    spread: float = 0.0  # the columns that its power is spread over; 0 if it is too weak to say


def runs_in(ratio: np.ndarray, looks: float, snr: float, evidence: float = RUN_EVIDENCE) -> list[tuple[int, int]]:
    """The stretches of power ÷ noise in which a signal of about `snr` is on. Each value averages `looks` powers."""
    quiet = max(1.0, snr / OUTSHONE)
    return amr_python.runs_above_noise(ratio / quiet, looks, min(max(1 + snr / quiet, 1.6), 12), evidence)


def _median(values: np.ndarray) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


@dataclass
class Watch:
    """A band of one tile, with what is needed to tell its own power from that of others."""

    columns: slice | np.ndarray
    flanks: list[slice]
    width: float  # of the columns, in cycles a sample
    looks: float  # independent powers in one frame of the columns
    noise: float  # the power in each column that is not the signal's

    @classmethod
    def of(cls, band: Band, others: Sequence[Band], floor: np.ndarray, spectrogram: Spectrogram) -> "Watch":
        place = spectrogram.geometry

        def span(band: Band) -> tuple[int, int]:
            first = min(max(int(place.column(band.low) + 0.25), 0), COLUMNS - 1)
            return first, min(max(int(place.column(band.high) + 0.75), first + 1), COLUMNS)

        first, end = span(band)
        is_own = np.zeros(COLUMNS, bool)
        is_own[first:end] = True
        for guest in (other for other in others if band.holds(other)):
            is_own[max(0, span(guest)[0] - 1) : span(guest)[1] + 1] = False
        columns = np.flatnonzero(is_own) if 0.3 * (end - first) < is_own.sum() < end - first else slice(first, end)
        reach = 1 + min(max(2, (end - first) // 3), WIDEST_FLANK)
        flanks = [slice(max(0, first - reach), max(0, first - 1)), slice(end + 1, min(end + reach, COLUMNS))]
        flanks = [flank for flank in flanks if flank.stop - flank.start > 1 and end - first < FILLING]
        # Where a receiver's pass band shows on both sides, the noise under the signal is no lower than that.
        noise = max(float(floor[columns].mean()), min((float(floor[flank].max()) for flank in flanks), default=0))
        if flanks and any(other.holds(band) for other in others):
            noise = max(noise, min(_median(spectrogram.power()[:, flank].mean(axis=1)) for flank in flanks))
        return cls(
            columns, flanks, (end - first) * place.column_width, len(floor[columns]) * place.pool / 2.06 + 0.4, noise
        )

    def stays_on(self, spectrogram: Spectrogram, frames: np.ndarray, snr: float) -> Run | None:
        """The one run of the newest `frames`, if a signal of `snr` plainly goes on through them. It is quick."""
        own = frames[:, self.columns]
        level = own.sum(axis=1) / (own.shape[1] * self.noise) - 1
        mean, place, whole = float(level.mean()), spectrogram.geometry, len(level) // 8 * 8
        weakest = level[:whole].reshape(-1, 8).sum(axis=1).min(initial=8 * mean) / 8
        if not snr / 2 < mean < 2 * snr or weakest < max(mean / 6, 0.7) or level[-3:].mean() < mean / 4:
            return None
        start, end = place.time(spectrogram.end - len(frames)), place.time(spectrogram.end)
        return Run(start, end, mean * self.noise * self.width, mean, np.inf)

    def _rises(self, spectrogram: Spectrogram) -> list[np.ndarray]:
        """For each flank, how far its power in each frame is above what is usual there."""
        rises = []
        for flank in self.flanks:
            beside = spectrogram.power()[:, flank].mean(axis=1, dtype=float)
            scatter = (2 / (flank.stop - flank.start) / spectrogram.geometry.pool) ** 0.5
            rises.append(beside - _median(beside) * (1 + scatter))
        return rises

    def _resting(self, level: np.ndarray) -> float:
        """The noise in this window. A band that rests a little above the floor between bursts shows its own."""
        count = int(RESTING_LOOKS / self.looks) + 1
        if len(level) < 5 * count:
            return self.noise
        means = np.sort(level[len(level) % count :].reshape(-1, count).mean(axis=1))
        resting, loudest = means[len(means) // 5], means[-1]
        is_rest = (resting < 2.5 * self.noise and loudest > 2.2 * resting) or (
            resting < 6 * self.noise and loudest > 12 * resting
        )
        return max(self.noise, float(resting) * 1.1) if is_rest else self.noise

    def _spread(self, frames: np.ndarray) -> float:
        excess = frames[:, self.columns].mean(axis=0) - self.noise
        return float(np.count_nonzero(excess > excess.max() / 25))

    def runs(self, spectrogram: Spectrogram, known_snr: float = 0.0) -> list[Run]:
        """In the whole window. A signal that is known to have had `known_snr` is not mistaken for far weaker ones."""
        level, rises = spectrogram.power()[:, self.columns].mean(axis=1, dtype=float), self._rises(spectrogram)
        # What lifts both flanks at once is an impulse, a step in gain or a wider signal.
        lift = np.min(rises, axis=0).clip(0) if rises else np.zeros(len(level))
        noise = self._resting(np.where(lift > level / 4, np.minimum(level, _median(level)), level))
        runs = self._runs_above(noise, lift, level, rises, spectrogram, known_snr)
        if noise > self.noise and sum(run.evidence for run in runs) < 4 * RUN_EVIDENCE:  # no rest, but a faint signal
            return self._runs_above(self.noise, lift, level, rises, spectrogram, known_snr)
        return runs

    def _runs_above(
        self,
        noise: float,
        lift: np.ndarray,
        level: np.ndarray,
        rises: list[np.ndarray],
        spectrogram: Spectrogram,
        known_snr: float,
    ) -> list[Run]:
        baseline, place = noise + lift, spectrogram.geometry
        loud = level[level > 2 * baseline]
        leakage = max(loud @ loud / loud.sum() if len(loud) else 0, known_snr * self.noise) / OUTSHONE
        ratio = level / np.maximum(baseline, leakage)
        excess = ratio - 1
        snr = min((excess @ excess - len(excess) / self.looks) / max(excess.sum(), 1e-3), excess.max())
        snr = max(snr, excess.mean(), known_snr * self.noise / max(noise, leakage))
        if not (spans := runs_in(ratio, self.looks, min(float(snr), OUTSHONE))):
            return []
        starts, ends = np.transpose(spans)
        totals = np.zeros((2 + len(rises), len(level) + 1))
        np.cumsum([level - noise, ratio, *rises], axis=1, out=totals[:, 1:])
        own, ratios, *beside = (totals[:, ends] - totals[:, starts]) / (ends - starts)
        evidence = self.looks * (ends - starts) * (ratios - 1 - np.log(ratios))
        is_own = own > ABOVE_FLANKS * np.max(beside, axis=0, initial=0) if beside else own > 0
        if not is_own.any() and not known_snr:  # the network found a signal here, so its neighbours start with it
            is_own = (evidence > evidence.max() / 4) & (own > 0)
        spreads = [
            self._spread(spectrogram.power()[first:end]) if ratio > SPREAD_SNR else 0
            for (first, end), ratio in zip(spans, ratios, strict=True)
        ]
        times = [place.time(frames + spectrogram.first) for frames in (starts, ends)]
        return [
            Run(*run)
            for run in np.transpose([*times, own * self.width, own / self.noise, evidence, spreads])[is_own].tolist()
        ]
