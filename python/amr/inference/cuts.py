"""The evidence of the detector's frames. A cut is the frames of one signal that left the detector together."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..detect.bands import Band
from ..detect.settings import OVERSAMPLING, TaggedFrame
from .classifier import Classifier
from .follower import model_frames, takes_any_form
from .forms import Occupant, Reading
from .pooling import Evidence

# And the rest of the last one's cut. Activations take 3 MB a frame, and the heap keeps what the largest batches leave.
FRAMES_AT_ONCE = 5
MOST_CONDITIONED = 1 << 15  # samples of one cut
NO_WEIGHT = 1e-6  # of a frame that says nothing, beside those that do


def _as_they_are(classifier: Classifier, frames: Sequence[TaggedFrame], cuts: np.ndarray) -> Iterator[Evidence]:
    first = 0
    while first < len(frames):
        end = int(np.searchsorted(cuts, cuts[min(first + FRAMES_AT_ONCE, len(frames)) - 1], side="right"))
        batch = np.array([samples for _, samples in frames[first:end]], np.complex64)
        evidence = classifier.evidence(batch, cuts[first:end])
        yield from (evidence[row : row + 1] for row in range(len(batch)))
        first = end


def _conditioned(classifier: Classifier, cut: Sequence[TaggedFrame]) -> Evidence:
    """The mean over a cut, for a model of tuned signals. Where it cannot be given its form, this says nothing."""
    tag, length = cut[0][0], classifier.frame_length
    samples = np.concatenate([frame[: own["length"]] for own, frame in cut if own["frame_rate"] == tag["frame_rate"]])
    noise = OVERSAMPLING / (1 + 10 ** (tag["snr_db"] / 10))
    reading = Reading(samples, Occupant(Band(-0.5 / OVERSAMPLING, 0.5 / OVERSAMPLING), noise, 1 - noise / OVERSAMPLING))
    if form := reading.form(classifier.info):
        # The detector's filter has left no noise beyond the signal's band, where a tuned stream has some.
        frames = model_frames(samples, form._replace(passed=0.6 / OVERSAMPLING), length, MOST_CONDITIONED)
        evidence = classifier.evidence(frames).pooled(np.zeros(len(frames)))
        if reading.allows(classifier.judge.verdicts(classifier.judge.decide(evidence))[0]["label"]):
            return evidence.scaled(1 / len(frames))
    return classifier.evidence(np.zeros((1, length), np.complex64)).scaled(NO_WEIGHT)


def weighed_cuts(classifier: Classifier, frames: Sequence[TaggedFrame]) -> Iterator[Evidence]:
    """One row for each of `frames`, which are whole cuts."""
    cuts = np.cumsum([0, *(not tag.get("more") for tag, _ in frames)])[:-1]
    # A TorchScript file need not state its oversampling; then it is the user's word.
    if takes_any_form(classifier.info) or not classifier.info.oversampling:
        yield from _as_they_are(classifier, frames, cuts)
        return
    for first, end in pairwise([*np.unique(cuts, return_index=True)[1].tolist(), len(frames)]):
        yield from [_conditioned(classifier, frames[first:end])] * (end - first)
