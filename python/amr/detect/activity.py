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
WIDEST_FLANK = 16  # columns


class Run(NamedTuple):
    """A stretch in which a band is on."""

    start: float
    end: float
    power: float  # above the noise
    snr: float
    evidence: float  # nats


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
        flanks = [flank for flank in flanks if flank.stop - flank.start > 1]
        noise = float(floor[columns].mean())
        if flanks and any(other.holds(band) for other in others):
            noise = max(noise, min(_median(spectrogram.power()[:, flank].mean(axis=1)) for flank in flanks))
        return cls(
            columns, flanks, (end - first) * place.column_width, len(floor[columns]) * place.pool / 2.06 + 0.4, noise
        )

    def stays_on(self, spectrogram: Spectrogram, frames: np.ndarray, snr: float) -> Run | None:
        """The one run of the newest `frames`, if a signal of `snr` plainly goes on through them. It is quick."""
        level = frames[:, self.columns].sum(axis=1) / frames[0, self.columns].size / self.noise - 1
        mean, place = float(level.mean()), spectrogram.geometry
        if (
            not snr / 2 < mean < 2 * snr
            or np.add.reduceat(level, np.arange(0, len(level), 8))[:-1].min(initial=8 * mean) < 8 * max(mean / 6, 0.7)
            or level[-3:].mean() < mean / 4
        ):
            return None
        return Run(
            place.time(spectrogram.end - len(frames)),
            place.time(spectrogram.end),
            mean * self.noise * self.width,
            mean,
            np.inf,
        )

    def runs(self, spectrogram: Spectrogram, known_snr: float = 0.0) -> list[Run]:
        """In the whole window. A signal that is known to have had `known_snr` is not mistaken for far weaker ones."""
        power, place = spectrogram.power(), spectrogram.geometry
        level, noise = power[:, self.columns].mean(axis=1, dtype=float), self.noise
        rises, common = [], 0.0
        for flank in self.flanks:
            beside = power[:, flank].mean(axis=1, dtype=float)
            usual, scatter = _median(beside), (2 / (flank.stop - flank.start) / place.pool) ** 0.5
            rises.append(beside - usual * (1 + scatter))
        if rises:  # what lifts both flanks at once is an impulse, a step in gain or a wider signal
            common = np.min(rises, axis=0).clip(0)
        ratio = level / (noise + common)
        excess = ratio - 1
        snr = max(
            float((excess @ excess - len(excess) / self.looks) / max(excess.sum(), 1e-3)), float(excess.mean()), 0.3
        )
        snr = max(min(snr, float(excess.max())), known_snr)
        if (
            1 < (resting := _median(np.sort(ratio)[: len(ratio) // 5 + 1])) < min(4, snr / 10)
        ):  # the floor was put too low
            ratio, snr = ratio / resting, snr / resting
        if not (spans := runs_in(ratio, self.looks, snr)):
            return []
        starts, ends = np.transpose(spans)
        totals = np.cumsum(np.pad([level - noise, ratio, *rises], ((0, 0), (1, 0))), axis=1)
        own, ratios, *beside = (totals[:, ends] - totals[:, starts]) / (ends - starts)
        evidence = self.looks * (ends - starts) * (ratios - 1 - np.log(ratios))
        is_own = own > ABOVE_FLANKS * np.max(beside, axis=0, initial=0) if beside else own > 0
        if not is_own.any() and not known_snr:  # the network found a signal here, so its neighbours start with it
            is_own = (evidence > evidence.max() / 4) & (own > 0)
        columns = (
            place.time(starts + spectrogram.first),
            place.time(ends + spectrogram.first),
            own * self.width,
            own / noise,
            evidence,
        )
        return [Run(*values) for values in np.transpose(columns)[is_own].tolist()]
