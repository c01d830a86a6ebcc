import gc
import weakref

import numpy as np
import pmt
import pytest
from radio import noise, placed, play, psk, three_signals

from gnuradio import amr, blocks, gr

RATE = 1e6


def detect(samples, most_items=None, **settings):
    detector = amr.signal_detector(sample_rate=RATE, **settings)
    sink = blocks.vector_sink_c(detector.frame_length)
    play(samples, detector, sink, most_items=most_items)
    frames = np.reshape(sink.data(), (-1, detector.frame_length))
    assert [tag.offset for tag in sink.tags()] == list(range(len(frames)))
    return [pmt.to_python(tag.value) for tag in sink.tags()], frames


def test_tags_describe_the_signal_and_frames_hold_it(rng):
    samples = noise(rng, 200_000) + placed(psk(rng, 100_000, 20), 0.2, 1.35 / 20, 20, 50_000, 200_000)
    tags, frames = detect(samples, center_freq=100e6)
    last = tags[-1]
    assert [tag["last"] for tag in tags] == [False] * (len(tags) - 1) + [True]
    assert last["frequency"] == pytest.approx(100.2e6, abs=1e3)
    assert last["bandwidth"] == pytest.approx(1.17 * 50e3, rel=0.05)  # 99% of the power at a roll-off of 0.35
    assert (last["start"], last["duration"]) == pytest.approx((0.05, 0.1), abs=2e-4)
    assert last["power_db"] == pytest.approx(10 * np.log10(100 * 1.35 / 20), abs=0.3)
    assert last["snr_db"] == pytest.approx(20 + 10 * np.log10(1.35 / 1.17), abs=0.7)

    assert np.mean(np.abs(frames[0]) ** 2) == pytest.approx(1, rel=1e-3)
    clock = np.abs(np.fft.rfft(np.abs(frames[0]) ** 2 - 1)).argmax() / 4096
    assert clock * tags[0]["frame_rate"] == pytest.approx(50e3, rel=0.002)


def test_frames_do_not_depend_on_chunk_size(rng):
    samples = three_signals(rng)
    (tags, frames), (tags_in_bits, frames_in_bits) = detect(samples), detect(samples, most_items=333)
    assert tags == tags_in_bits
    np.testing.assert_array_equal(frames, frames_in_bits)


def test_open_signals_are_closed_at_the_end_of_the_stream(rng):
    tags, _ = detect(three_signals(rng))
    ends = {round(tag["frequency"] / RATE, 2): tag["start"] + tag["duration"] for tag in tags if tag["last"]}
    assert ends == pytest.approx({-0.3: 0.4, 0.1: 0.16, 0.35: 0.4}, abs=1e-3)


@pytest.mark.parametrize("count", [0, 1, 700, 1500])
def test_a_stream_of_almost_nothing_ends_quietly(rng, count):
    assert detect(noise(rng, count))[0] == []


def test_frames_for_one_signal_are_bounded(rng):
    samples = noise(rng, 2_000_000) + placed(psk(rng, 2_000_000, 8), 0.1, 1.35 / 8, 20)
    assert 8 <= len(detect(samples, frames_per_second=2)[0]) <= 8 + 2 * 2 + 1


@pytest.mark.parametrize(
    ("settings", "kept"),
    [({"min_bandwidth": 60e3}, [-0.3]), ({"max_bandwidth": 60e3}, [0.1, 0.35]), ({"threshold_db": 30}, [])],
)
def test_limits_choose_the_signals(rng, settings, kept):
    tags, _ = detect(three_signals(rng), **settings)
    assert sorted(round(tag["frequency"] / RATE, 2) for tag in tags if tag["last"]) == kept


@pytest.mark.parametrize(
    "setting",
    [{"sample_rate": 0}, {"sample_rate": np.nan}, {"frame_length": 8}, {"frame_length": 1.5}, {"max_bandwidth": -1}],
)
def test_bad_configuration_names_the_setting(setting):
    with pytest.raises(amr.AmrError, match=next(iter(setting))):
        amr.signal_detector(**setting)


def test_blocks_that_only_a_flowgraph_refers_to_live_as_long_as_it_does(rng):
    graph, results, classifier = gr.top_block(), [], amr.hybrid_classifier()
    classifier.listeners.append(results.append)
    graph.connect(blocks.vector_source_c(three_signals(rng)), amr.signal_detector(RATE), classifier)
    history = weakref.ref(classifier._orphans[-1]._detector)
    del classifier
    gc.collect()
    graph.run()
    assert sum(result["final"] for result in results) == 3
    del graph
    gc.collect()
    amr.param_extract()
    gc.collect()
    assert history() is None
