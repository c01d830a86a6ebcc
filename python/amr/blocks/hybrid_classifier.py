"""The `hybrid_classifier` block."""

from collections.abc import Sequence
from pathlib import Path

from .classifier_sink import ClassifierSink


class hybrid_classifier(ClassifierSink):
    """Names modulations with an uncertainty-gated cascade: parameters, fast path, gate, then expert or rejection.

    Input: complex vectors of the model's frame length, from signal_detector or stream_to_vector.
    Message port `result`: a dictionary whenever the detector has cut frames from a signal, pooled over all its frames
    so far, with `final` true on the last; or one for each pool of untagged frames.
    Optional output: a short for each frame, which is its index into the attribute `labels`, or -1 for unknown.

    model: a shipped model's name, a model file or a TorchScript file
    sample_rate: Hz, of untagged frames
    center_freq: Hz, of untagged frames
    frame_length: samples; if given, it must be the model's
    device: auto, cpu or cuda
    labels: of your own TorchScript file, which is a program: use only one that you trust
    frames_per_result: untagged frames pooled into one result; by default, enough for 4,096 samples
    expert_threshold: the uncertainty above which the expert decides
    reject_threshold: the confidence below which the label is unknown
    novelty_threshold: the novelty above which the label is unknown
    A threshold is from 0 to 1, or None for the model's own. Each has a setter that works while running.

        classifier = amr.hybrid_classifier()
        graph.connect(source, amr.signal_detector(sample_rate=2.4e6), classifier)
    """

    def __init__(
        self,
        model: str | Path = "field",
        sample_rate: float = 1e6,
        center_freq: float = 0.0,
        frame_length: int | None = None,
        device: str = "auto",
        labels: Sequence[str] | None = None,
        frames_per_result: int | None = None,
        expert_threshold: float | None = None,
        reject_threshold: float | None = None,
        novelty_threshold: float | None = None,
    ) -> None:
        super().__init__(
            "hybrid_classifier", model, sample_rate, center_freq, frame_length, device, labels, frames_per_result
        )
        self.set_expert_threshold(expert_threshold)
        self.set_reject_threshold(reject_threshold)
        self.set_novelty_threshold(novelty_threshold)

    def set_expert_threshold(self, threshold: float | None) -> None:
        self._set_threshold("expert", threshold)
