"""What the scene network should say about one window of a tile, from what the generator sent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...detect.network import FLOOR_STEP_DB, IS_NARROW, NARROW, NOISE_FLOOR, OUTPUTS, SIZE_RANGES, SIZES
from ...detect.occupancy import line_at_peak, occupied, spectrum
from ...detect.spectrogram import COLUMNS, Spectrogram
from ..synth.air import Emission, above_noise
from ..synth.receiver import PLACES, Reception

IGNORED = -1.0  # in place of 0 or 1, where either answer will do
# A signal must be found from the first of each pair, and must not be below the second.
EVIDENCE = (32.0, 9.0)  # nats
SNRS = (0.5, 0.2)  # while it is on
VISIBLE_SIDEBANDS = 14.0  # nats
WIDEST_IN_ZOOM = COLUMNS / 2  # a wider signal belongs to a coarser level, and is only the floor that others stand on
MOST_NARROW = NARROW + 1.5  # columns; up to here a signal may be given to either level
LONGEST_TRAIL = 32  # columns of a drifting signal's past that count as its band
CENTRES = np.arange(COLUMNS) + 0.5


@dataclass
class _Seen:
    """An emission within the window: its band in columns, its times, and its density at the antenna while it is on."""

    low: float
    high: float
    start: float
    end: float
    on_time: float
    density: float

    @property
    def width(self) -> float:
        return self.high - self.low


def _seen(emission: Emission, spectrogram: Spectrogram) -> _Seen | None:
    assert emission.sent
    place, step = spectrogram.geometry, emission.step
    start = max(emission.start, place.time(spectrogram.first))
    end = min(emission.start + emission.length, place.time(spectrogram.end))
    if emission.drift:
        start = max(start, end - LONGEST_TRAIL * place.column_width * emission.length / abs(emission.drift))
    reach = emission.bandwidth + abs(emission.drift) + place.span / 2
    if end <= start or abs(emission.frequency - place.centre) > reach:
        return None
    samples = emission.sent.samples[int((start - emission.start) / step) : int((end - emission.start) / step) + 1]
    level = samples.real.astype(float) ** 2 + samples.imag**2
    if not level.sum():
        return None
    density = spectrum(samples, emission.sent.bandwidth) * step
    sidebands = density.copy()
    sidebands[line_at_peak(density)] = 0
    looks = len(samples) / len(density)
    if sidebands.sum() < density.sum() / 2 and looks * (sidebands - np.log1p(sidebands)).sum() < VISIBLE_SIDEBANDS:
        density = density - sidebands
    if not (band := occupied(above_noise(density, main_lobe=sidebands.max()))).width:  # too faint for single precision
        return None
    low, high = (place.column(emission.frequency + edge / step) for edge in (band.low, band.high))
    frames = np.add.reduceat(level, np.arange(0, len(level), max(1, round(place.hop / step))))
    on_time = max(min(frames.sum() ** 2 / (frames**2).sum() * place.hop, end - start), 1)
    return _Seen(low, high, start, end, on_time, level.sum() * step / on_time / ((high - low) * place.column_width))


def _visibility(one: _Seen, others: Sequence[_Seen], noise: float, spectrogram: Spectrogram) -> float:
    """1, IGNORED or 0. `noise` is the receiver's, as at the antenna."""
    for other in (other for other in others if other.low < one.high and other.high > one.low):
        shared = max(0, min(one.high, other.high) - max(one.low, other.low)) / one.width
        during = max(0, min(one.end, other.end) - max(one.start, other.start)) / (one.end - one.start)
        noise += (other is not one and other.width > one.width / 3) * other.density * (shared * during) ** 2
    place = spectrogram.geometry
    cells = max(one.width * place.column_width, 1.5 / place.size) * max(one.on_time, place.hop)
    snr = one.density / noise * one.width * place.column_width * one.on_time / cells
    evidence = cells * (snr - np.log1p(snr))
    if evidence > EVIDENCE[0] and one.density > SNRS[0] * noise:
        return 1
    return IGNORED if evidence > EVIDENCE[1] and one.density > SNRS[1] * noise else 0


def _mark(targets: np.ndarray, claims: np.ndarray, one: _Seen, visibility: float) -> None:
    """Where two signals of one size overlap, a column goes to the one that it is nearer the middle of."""
    low, high = max(one.low, 0), min(one.high, COLUMNS)
    if one.width < MOST_NARROW + 1:
        middle, reach = (one.low + one.high) / 2, max(one.width / 2, 1)
        row, distance = targets[IS_NARROW], np.abs(CENTRES - middle) - reach
        row[(distance < 1) & (row == 0)] = IGNORED
        if visibility == 1 and one.width < NARROW + 0.5:
            row[distance < 0] = 1
    inside = (low < CENTRES) & (high > CENTRES)
    if high - low < 0.6 * one.width and min(high - low, 40) < 40:  # mostly outside the tile
        visibility = IGNORED
    for size, (least, most), claim in zip(SIZES, SIZE_RANGES, claims, strict=True):
        is_in, lower, upper = targets[size]
        if visibility == 1 and least <= high - low <= most:
            strength = (
                1
                - np.abs(2 * CENTRES - low - high) / (high - low)
                + 0.03 * np.log(one.density * one.on_time * one.width)
            )
            won = inside & (strength > claim)
            is_in[won], lower[won], upper[won], claim[won] = 1, CENTRES[won] - low, high - CENTRES[won], strength[won]
        elif least / 1.25 <= high - low <= most * 1.25:
            is_in[inside & (is_in == 0)] = IGNORED


def targets(
    emissions: Sequence[Emission], reception: Reception, spectrogram: Spectrogram, mean: np.ndarray, is_whole: bool
) -> np.ndarray:
    """OUTPUTS × COLUMNS, with classes for logits and distances for their logarithms. `mean` is each column's power."""
    place, wanted = spectrogram.geometry, np.zeros((OUTPUTS, COLUMNS), np.float32)
    frequencies = place.frequency(0) + CENTRES * place.column_width
    gain, noise = (np.interp(frequencies, PLACES, values) for values in (reception.gain, reception.noise))
    noise = np.maximum(noise, mean.max() * 1e-8)
    seen = [
        one for emission in emissions if (one := _seen(emission, spectrogram)) and one.high > 0 and one.low < COLUMNS
    ]
    claims, floor = np.full((len(SIZES), COLUMNS), -np.inf), noise.copy()
    for one in seen:
        columns = slice(max(0, int(one.low)), int(one.high) + 1)
        if not is_whole and one.width > WIDEST_IN_ZOOM:
            floor[columns] += one.density * one.on_time / (spectrogram.length * place.hop) * gain[columns]
            wanted[SIZES[-1].start, columns] = IGNORED
        elif visibility := _visibility(one, seen, noise[columns].mean() / (gain[columns].mean() + 1e-30), spectrogram):
            _mark(wanted, claims, one, visibility)
    wanted[NOISE_FLOOR] = (10 * np.log10(mean / floor) / FLOOR_STEP_DB).clip(-0.3, 6)
    return wanted
