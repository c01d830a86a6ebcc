"""Following the one signal of a tuned stream, so that a model gets it in the form that it was trained on."""

from collections import deque

import numpy as np

from ..detect.baseband import padded
from ..detect.settings import OVERSAMPLING
from ..dsp.conditioning import EDGE_SAMPLES, Form, conditioned
from ..models.model_file import ModelInfo
from .forms import Occupant, Reading

LONGEST_MEMORY = 1 << 18  # samples
FEWEST_READ, MOST_READ = 2048, 1 << 16  # samples that a signal's form is found from
RAREST_READING = 1 << 22  # samples; until then, the time from one reading to the next doubles
LEAST_CONDITIONED = 4096  # samples that a model gets for one result, where so many have come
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
        self._info = info
        self.restart()

    def restart(self) -> None:
        self._recent, self._held = deque[np.ndarray](), 0
        self._seen, self._next_reading = 0, FEWEST_READ
        self.occupant: Occupant | None = None
        self.reading: Reading | None = None
        self.form: Form | None = None

    @property
    def is_in_form(self) -> bool:
        """Whether the model can take the frames as they come. Until there is a reading, it has to."""
        if not self.reading:
            return not self.occupant
        if not self.form:
            return not self.reading.is_sure
        return (self.form.carrier, self.form.step) == (0, 1) and self.form.added_noise < CLEAN * self.form.noise

    def has_left(self, frequency: float, bandwidth: float) -> bool:
        """Whether a signal that is measured so is another than the one that it follows."""
        band = self.occupant and self.occupant.band
        return bool(
            band and (abs(frequency - band.centre) > 0.6 * band.width + 0.002 or bandwidth > 5 * band.width + 0.02)
        )

    def add(self, samples: np.ndarray) -> None:
        self._recent.append(
            np.nan_to_num(samples, posinf=0, neginf=0) if not np.isfinite(samples.sum()) else samples.copy()
        )
        self._seen, self._held = self._seen + len(samples), self._held + len(samples)
        while self._held - len(self._recent[0]) >= LONGEST_MEMORY:
            self._held -= len(self._recent.popleft())
        if self._seen >= self._next_reading or (takes_any_form(self._info) and not self.occupant):
            self._next_reading = self._seen + min(self._seen, RAREST_READING)
            self.occupant = Occupant.of(self._last(MOST_READ))
            if not takes_any_form(self._info):
                self.reading = Reading(self._last(LONGEST_MEMORY), self.occupant)
                self.form = self.reading.form(self._info)

    def _last(self, count: float) -> np.ndarray:
        parts: list[np.ndarray] = []
        for part in reversed(self._recent):
            if count <= 0:
                break
            parts.append(part)
            count -= len(part)
        return np.concatenate(parts[::-1])

    def frames(self, count: int) -> np.ndarray:
        """The model's frames for the last `count` samples, and earlier ones where those are too few; or silence."""
        length = self._info.frame_length
        if self.occupant and takes_any_form(self._info):
            span = length / (OVERSAMPLING * self.occupant.band.width)
            most = max(1, int(count / span))
            found = self.occupant.frames(self._last(1.05 * most * span), length, most)[0]
            return np.array([padded(frame, length) for frame in found or [np.zeros(0, np.complex64)]])
        if not self.form:
            return np.zeros((1, length), np.complex64)
        wanted = max(length, min(count, LEAST_CONDITIONED), int(min(count / self.form.step, 2 * count)))
        return model_frames(self._last((wanted + 2) * self.form.step + 2 * EDGE_SAMPLES + 2), self.form, length, wanted)
