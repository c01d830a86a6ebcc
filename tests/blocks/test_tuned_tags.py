import numpy as np
import pmt
import pytest
from radio import framer, noise, placed, play, psk, tone

from gnuradio import amr, blocks, filter, gr

LENGTH, RATE = 1024, 1e6


def tag(offset, key, value):
    return gr.tag_utils.python_to_tag((offset, pmt.intern(key), pmt.to_pmt(value), pmt.PMT_F))


def stamp(offset, seconds):
    time = pmt.make_tuple(pmt.from_uint64(1_800_000_000 + int(seconds)), pmt.from_double(seconds % 1))
    return gr.tag_utils.python_to_tag((offset, pmt.intern("rx_time"), time, pmt.PMT_F))


def measure(samples, tags, most_items=10_000, **settings):
    block, results, graph = amr.param_extract(frame_length=LENGTH, **settings), [], gr.top_block()
    block.listeners.append(results.append)
    graph.connect(blocks.vector_source_c(samples.astype(np.complex64), False, 1, tags), framer(block), block)
    graph.run(most_items)
    assert block.error is None
    return results


@pytest.mark.parametrize("most_items", [1, 10_000])
@pytest.mark.parametrize("pool", [1, 3])
@pytest.mark.parametrize("join", [10 * LENGTH, 10 * LENGTH + 200, 10 * LENGTH + 900])
def test_no_result_joins_samples_from_both_sides_of_a_retune(rng, join, pool, most_items):
    samples = np.r_[tone(join, 0.1), tone(20 * LENGTH - join, -0.2)] + 0.01 * noise(rng, 20 * LENGTH)
    tags = [tag(0, "rx_freq", 100e6), tag(0, "rx_rate", RATE), tag(join, "rx_freq", 200e6)]
    results = measure(samples, tags, most_items, sample_rate=5, frames_per_result=pool)
    for result in results:
        is_before = (result["start"] + result["duration"]) * RATE < join + 0.5
        assert is_before or result["start"] * RATE > join - 0.5
        assert result["frequency"] == pytest.approx(100.1e6 if is_before else 199.8e6, abs=2e3)
    assert sum(result["duration"] for result in results) == pytest.approx(18 * LENGTH / RATE)


def test_lost_samples_and_a_new_rate_keep_the_time_right(rng):
    tags = [stamp(0, 0.5), stamp(4 * LENGTH, 2.5), tag(4 * LENGTH, "rx_rate", RATE / 2)]
    results = measure(noise(rng, 7 * LENGTH), tags)
    step = LENGTH / RATE
    assert [result["start"] for result in results] == pytest.approx([0, step, 2 * step, 2 + 2 * step, 2 + 4 * step])


def test_a_time_on_every_packet_is_no_interruption(rng):
    tags = [stamp(offset, offset / RATE) for offset in range(0, 8 * LENGTH, 1500)]
    assert len(measure(noise(rng, 8 * LENGTH), tags)) == 8


def test_setters_take_effect_while_running(rng):
    block, results = amr.param_extract(frame_length=LENGTH), []
    block.listeners += [results.append, lambda _: block.set_center_freq(5e6), lambda _: block.set_sample_rate(2e6)]
    play(tone(3000 * LENGTH, 0.1), framer(block), block)
    assert (results[0]["frequency"], results[-1]["frequency"]) == pytest.approx((0.1e6, 5.2e6), abs=2e3)
    ends = [result["start"] + result["duration"] for result in results]
    assert [result["start"] for result in results[1:]] == pytest.approx(ends[:-1])
    with pytest.raises(amr.AmrError, match="sample_rate is -1"):
        block.set_sample_rate(-1)


TAPS = filter.firdes.low_pass(1, 1, 0.11, 0.02)


@pytest.mark.parametrize("is_detected", [False, True])
@pytest.mark.parametrize(
    ("chain", "frequency"),
    [
        (lambda: [filter.fir_filter_ccf(4, TAPS)], 100.03e6),
        (lambda: [filter.rational_resampler_ccc(2, 5)], 100.03e6),
        (lambda: [filter.freq_xlating_fir_filter_ccf(4, TAPS, 50e3, RATE)], 7e6 - 20e3),
        (lambda: [blocks.rotator_cc(0.02 * np.pi), filter.fir_filter_ccf(4, TAPS)], 7e6 + 40e3),
    ],
    ids=["decimator", "resampler", "channel filter", "rotator"],
)
def test_tags_are_corrected_for_the_blocks_that_they_have_passed(rng, chain, frequency, is_detected):
    samples = noise(rng, 200_000) + placed(psk(rng, 200_000, 40), 0.03, 1.35 / 40, 30)
    source = blocks.vector_source_c(samples, False, 1, [tag(0, "rx_freq", 100e6), tag(0, "rx_rate", RATE)])
    block, results, graph = amr.param_extract(center_freq=7e6), [], gr.top_block()
    block.listeners.append(results.append)
    graph.connect(source, *chain(), amr.signal_detector(center_freq=7e6) if is_detected else framer(block), block)
    graph.run()
    found = max(results, key=lambda result: result["power_db"])
    assert found["frequency"] == pytest.approx(frequency, abs=2e3)
    assert found["symbol_rate"] == pytest.approx(25e3, rel=0.01)
