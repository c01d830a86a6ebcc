"""The rescorer's dataset: the doubtful results of scanning generated scenes, each with what it turned out to be."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from ...detect.settings import FrameTag
from ...dsp.detector import Detector
from ...inference.classifier import Classifier
from ...inference.load import load_model
from ...inference.rescoring import inputs
from ...inference.signals import OpenSignals
from ...models.rescorer import OUTCOMES
from ...results import CARRIER, NOISE, UNKNOWN, Verdict
from ..dataset import Dataset
from ..generation import Recipe
from ..synth.air import Emission, at_antenna, transmit
from ..synth.draws import Rng, chance, log_uniform, pick
from ..synth.matching import covers
from ..synth.plans import narrow_crowd, random_plan
from ..synth.receiver import receive

NO_SIGNAL, MISNAMED, RIGHT = range(len(OUTCOMES))
SCENE_SAMPLES = (20_000, 400_000)
SAMPLE_RATES = {12e3: 2, 48e3: 2, 250e3: 3, 1.5e6: 2}  # Hz; hang times depend on it
CROWDS = 0.08  # of the scenes, beyond their share of the plans: most scraps come from there
STRANGE = 0.05  # of the signals: those of no label must be reported too
OWN_BANDWIDTH = 2.5  # the factor within which a result has a signal's bandwidth


@cache
def _classifier() -> Classifier:
    return load_model("field", "cpu")


@cache
def _detector(sample_rate: float) -> Detector:
    return Detector(sample_rate=sample_rate)


def outcome(tag: FrameTag, label: str, emissions: Sequence[Emission], sample_rate: float) -> int:
    """A part of a signal is right if it has that signal's label and lies on no other result. Else it is no signal."""
    under = [emission for emission in emissions if covers(tag, emission, sample_rate, None)]
    whole = [emission for emission in under if covers(tag, emission, sample_rate, OWN_BANDWIDTH)]
    named = [emission for emission in under if label == emission.label.replace(NOISE, UNKNOWN)]
    is_alone = label != UNKNOWN and not (tag["cues"] or {}).get("host")
    if any(is_alone or emission in whole for emission in named):
        return RIGHT
    # The carrier of a signal whose sidebands are lost in the noise is still a carrier.
    is_only_carrier = label == CARRIER and any(emission.label in ("AM", "PM", "FM") for emission in whole)
    return RIGHT if is_only_carrier else MISNAMED if any(one.label != CARRIER for one in whole) else NO_SIGNAL


def scene_results(rng: Rng) -> Iterator[tuple[list[float], int]]:
    """The first and the last result of each doubtful signal."""
    length, rate = int(log_uniform(rng, *SCENE_SAMPLES)), pick(rng, SAMPLE_RATES)
    emissions, tuned = (narrow_crowd(rng, length), None) if chance(rng, CROWDS) else random_plan(rng, length)
    for emission in emissions:
        if emission.label != CARRIER and chance(rng, STRANGE):
            emission.label, emission.modulator = UNKNOWN, None
        transmit(rng, emission, impaired=chance(rng, 0.8))
    samples = receive(rng, at_antenna(emissions, length, folds=chance(rng, 0.5)), tuned).samples
    found: dict[tuple[int, bool], tuple[list[float], int]] = {}

    def note(tag: FrameTag, verdict: Verdict, chances: Mapping[str, float]) -> tuple[Verdict, bool]:
        if tag["cues"] and (key := (tag["signal_id"], tag["last"])) not in found:
            found[key] = inputs(tag, verdict, chances), outcome(tag, verdict["label"], emissions, rate)
        return verdict, False

    OpenSignals(_classifier(), rescore=note).update(_detector(rate).frames(samples))
    yield from found.values()


def make(label: str, snr_db: float, count: int, rng: Rng) -> Dataset:
    """The results of `count` scenes, or of as many more as it takes to have one."""
    results = [result for _ in range(count) for result in scene_results(rng)]
    while not results:
        results += scene_results(rng)
    seen, outcomes = zip(*results, strict=True)
    return Dataset(np.array(seen, np.float32)[:, None], np.array(outcomes), np.zeros(len(seen), np.float32), OUTCOMES)


RECIPE = Recipe("results", ["scene"], [0], per_cell=6000, per_job=50, make=make)
