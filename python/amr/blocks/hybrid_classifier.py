"""The `hybrid_classifier` block."""

from pathlib import Path

from .classifier_sink import ClassifierSink


class hybrid_classifier(ClassifierSink):
    """Names modulations with an uncertainty-gated cascade: parameters, fast path, gate, then expert or rejection.

    Input: complex vectors of the model's frame length, from signal_detector or stream_to_vector.
    Message port `result`: a dictionary for each batch of a detected signal's frames, pooled over all its frames
    so far, with `final` true on the last; or one for each untagged frame.

    model: a shipped model's name, or a model file
    sample_rate: Hz, of untagged frames
    center_freq: Hz, of untagged frames
    frame_length: samples; if given, it must be the model's
    device: auto, cpu or cuda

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
    ) -> None:
        super().__init__("hybrid_classifier", model, sample_rate, center_freq, frame_length, device)
