"""Finding the form of a tuned signal, for a model that needs it centred and at one number of samples a symbol.

`field` takes any form, so it says which family the signal is of. That decides how its symbol rate and its carrier are
measured. Frequencies and rates are per sample.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ..detect.bands import Band
from ..detect.baseband import Baseband, frames_of, padded, pass_band
from ..detect.history import Channel
from ..detect.settings import OVERSAMPLING
from ..dsp.conditioning import Form, carrier_line, conditioned, dither, has_spreading_code, shifted
from ..dsp.detector import Detector, energy
from ..dsp.spectrum import estimate_spectrum
from ..dsp.symbol_rate import LINEAR_CLOCK, SymbolClock, clock_for
from ..models.model_file import ModelInfo
from ..results import CARRIER, NOISE, UNKNOWN
from .classifier import Classifier
from .families import FAMILIES, KEYED, LINEAR, family_chances
from .load import load_model

NOMINAL_BANDWIDTH = 1.35  # symbol rates, by which a model's `oversampling` is stated
CLEANEST_SNR = 80.0  # in the signal's band; both of the papers' models do best near it
DETECTOR_DITHER = 1e-5  # of the power; a simulation has no noise floor to measure against
RATE_TOLERANCE = 0.01
CARRIER_TOLERANCE, CENTRE_TOLERANCE = 0.0025, 0.1  # of the bandwidth: for a carrier's line, and for a band's middle
SILENT_CARRIER = 0.003
MOST_FRAMES = 8  # that `field` is given
SPREAD_SAMPLES = 4096
FLOOR_SAMPLES = 4096  # in fewer, the scene network may put the noise floor far too high
MAIN_SHARE = 0.7  # of the power above the noise
CLEAR_SNR = 10.0  # below it, only a symbol clock shows that the samples are one signal
SURE = 0.9


@cache
def shared_field() -> Classifier:
    return load_model("field", "cpu")


class Occupant(NamedTuple):
    """Where the one signal of a tuned stream is."""

    band: Band
    noise: float  # density
    power: float

    @classmethod
    def of(cls, samples: np.ndarray, detector: Detector) -> "Occupant":
        """The strongest signal that the detector finds; if there is none, one that may fill the band."""
        power = float(np.vdot(samples, samples).real) / len(samples)
        found = detector.frames(samples + dither(len(samples), DETECTOR_DITHER * power))
        if not found:
            return cls(Band(-0.5, 0.5), 1e-3 * power, power)
        tag, rate = max((tag for tag, _ in found if tag["last"]), key=energy), detector.settings.sample_rate
        centre, width, power = tag["frequency"] / rate, tag["bandwidth"] / rate, 10 ** (tag["power_db"] / 10)
        return cls(Band(centre - width / 2, centre + width / 2), power / width / 10 ** (tag["snr_db"] / 10), power)

    @classmethod
    def of_all(cls, samples: np.ndarray, detector: Detector) -> "Occupant":
        """As `of`, unless that signal is only a part of what is there, such as one tone of several."""
        strongest, (whole,) = cls.of(samples, detector), estimate_spectrum(samples[None])
        power, width = 10 ** (whole.power_db / 10), float(whole.bandwidth)
        noise = power / width / 10 ** (whole.snr_db / 10)
        if MAIN_SHARE * power < strongest.power and strongest.band.width < 1:
            return strongest._replace(noise=min(noise, strongest.noise)) if len(samples) < FLOOR_SAMPLES else strongest
        return cls(Band(float(whole.carrier) - width / 2, float(whole.carrier) + width / 2), noise, power)

    def frames(self, samples: np.ndarray, length: int, most: int) -> tuple[list[np.ndarray], float]:
        """The last of `samples`, framed as the detector would frame them; and the frames' sample rate."""
        samples = samples[-int(1.05 * most * length / (OVERSAMPLING * self.band.width)) :]
        samples = samples + dither(len(samples), DETECTOR_DITHER * self.power)
        channel = Channel(samples, start=0, step=1, centre=0, phase=0)
        if not (baseband := Baseband.cut(channel, pass_band(self.band, len(samples)), self.noise)):
            return [], 1
        framed, step = baseband.resampled(baseband.measured(self.band, len(samples)))
        return list(frames_of(framed[-most * length :], length, most)), 1 / step


