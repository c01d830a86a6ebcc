"""Confirming a system by a waveform that it always holds: a pilot tone, or a preamble of chirps."""

from dataclasses import dataclass

import numpy as np

from ..demod.chirp import SPREADING_FACTORS, Sweep, dechirped
from ..demod.lines import Lines
from ..dsp.conditioning import shifted
from .sync import CLOCK_ERROR
from .system import Evidence, System, needs
from .trial import Trial

PILOT_PERIODS = 1500
LEAST_PEAK = 0.06  # of a dechirped block's power, in one bin of its padded spectrum; a whole chirp has up to 0.5
PREAMBLE_CHIRPS = 24  # that are examined


@dataclass(frozen=True)
class Pilot:
    """A steady tone in the audio of FM."""

    frequency: float
    deviation: tuple[float, ...]  # the least and the most

    def check(self, system: System) -> None:
        needs(
            system.modulation == "FM" and self.frequency and len(self.deviation) == 2, "pilot takes FM and a deviation"
        )

    def seconds(self, system: System, symbol_rate: float) -> float:
        return PILOT_PERIODS / self.frequency

    def confirm(self, trial: Trial) -> Evidence | None:
        width = self.frequency / 3  # round a centre that is off the pilot, since `Lines` takes the mean away
        band = trial.read(2.5 * self.frequency, "FM").band(width, width, self.frequency + width / 10)
        if len(band.samples) < 64:
            return None
        lines, wanted = Lines(band.samples, band.rate), self.frequency - band.centre
        slack = CLOCK_ERROR * self.frequency + lines.resolution / 2
        found = lines.strongest(wanted - slack, wanted + slack)
        if not found or abs(found[0].frequency - wanted) > slack:
            return None
        deviation = 2 * abs(shifted(band.samples, found[0].frequency / band.rate).mean())
        if not self.deviation[0] < deviation < self.deviation[1]:
            return None
        return Evidence(
            float(found[0].height) / np.log(2) - 3, f"a pilot at {self.frequency:g} Hz, of ±{deviation:.0f} Hz"
        )


@dataclass(frozen=True)
class Chirps:
    """Several like sweeps, and a few sweeps later one or two that go the other way."""

    bandwidths: tuple[float, ...]
    alike: int = 4

    def check(self, system: System) -> None:
        needs(system.modulation == "chirp" and self.bandwidths and self.alike > 1, "chirps take chirp and bandwidths")

    def seconds(self, system: System, symbol_rate: float) -> float:
        return PREAMBLE_CHIRPS / symbol_rate

    def confirm(self, trial: Trial) -> Evidence | None:
        sweep = trial.measurement.found
        assert isinstance(sweep, Sweep)
        modes = [(width, factor) for width in self.bandwidths for factor in SPREADING_FACTORS]
        modes = [(width, factor) for width, factor in modes if abs(width**2 / 2**factor / abs(sweep.slope) - 1) < 0.04]
        if not modes:
            return None
        width, factor = min(modes, key=lambda mode: abs(np.log(mode[0] / trial.probe.bandwidth)))
        excerpt, seconds = trial.band(1.5 * width, 1.5 * width), 2**factor / width
        ahead, back = (dechirped(excerpt, sign * np.sign(sweep.slope) * width / seconds, seconds) for sign in (1, -1))
        is_ahead, is_back = (
            (one.max(axis=1) > other.max(axis=1).clip(LEAST_PEAK)) for one, other in ((ahead, back), (back, ahead))
        )
        # A sweep that a block cuts in two gives tones one bandwidth apart, and either may be the higher.
        steps = np.diff(ahead.argmax(axis=1)) / ahead.shape[1]
        steps = ((steps + np.arange(-1, 2)[:, None]) * excerpt.rate / width + 0.5) % 1 - 0.5
        is_alike = is_ahead[1:] & is_ahead[:-1] & (np.abs(steps).min(axis=0) < 2 / 2**factor)
        for first in np.flatnonzero(is_back[1:] & ~is_back[:-1]) + 1:
            alike = int(is_alike[max(0, first - 10) : first].sum()) + 1
            if alike >= self.alike and is_ahead[first + 1 : first + 5].any():
                text = f"a preamble of {alike} like chirps, then chirps the other way"
                return Evidence((alike - 1) * (factor - 3.5) + 12, text, {"spreading_factor": factor})
        return None
