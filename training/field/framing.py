"""Frames cut as the detector cuts them, but from a band that the generator gives. It is several times as quick."""

import numpy as np

from ...detect.bands import Band
from ...detect.baseband import Baseband, frames_of, padded, pass_band
from ...detect.framer import FIRST_FRAMES
from ...detect.history import Channel
from ..synth.draws import Rng, chance, log_uniform
from ..synth.receiver import PLACES, Reception

# Of a band's width: the scene network's usual error, and its error one time in six.
EDGE_ERROR, GROSS_ERROR = 0.05, 0.25


def guessed(rng: Rng, low: float, high: float) -> Band:
    """The band as the scene network might give it."""
    outwards = rng.normal(0.3, 1, 2).clip(-0.8, 3) * (GROSS_ERROR if chance(rng, 1 / 6) else EDGE_ERROR) * (high - low)
    return Band(max(low - outwards[0], -0.5), min(high + outwards[1], 0.5), is_narrow=chance(rng, 0.1))


def cut(rng: Rng, reception: Reception, band: Band, frame_length: int) -> tuple[list[np.ndarray], float]:
    """The frames of what is in `band`, and its bandwidth as measured."""
    samples = reception.samples
    if abs(band.centre) * len(samples) > 3:  # or the mean may be the signal's own carrier
        samples = samples - samples.mean()
    noise = float(np.interp(band.centre, PLACES, reception.noise)) * log_uniform(rng, 0.75, 1.3)
    noise = max(noise, 1e-7 * float(np.vdot(samples, samples).real) / len(samples), 1e-30)
    if not (baseband := Baseband.cut(Channel(samples, 0, 1, 0, 0), pass_band(band, len(samples)), noise)):
        return [], 0
    measured = baseband.measured(band, len(samples))
    frames = frames_of(baseband.resampled(measured)[0], frame_length, FIRST_FRAMES)
    return [padded(frame, frame_length) for frame in frames], measured.width
