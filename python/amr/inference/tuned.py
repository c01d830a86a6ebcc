"""Results for consecutive frames of one tuned signal, as `stream_to_vector` makes them."""

from typing import TYPE_CHECKING

import numpy as np

from ..detect.settings import OVERSAMPLING, FrameTag
from ..dsp.detector import Detector, energy
from ..dsp.symbol_rate import LINEAR_CLOCK, clock_for
from ..dsp.tuned_parameters import Place, tuned_parameters
from ..results import UNKNOWN, Parameters, Result, Verdict
from .pooling import Evidence

if TYPE_CHECKING:
    from .classifier import Classifier

RATE_TOLERANCE = 0.1  # of the symbol rate that a model is matched to
# Symbol rates ÷ the −3 dB bandwidth. A line elsewhere may be a harmonic or a tone.
KEYED_RATES, SHAPED_RATES = (0.7, 2.5), (0.8, 1.25)
NARROWEST = 0.015  # of the sample rate; a narrower band is too few bins to measure


def takes_detected_frames(classifier: "Classifier") -> bool:
    return classifier.info.oversampling == OVERSAMPLING


def _unless_stuck(frames: np.ndarray) -> np.ndarray:
    """One value throughout comes from a stuck converter, and counts as silence."""
    stuck = frames[:, 0] == frames[:, -1]
    stuck[stuck] = (frames[stuck] == frames[stuck, :1]).all(axis=1)
    return np.where(stuck[:, None], 0, frames) if stuck.any() else frames


class TunedSignal:
    """Gives each pool of frames a result of its own.

    `misfit` is the last number of samples a symbol that was seen and that the model is not matched to.
    """

    def __init__(self, classifier: "Classifier") -> None:
        self._classifier = classifier
        self.samples_per_symbol: float | None = classifier.info.config.get("samples_per_symbol")
        self.misfit: float | None = None
        # A model that learnt on the detector's frames would misread a signal at any other offset or oversampling.
        self._detector = None
        if takes_detected_frames(classifier):
            self._detector = Detector(sample_rate=1.0, frame_length=classifier.frame_length)

    def update(self, pools: np.ndarray, place: Place) -> tuple[list[Result], Evidence]:
        """For complex pools × frames × length. The evidence is that of each frame."""
        frames, judge = pools.reshape(-1, pools.shape[2]), self._classifier.judge
        ready = np.array(list(map(self._reframed, frames))) if self._detector else _unless_stuck(frames)
        evidence = self._classifier.evidence(ready)
        pooled = evidence.pooled(np.arange(len(frames)) // pools.shape[1]) if pools.shape[1] > 1 else evidence
        verdicts = judge.verdicts(judge.decide(pooled))
        clocks = [clock_for(verdict["label"]) for verdict in verdicts]
        if not self.samples_per_symbol:
            parameters = tuned_parameters(pools, place, clocks)
        else:  # at another rate a constellation may get any label, so look for its clock under all
            parameters = tuned_parameters(pools, place, [clock or LINEAR_CLOCK for clock in clocks])
            for verdict, values, clock in zip(verdicts, parameters, clocks, strict=True):
                self._reject_misfit(verdict, values, place.sample_rate, clock is not None)
        return [{**verdict, **values} for verdict, values in zip(verdicts, parameters, strict=True)], evidence

    def _reject_misfit(self, verdict: Verdict, values: Parameters, sample_rate: float, has_symbols: bool) -> None:
        assert self.samples_per_symbol
        rate, (slowest, fastest) = values["symbol_rate"] or 0, KEYED_RATES if has_symbols else SHAPED_RATES
        is_clock = (
            values["bandwidth_3db"] > NARROWEST * sample_rate and slowest < rate / values["bandwidth_3db"] < fastest
        )
        if is_clock and abs(rate * self.samples_per_symbol / sample_rate - 1) > RATE_TOLERANCE:
            self.misfit = sample_rate / rate
            verdict.update({"label": UNKNOWN, "confidence": 0.0, "path": "rejected"})
        elif not has_symbols:
            values["symbol_rate"] = None

    def _reframed(self, frame: np.ndarray) -> np.ndarray:
        """The strongest signal in `frame`, or silence."""
        assert self._detector
        found: list[tuple[FrameTag, np.ndarray]] = [
            entry for entry in self._detector.frames(frame) if entry[0]["length"]
        ]
        return max(found, key=lambda entry: energy(entry[0]))[1] if found else np.zeros_like(frame)
