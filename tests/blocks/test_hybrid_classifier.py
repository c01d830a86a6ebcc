import numpy as np
import pytest
import torch
from comparing import like
from radio import framer, fsk, noise, placed, play, psk, results_of, three_signals

from gnuradio import amr, blocks, gr
from gnuradio.amr.results import Result


@pytest.fixture
def block():
    return amr.hybrid_classifier(sample_rate=200e3)


@pytest.mark.parametrize("sps", [4, 8, 20])
def test_a_tuned_signal_is_named_at_any_oversampling_and_offset(rng, block, sps):
    samples = noise(rng, 4 * 4096) + placed(psk(rng, 4 * 4096, sps, order=2), 0.07, 1.35 / sps, 20)
    results = results_of(samples, framer(block), block)
    assert [result["label"] for result in results] == ["BPSK"] * 4
    assert set(results[0]) == set(Result.__annotations__)
    assert results[0]["symbol_rate"] == pytest.approx(200e3 / sps, rel=0.01)


def test_results_do_not_depend_on_chunk_size_and_none_is_lost(rng, block):
    samples = noise(rng, 5 * 4096) + placed(fsk(rng, 5 * 4096, 16, 1), 0, 2 / 16, 12)
    whole = results_of(samples, framer(block), block)
    other = amr.hybrid_classifier(sample_rate=200e3)
    assert len(whole) == 5
    assert results_of(samples, framer(other), other, most_items=1) == [
        pytest.approx(result, abs=1e-4) for result in whole
    ]


@pytest.mark.parametrize(("threshold", "path"), [(2, "fast"), (-1, "expert")])
def test_the_gate_chooses_the_path(rng, block, threshold, path):
    block.set_expert_threshold(threshold)
    results = results_of(three_signals(rng), amr.signal_detector(), block)
    assert {result["path"] for result in results if result["final"]} == {path}


@pytest.mark.parametrize("value", [0, np.nan, None])
def test_frames_without_a_signal_are_rejected(rng, block, value):
    (result,) = results_of(noise(rng, 4096) if value is None else np.full(4096, value), framer(block), block)
    assert (result["label"], result["path"]) == ("unknown", "rejected")


def test_an_error_in_work_ends_an_endless_flowgraph_and_is_kept(block):
    block.listeners.append(lambda result: 1 / 0)
    graph = gr.top_block()
    graph.connect(blocks.null_source(gr.sizeof_gr_complex), framer(block), block)
    graph.run()
    assert isinstance(block.error, ZeroDivisionError)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"model": "feild"}, "no model 'feild'.*field"),
        ({"frame_length": 1024}, "1024.*4096"),
        ({"device": "tpu"}, "tpu.*auto, cpu, cuda"),
        ({"sample_rate": 0}, "sample_rate"),
        ({"expert_threshold": "high"}, "expert_threshold is 'high'"),
    ],
)
def test_bad_configuration_gives_the_value_and_the_remedy(setting, message):
    with pytest.raises(amr.AmrError, match=message):
        amr.hybrid_classifier(**setting)


def test_a_wrong_vector_length_is_refused_before_samples_flow(block):
    with pytest.raises(ValueError, match="itemsize mismatch"):
        play(np.zeros(1024), blocks.stream_to_vector(gr.sizeof_gr_complex, 1024), block)


def test_cuda_agrees_with_the_cpu_or_is_refused(rng):
    if not torch.cuda.is_available():
        with pytest.raises(amr.AmrError, match="no CUDA GPU"):
            amr.hybrid_classifier(device="cuda")
        return
    samples = three_signals(rng)
    on_gpu, on_cpu = (
        [result["label"] for result in amr.scan(samples, 1e6, device=device)] for device in ("cuda", "cpu")
    )
    assert on_gpu == on_cpu


def test_a_stream_that_was_cut_off_leaves_nothing_for_the_next(rng, block):
    cut = blocks.head(gr.sizeof_gr_complex * block.frame_length, 3)
    first, second = (
        noise(rng, 400_000) + placed(signal, 0.1, 0.1, 20)
        for signal in (fsk(rng, 400_000, 25, 1), psk(rng, 400_000, 14))
    )
    assert not any(result["final"] for result in results_of(first, amr.signal_detector(), cut, block))
    fresh = results_of(second, amr.signal_detector(), amr.hybrid_classifier())
    assert results_of(second, amr.signal_detector(), block)[-1] == like(fresh[-1])
