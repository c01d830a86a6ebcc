import numpy as np
import pmt
import pytest
from radio import noise, placed, psk, three_signals

from gnuradio import amr, blocks, gr
from gnuradio.amr.dsp.detector import Detector, Retune

RATE = 1e6
DWELL = 150_000  # samples
EPOCH = 1_800_000_000  # seconds


def steady(rng, dwells):
    count = dwells * DWELL
    return (noise(rng, count) + placed(psk(rng, count, 20), 0.2, 1.35 / 20, 20)).astype(np.complex64)


def tag(offset, key, value):
    if isinstance(value, tuple):
        value = pmt.make_tuple(pmt.from_uint64(value[0]), pmt.from_double(value[1]))
    else:
        value = pmt.to_pmt(value)
    return gr.tag_utils.python_to_tag((offset, pmt.intern(key), value, pmt.PMT_F))


def run(detector, samples, tags=(), most_items=None):
    graph, sink = gr.top_block(), blocks.vector_sink_c(detector.frame_length)
    graph.connect(blocks.vector_source_c(samples, False, 1, list(tags)), detector, sink)
    graph.run(*([most_items] if most_items else []))
    return [pmt.to_python(tag.value) for tag in sink.tags()], np.reshape(sink.data(), (-1, detector.frame_length))


def ends(tags, *keys):
    return np.array([[tag[key] for key in keys] for tag in tags if tag["last"]])


@pytest.mark.parametrize("most_items", [None, 777])
def test_tags_retune_and_no_samples_are_joined_across_them(rng, most_items):
    samples = steady(rng, 3)
    tags = [
        *(tag(0, "rx_freq", 100e6), tag(0, "rx_rate", RATE), tag(0, "rx_time", (EPOCH, 0.9))),
        *(tag(DWELL, "rx_freq", 100e6), tag(DWELL, "rx_time", (EPOCH + 2, 0.4))),  # an overflow
        *(tag(2 * DWELL, "rx_freq", 200e6), tag(2 * DWELL, "rx_rate", 5e6)),
    ]
    found, frames = run(amr.signal_detector(sample_rate=48e3), samples, tags, most_items)
    assert ends(found, "signal_id").ravel().tolist() == [0, 1, 2]
    assert ends(found, "frequency").ravel() == pytest.approx([100.2e6, 100.2e6, 201e6], abs=5e3)
    expected = [[0, 0.15], [1.5, 0.15], [1.65, 0.03]]
    assert ends(found, "start", "duration") == pytest.approx(np.array(expected), abs=1e-3)
    alone = Detector(sample_rate=RATE).frames(samples[DWELL : 2 * DWELL])
    np.testing.assert_array_equal(frames[[tag["signal_id"] == 1 for tag in found]], [frame for _, frame in alone])


def test_a_clock_that_is_set_back_does_not_turn_time_back(rng):
    tags = [tag(0, "rx_time", (50, 0.0)), tag(DWELL, "rx_time", (0, 0.0)), tag(2 * DWELL, "rx_time", (1, 0.0))]
    found, _ = run(amr.signal_detector(RATE), steady(rng, 3), tags)
    assert ends(found, "start").ravel() == pytest.approx([0, 0.15, 1.15], abs=1e-3)


def test_time_stamps_that_show_no_loss_and_other_tags_close_nothing(rng):
    tags = [tag(offset, "rx_time", (EPOCH, offset / RATE)) for offset in range(0, DWELL, 2000)]
    found, _ = run(amr.signal_detector(RATE), steady(rng, 1), [*tags, tag(5000, "burst", 1)])
    assert ends(found, "duration").ravel() == pytest.approx([0.15], abs=1e-3)


@pytest.mark.parametrize(
    ("key", "value"), [("rx_rate", 0.0), ("rx_rate", "fast"), ("rx_freq", np.nan), ("rx_time", (1, np.inf))]
)
def test_a_tag_with_a_bad_value_only_interrupts(rng, key, value):
    found, _ = run(amr.signal_detector(RATE), steady(rng, 2), [tag(DWELL, key, value)])
    assert ends(found, "frequency").ravel() == pytest.approx([0.2e6, 0.2e6], abs=1e3)
    assert ends(found, "start").ravel() == pytest.approx([0, 0.15], abs=1e-3)


def test_arrays_retune_between_chunks(rng):
    detector, samples = Detector(sample_rate=RATE), steady(rng, 1)
    chunks = [samples, Retune(center_freq=1e9, gap=2), samples, Retune(sample_rate=2e6), samples]
    for _ in range(2):  # each stream starts from the detector's own settings
        found = [tag for batch in detector.stream(chunks) for tag, _ in batch]
        assert ends(found, "frequency").ravel() == pytest.approx([0.2e6, 1000.2e6, 1000.4e6], abs=2e3)
        assert ends(found, "signal_id", "start") == pytest.approx(np.array([[0, 0], [1, 2.15], [2, 2.3]]), abs=1e-3)


@pytest.mark.parametrize("change", [{"gap": -1}, {"sample_rate": 0}, {"center_freq": "high"}])
def test_a_bad_retune_is_refused(change):
    with pytest.raises(amr.AmrError, match=next(iter(change))):
        list(Detector().stream([Retune(**change)]))


def test_setters_take_effect(rng):
    detector = amr.signal_detector(sample_rate=48e3, threshold_db=40)
    detector.set_sample_rate(RATE), detector.set_center_freq(1e9), detector.set_threshold_db(0)
    detector.set_min_bandwidth(60e3), detector.set_max_bandwidth(200e3), detector.set_frames_per_second(1)
    found, _ = run(detector, three_signals(rng).astype(np.complex64))
    assert ends(found, "frequency").ravel() == pytest.approx([1e9 - 0.3e6], abs=1e3)
    assert len(found) <= 9


@pytest.mark.parametrize("block", [amr.signal_detector, amr.scanner])
def test_setters_refuse_bad_values(block):
    block = block(min_bandwidth=1e3)
    for name, value in {"sample_rate": 0, "center_freq": np.inf, "threshold_db": "low", "max_bandwidth": 10}.items():
        with pytest.raises(amr.AmrError, match=name):
            getattr(block, f"set_{name}")(value)


def test_a_setter_holds_after_a_tag_while_running(rng):
    class Retuner(gr.sync_block):
        def __init__(self):
            super().__init__("retuner", [np.complex64], [np.complex64])

        def work(self, input_items, output_items):
            if self.nitems_read(0) >= 2 * DWELL:
                detector.set_center_freq(200e6)
            output_items[0][:] = input_items[0]
            return len(output_items[0])

    graph, retuner, detector, sink = gr.top_block(), Retuner(), amr.signal_detector(RATE), blocks.vector_sink_c(4096)
    graph.connect(blocks.vector_source_c(steady(rng, 4), False, 1, [tag(0, "rx_freq", 100e6)]), retuner, detector, sink)
    graph.run()
    found = [pmt.to_python(tag.value) for tag in sink.tags()]
    assert ends(found, "frequency").ravel() == pytest.approx([100.2e6, 200.2e6], abs=1e3)
