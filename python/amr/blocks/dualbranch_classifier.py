"""The `dualbranch_classifier` block."""

from pathlib import Path

from .classifier_sink import ClassifierSink


class dualbranch_classifier(ClassifierSink):
    """Names the modulation of one tuned signal by the mean of two students trained with DualBranch.

    Input: complex vectors of the model's frame length; rml2016 takes 128 samples at 8 samples a symbol, tuned to
    within 0.0005 of the sample rate; for signals from a radio, hybrid_classifier is the better choice.
    Message port `result`: a dictionary for each frame. Its uncertainty is how far the students disagree.

    model: a shipped model's name, or a model file
    sample_rate: Hz
    center_freq: Hz
    frame_length: samples; if given, it must be the model's
    device: auto, cpu or cuda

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
    ) -> None:
        super().__init__("dualbranch_classifier", model, sample_rate, center_freq, frame_length, device)