class Reading:
    """What `field` and the clock and carrier estimators make of some samples."""

    def __init__(self, samples: np.ndarray, occupant: Occupant) -> None:
        self._samples, self.occupant, field = samples, occupant, shared_field()
        self._frames, self._frame_rate = occupant.frames(samples, field.frame_length, MOST_FRAMES)
        frames = np.array([padded(frame, field.frame_length) for frame in self._frames or [samples[:0]]])
        cuts = np.zeros(len(frames))
        chances = field.judge.decide(field.evidence(frames, cuts).pooled(cuts)).probabilities[0]
        self.label = field.labels[chances.argmax()]
        self.family = FAMILIES.get(self.label)
        is_clear = occupant.power > CLEAR_SNR * occupant.noise * occupant.band.width
        is_likely = family_chances(dict(zip(field.labels, chances, strict=True)))[self.family or self.label] > SURE
        self.is_sure = bool(is_likely and (is_clear or self.symbol_rate))

    @cached_property
    def symbol_rate(self) -> float | None:
        if not (clock := clock_for(self.label) if self.label != UNKNOWN else LINEAR_CLOCK) or self.label == NOISE:
            return None
        lines = SymbolClock()
        for frame in self._frames:
            lines.add(frame, self._frame_rate, clock)
        return lines.estimate(self.occupant.band.width, clock)

    def _carrier(self) -> tuple[float, float]:
        """And how far from zero it may be in the model's form, as a share of the bandwidth."""
        band = self.occupant.band
        if self.family == "SSB":  # the datasets have its carrier at zero, on either side of it
            return min(band.low - 0.1 * band.width, band.high + 0.1 * band.width, key=abs), 0.5
        # MSK has no carrier, but its square has a line for each tone, a quarter of the symbol rate from the centre.
        tone = (self.symbol_rate or 0) / 4 if self.label == "MSK" else 0
        if not tone and self.family not in (LINEAR, "AM", None):
            return band.centre, CENTRE_TOLERANCE
        narrow = Form(band.centre, max(1, 0.2 / band.width), 0, 1e-9 * self.occupant.power)
        samples = conditioned(self._samples, narrow)
        centroid = float(np.angle(np.vdot(samples[:-1], samples[1:]))) / (2 * np.pi)  # side lobes move it less
        samples = shifted(samples, centroid + tone * narrow.step)
        line = carrier_line(samples, 0.05 * band.width * narrow.step, (2,) if tone else (1, 2, 4, 8))
        tolerance = CENTRE_TOLERANCE if line is None else CARRIER_TOLERANCE
        return band.centre + (centroid + (line or 0)) / narrow.step, tolerance

    def form(self, info: ModelInfo) -> Form | None:
        """None if there is too little to go by."""
        (band, noise, power), rate = self.occupant, self.symbol_rate
        if not rate and (self.family in (LINEAR, KEYED, CARRIER, None) or not self.is_sure):
            return None
        width = NOMINAL_BANDWIDTH * rate if rate else band.width
        step, (carrier, tolerance) = 1 / (width * info.oversampling), self._carrier()
        if rate:
            is_near = abs(step - 1) < RATE_TOLERANCE
        else:  # there is no one right rate, and the datasets hold many bandwidths
            is_near = step < 2 and (step > 0.4 or self.family not in ("AM", "SSB"))
        is_centred = is_near and abs(carrier) < tolerance * width
        added = max(0, power / width / CLEANEST_SNR - noise)
        return Form(0 if is_centred else carrier, 1 if is_near else step, noise, added)

    def cannot_judge(self, label: str) -> bool:
        """Whether the signal could be a `label` that `field` does not know: DSSS, FHSS, or SSB that carries tones."""
        if label == "SSB":
            return not (self.is_sure and self.family)
        if label == "FHSS":
            return self.family not in (LINEAR, KEYED) or self.label == "MFSK" or not self.symbol_rate
        return label == "DSSS" and has_spreading_code(self._samples[-SPREAD_SAMPLES:], self.symbol_rate or 1)

    def allows(self, label: str) -> bool:
        """Whether a model's answer could be right. In the datasets, AM and FM of silence are a carrier at zero."""
        family = FAMILIES.get(label, self.family)
        if self.family == CARRIER and family in ("AM", "FM"):
            return not self.is_sure or abs(self.occupant.band.centre) < SILENT_CARRIER
        return not self.is_sure or self.family in (None, family)
