"""The `dualbranch_classifier` block."""

from collections.abc import Sequence
from pathlib import Path

from .classifier_sink import ClassifierSink


class dualbranch_classifier(ClassifierSink):
    """Names the modulation of one tuned signal by the mean of two students trained with DualBranch.

    Input: complex vectors of the model's frame length, which is 128 for rml2016, from stream_to_vector or
    signal_detector. The block centres and resamples the signal as the model needs. For signals from a radio,
    hybrid_classifier knows more modulations.
    Message port `result`: a dictionary for each pool of frames. Its uncertainty is how far the students disagree.
    Optional output: a short for each frame, which is its index into the attribute `labels`, or -1 for unknown.

    model: a shipped model's name, a model file or a TorchScript file
    sample_rate: Hz
    center_freq: Hz
    frame_length: samples; if given, it must be the model's
    device: auto, cpu or cuda
    labels: of your own TorchScript file, which is a program: use only one that you trust
    frames_per_result: untagged frames pooled into one result; by default, enough for 4,096 samples
    reject_threshold: the confidence below which the label is unknown
    novelty_threshold: the novelty above which the label is unknown
    A threshold is from 0 to 1, or None for the model's own. Each has a setter that works while running.

        classifier = amr.dualbranch_classifier(sample_rate=200e3)
        graph.connect(source, blocks.stream_to_vector(gr.sizeof_gr_complex, classifier.frame_length), classifier)
    """

    def __init__(
        self,
        model: str | Path = "rml2016",
        sample_rate: float = 1e6,
        center_freq: float = 0.0,
        frame_length: int | None = None,
        device: str = "auto",
        labels: Sequence[str] | None = None,
        frames_per_result: int | None = None,
        reject_threshold: float | None = None,
        novelty_threshold: float | None = None,
    ) -> None:
        super().__init__(
            "dualbranch_classifier", model, sample_rate, center_freq, frame_length, device, labels, frames_per_result
        )
        self.set_reject_threshold(reject_threshold)
        self.set_novelty_threshold(novelty_threshold)
