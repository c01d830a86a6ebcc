import numpy as np
import pytest
import torch
from radio import framer, noise, play, psk, results_of

from gnuradio import amr, blocks
from gnuradio.amr.models.model_file import read_model

FRAMES = 100


@pytest.fixture
def samples(rng):
    return (psk(rng, 128 * FRAMES + 50, 8, order=2) * 8 + 0.1 * noise(rng, 128 * FRAMES + 50)).astype(np.complex64)


def classify(samples, frames_per_result=1, **options):
    block = amr.dualbranch_classifier(sample_rate=200e3, frames_per_result=frames_per_result)
    return results_of(samples, framer(block), block, **options)


def test_results_are_the_mean_of_two_different_students(samples):
    pair, info = read_model("rml2016")
    frames = torch.view_as_real(torch.from_numpy(samples[: 128 * FRAMES])).reshape(FRAMES, 128, 2).transpose(1, 2)
    with torch.no_grad():
        students = pair(frames.contiguous()).softmax(dim=2).numpy()
    results = classify(samples)
    assert not np.allclose(students[:, 0], students[:, 1])
    assert [result["label"] for result in results] == [
        info.labels[index] for index in students.mean(axis=1).argmax(axis=1)
    ]
    disagreement = np.abs(students[:, 0] - students[:, 1]).sum(axis=1) / 2
    assert [result["uncertainty"] for result in results] == pytest.approx(disagreement, abs=1e-3)


def test_clean_bpsk_is_named(samples):
    assert np.mean([result["label"] == "BPSK" for result in classify(samples)]) > 0.85


def test_every_whole_frame_is_classified_whatever_the_chunk_size(samples):
    results = classify(samples)
    assert [result["start"] for result in results] == pytest.approx(np.arange(FRAMES) * 128 / 200e3)
    assert classify(samples, most_items=3) == [pytest.approx(result, abs=1e-3) for result in results]


def test_by_default_frames_are_pooled_and_the_tail_is_kept(samples):
    results = classify(samples, None)
    assert [result["duration"] * 200e3 / 128 for result in results] == pytest.approx([32, 32, 32, 4])
    assert [result["start"] * 200e3 / 128 for result in results] == pytest.approx([0, 32, 64, 96])
    assert {result["label"] for result in results} == {"BPSK"}
    assert results[0]["symbol_rate"] == pytest.approx(25e3, rel=0.01)
    assert classify(samples, None, most_items=1) == [pytest.approx(result, abs=1e-3) for result in results]


@pytest.mark.parametrize("most_items", [None, 3])
def test_the_output_stream_has_every_frames_class(samples, most_items):
    samples[128:256] = 0
    block, sink = amr.dualbranch_classifier(), blocks.vector_sink_s()
    play(samples, framer(block), block, sink, most_items=most_items)
    names = [*block.labels, "unknown"]
    assert [names[index] for index in sink.data()] == [result["label"] for result in classify(samples)]
    assert sink.data()[1] == -1


def test_silence_is_unknown():
    assert [result["label"] for result in classify(np.zeros(256))] == ["unknown"] * 2


def test_bad_configuration_gives_the_value_and_the_remedy():
    with pytest.raises(amr.AmrError, match=r"4096.*128"):
        amr.dualbranch_classifier(frame_length=4096)
    with pytest.raises(amr.AmrError, match="frames_per_result is 0"):
        amr.dualbranch_classifier(frames_per_result=0)
