"""The `scanner` block."""

import gc
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from gnuradio import blocks, gr

from ..dsp.detector import DEFAULTS
from .hybrid_classifier import hybrid_classifier
from .signal_detector import signal_detector


@cache
def _collect_garbage_once() -> None:
    """Importing torch leaves a full collection due, which would otherwise hold up results for 0.2 s mid-stream."""
    gc.collect()


class scanner(gr.hier_block2):
    """Finds every signal in a band and names its modulation: signal_detector and hybrid_classifier in one.

    Input: complex samples.
    Message port `result`: a dictionary whenever a signal's verdict is renewed, with `final` true on its last.

    sample_rate: Hz
    center_freq: Hz, added to every frequency
    model: a shipped model's name, a model file or a TorchScript file
    device: auto, cpu or cuda
    labels, frame_length, expert_threshold, reject_threshold, novelty_threshold: as for hybrid_classifier
    threshold_db, min_bandwidth, max_bandwidth, frames_per_second, shed, host_clock, identify: as for signal_detector

    It follows a radio's tags, and has the set_ methods of both blocks.

        scanner = amr.scanner(sample_rate=2.4e6, center_freq=433.92e6)
        graph.connect(source, scanner)
        graph.msg_connect(scanner, "result", blocks.message_debug(), "print")
    """

    def __init__(
        self,
        sample_rate: float = DEFAULTS.sample_rate,
        center_freq: float = DEFAULTS.center_freq,
        model: str | Path = "field",
        device: str = "auto",
        *,
        labels: Sequence[str] | None = None,
        frame_length: int | None = None,
        expert_threshold: float | None = None,
        reject_threshold: float | None = None,
        novelty_threshold: float | None = None,
        shed: bool | None = None,
        **detector_settings: Any,
    ) -> None:
        super().__init__(type(self).__name__, gr.io_signature(1, 1, gr.sizeof_gr_complex), gr.io_signature(0, 0, 0))
        self.message_port_register_hier_out("result")
        self.classifier = hybrid_classifier(
            model,
            sample_rate,
            center_freq,
            frame_length,
            device,
            labels,
            expert_threshold=expert_threshold,
            reject_threshold=reject_threshold,
            novelty_threshold=novelty_threshold,
        )
        self.detector = signal_detector(
            sample_rate, center_freq, self.classifier.frame_length, shed=shed, **detector_settings
        )
        # The scheduler starts no call of a block while a neighbour is in one. This keeps the detector running.
        # It only copies, but unlike the Copy block it does not split a batch.
        spacer = blocks.stream_to_vector(gr.sizeof_gr_complex * self.classifier.frame_length, 1)
        self.connect(self, self.detector, spacer, self.classifier)
        self.msg_connect(self.classifier, "result", self, "result")
        _collect_garbage_once()

    @property
    def error(self) -> Exception | None:
        return self.detector.error or self.classifier.error

    @property
    def shed_frames(self) -> int:
        return self.detector.shed_frames

    def set_sample_rate(self, sample_rate: float) -> None:
        self.detector.set_sample_rate(sample_rate)

    def set_center_freq(self, center_freq: float) -> None:
        self.detector.set_center_freq(center_freq)

    def set_threshold_db(self, threshold_db: float) -> None:
        self.detector.set_threshold_db(threshold_db)

    def set_min_bandwidth(self, min_bandwidth: float) -> None:
        self.detector.set_min_bandwidth(min_bandwidth)

    def set_max_bandwidth(self, max_bandwidth: float) -> None:
        self.detector.set_max_bandwidth(max_bandwidth)

    def set_frames_per_second(self, frames_per_second: float) -> None:
        self.detector.set_frames_per_second(frames_per_second)

    def set_expert_threshold(self, threshold: float | None) -> None:
        self.classifier.set_expert_threshold(threshold)

    def set_reject_threshold(self, threshold: float | None) -> None:
        self.classifier.set_reject_threshold(threshold)

    def set_novelty_threshold(self, threshold: float | None) -> None:
        self.classifier.set_novelty_threshold(threshold)
