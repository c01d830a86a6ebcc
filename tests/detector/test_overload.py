import time

import numpy as np
import pmt
import pytest
from radio import noise, placed, shaped

from gnuradio import amr, blocks, gr

RATE, COUNT = 1e6, 500_000
PLACES = np.linspace(-0.385, 0.385, 12)  # whole cycles in COUNT, so that the band loops without a click


class SlowReader(gr.sync_block):
    """Takes one frame for each `samples` that `source` gives, and the rest once it has given `total`."""

    def __init__(self, source, samples, total):
        super().__init__("slow reader", [(np.complex64, 4096)], None)
        self._source, self._samples, self._total, self.tags = source, samples, total, []

    def work(self, input_items, output_items):
        while self._source.nitems_written(0) < min(self._total, len(self.tags) * self._samples):
            time.sleep(0.001)
        self.tags += [pmt.to_python(tag.value) for tag in self.get_tags_in_window(0, 0, 1)]
        return 1


@pytest.fixture(scope="module")
def band():
    rng = np.random.default_rng(7)
    sent = (placed(shaped(1j ** rng.integers(4, size=COUNT // 40), 40), place, 1.35 / 40, 20) for place in PLACES)
    return (noise(rng, COUNT) + sum(sent)).astype(np.complex64)


def play(band, repeats, samples_a_frame, **settings):
    graph, head = gr.top_block(), blocks.head(gr.sizeof_gr_complex, repeats * COUNT)
    detector = amr.signal_detector(RATE, frames_per_second=20, **settings)
    reader = SlowReader(head, samples_a_frame, repeats * COUNT)
    graph.connect(blocks.vector_source_c(band, True), head, detector, blocks.copy(gr.sizeof_gr_complex * 4096), reader)
    graph.run()
    return reader.tags, detector.shed_frames


def test_a_slow_reader_loses_frames_fairly_and_is_told_how_many(band):
    every, none = play(band, 16, 0)
    kept, shed = play(band, 16, 40_000, shed=True)
    assert none == 0
    assert shed == sum(tag["length"] > 0 for tag in every) - sum(tag["length"] > 0 for tag in kept) > len(every) / 2
    assert sorted(tag["signal_id"] for tag in kept if tag["last"]) == list(range(len(PLACES)))
    shares = np.bincount([tag["signal_id"] for tag in kept])
    assert shares.min() > 0.8 * shares.max()
    # The reader takes frame 190 at 7.6 s. Up to 64 frames were on their way, and none had waited over half a second.
    assert kept[190]["start"] + kept[190]["duration"] > (190 - 64) * 0.04 - 0.7


def test_a_reader_that_stalls_does_not_stop_a_radio(band):
    kept, shed = play(band, 8, 8 * COUNT, shed=True)
    assert shed > 0
    assert sum(tag["last"] for tag in kept) == len(PLACES)


def test_a_recording_waits_for_its_reader(band):
    graph, head = gr.top_block(), blocks.head(gr.sizeof_gr_complex, 8 * COUNT)
    detector, sink = amr.signal_detector(RATE, frames_per_second=20), blocks.vector_sink_c(4096)
    slow = blocks.throttle(gr.sizeof_gr_complex * 4096, 2000)
    graph.connect(blocks.vector_source_c(band, True), head, detector, slow, sink)
    graph.run()
    assert detector.shed_frames == 0
    assert len(sink.tags()) == len(play(band, 8, 0)[0])


def test_a_bad_choice_is_refused():
    with pytest.raises(amr.AmrError, match="shed"):
        amr.scanner(shed="auto")


def test_scanner_sheds_when_its_classifier_is_held_up_and_ends_every_signal(band):
    graph, head = gr.top_block(), blocks.head(gr.sizeof_gr_complex, 8 * COUNT)
    scanner, results = amr.scanner(RATE, frames_per_second=20, shed=True), []

    def dawdle(result):
        results.append(result)
        while head.nitems_written(0) < 8 * COUNT:
            time.sleep(0.001)

    scanner.classifier.listeners.append(dawdle)
    graph.connect(blocks.vector_source_c(band, True), head, scanner)
    graph.run()
    assert scanner.shed_frames > 0
    assert [result["label"] for result in results if result["final"]] == ["QPSK"] * len(PLACES)
