"""Following the one signal of a tuned stream, so that a model gets it in the form that it was trained on."""

from collections import deque

import numpy as np

from ..detect.baseband import padded
from ..detect.settings import OVERSAMPLING
from ..dsp.conditioning import EDGE_SAMPLES, Form, conditioned
from ..dsp.detector import Detector
from ..dsp.tuned_parameters import Place
from ..models.model_file import ModelInfo
from ..results import Parameters, Verdict
from .forms import Occupant, Reading, shared_field

LONGEST_MEMORY = 1 << 18  # samples
FEWEST_READ, MOST_READ = 2048, 1 << 16  # samples that a signal's form is found from
RAREST_READING = 1 << 22  # samples; until then, the time from one reading to the next doubles
LEAST_CONDITIONED = 4096  # samples that a model gets for one result, where so many have come
RESOLUTION = 0.004  # cycles a sample, of one pool's spectrum
LARGEST_RISE = 6  # of one signal's power
DETECTOR_RATE = 1e6  # Hz, whatever the true one: the samples are then too short for a pause to end a signal
CLEAN = 30  # added noise ÷ the signal's own, for a signal in the right form to need it


def takes_any_form(info: ModelInfo) -> bool:
    """A model that learnt on the detector's frames needs only a band."""
    return info.oversampling == OVERSAMPLING


def model_frames(samples: np.ndarray, form: Form, length: int, wanted: int) -> np.ndarray:
    """Frames × `length`, of the last `wanted` samples once conditioned. Too few for a frame are repeated."""
    ready = conditioned(samples[-int(wanted * form.step) - 2 * EDGE_SAMPLES - 2 - int(2 * form.step) :], form)
    count = max(1, min(len(ready), wanted) // length)
    return np.resize(ready[-count * length :], (count, length))


class Follower:
    """It remembers the samples since the signal last changed, and reads them anew whenever they have doubled."""

    def __init__(self, info: ModelInfo) -> None:
        self._info, self._detector = info, Detector(sample_rate=DETECTOR_RATE)
        if info.oversampling and not takes_any_form(info):
            shared_field()  # now, and not while a radio waits
        self.restart()

    def restart(self) -> None:
        self.read_anew()
        self.occupant: Occupant | None = None
        self.reading: Reading | None = None
        self.form: Form | None = None

    def read_anew(self) -> None:
        """From the samples to come. What it knows holds until there are enough of them."""
        self._recent, self._held = deque[np.ndarray](), 0
        self._seen, self._next_reading = 0, FEWEST_READ

    @property
    def is_in_form(self) -> bool:
        """Whether the model can take the frames as they come. It has to, if their form is not known."""
        if not self.form:
            return not takes_any_form(self._info)
        return (self.form.carrier, self.form.step) == (0, 1) and self.form.added_noise < CLEAN * self.form.noise

    def has_left(self, values: Parameters, place: Place) -> bool:
        """Whether a signal with these `values` is another than the one that it follows."""
        if not self.occupant:
            return False
        band, frequency = self.occupant.band, (values["frequency"] - place.center_freq) / place.sample_rate
        return (
            abs(frequency - band.centre) > 0.6 * band.width + RESOLUTION
            or values["bandwidth"] / place.sample_rate > 5 * (band.width + RESOLUTION)
            or 10 ** (values["power_db"] / 10) > LARGEST_RISE * self.occupant.power
        )

    def allows(self, verdict: Verdict) -> bool:
        """Whether the model's answer could be right."""
        return not self.reading or self.reading.allows(verdict["label"]) or self.defers_to(verdict)

    def defers_to(self, verdict: Verdict) -> bool:
        """Whether a verdict on the frames as they are names what `field` has no label for, and so cannot judge."""
        return bool(self.reading and self.reading.cannot_judge(verdict["label"]))

    def add(self, samples: np.ndarray) -> bool:
        """Returns whether it has read the signal anew."""
        self._recent.append(samples.copy())
        self._seen, self._held = self._seen + len(samples), self._held + len(samples)
        while self._held - len(self._recent[0]) >= LONGEST_MEMORY:
            self._held -= len(self._recent.popleft())
        if self._seen < self._next_reading and (self.occupant or not takes_any_form(self._info)):
            return False
        self._next_reading = self._seen + min(self._seen, RAREST_READING)
        if takes_any_form(self._info):
            self.occupant = Occupant.of(self._last(MOST_READ), self._detector)
        else:
            self.occupant = Occupant.of_all(self._last(MOST_READ), self._detector)
            self.reading = Reading(self._last(LONGEST_MEMORY), self.occupant)
            self.form = self.reading.form(self._info)
        return True

    def _last(self, count: float) -> np.ndarray:
        parts: list[np.ndarray] = []
        for part in reversed(self._recent):
            if count <= 0:
                break
            parts.append(part)
            count -= len(part)
        return np.concatenate(parts[::-1])

    def frames(self, count: int) -> np.ndarray:
        """The model's frames for the last `count` samples, and earlier ones where those are too few."""
        length = self._info.frame_length
        if self.occupant and takes_any_form(self._info):
            span = length / (OVERSAMPLING * self.occupant.band.width)
            most = max(1, int(count / span))
            found = self.occupant.frames(self._last(1.05 * most * span), length, most)[0]
            return np.array([padded(frame, length) for frame in found or [np.zeros(0, np.complex64)]])
        assert self.form
        wanted = max(length, min(count, LEAST_CONDITIONED), int(min(count / self.form.step, 2 * count)))
        return model_frames(self._last((wanted + 2) * self.form.step + 2 * EDGE_SAMPLES + 2), self.form, length, wanted)
