import numpy as np
import pytest
import torch
from radio import framer, noise, play, psk, results_of, three_signals

from gnuradio import amr
from gnuradio.amr.models.model_file import read_model

FRAMES = 100


@pytest.fixture
def samples(rng):
    return (psk(rng, 128 * FRAMES + 50, 8, order=2) * 8 + 0.1 * noise(rng, 128 * FRAMES + 50)).astype(np.complex64)


def classify(samples, **options):
    block = amr.dualbranch_classifier(sample_rate=200e3)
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


def test_silence_is_unknown():
    assert [result["label"] for result in classify(np.zeros(256))] == ["unknown"] * 2


def test_bad_configuration_gives_the_value_and_the_remedy():
    with pytest.raises(amr.AmrError, match=r"4096.*128"):
        amr.dualbranch_classifier(frame_length=4096)


def test_detector_frames_are_refused_since_their_oversampling_differs(rng):
    block = amr.dualbranch_classifier()
    play(three_signals(rng), amr.signal_detector(frame_length=128), block)
    assert "stream_to_vector" in str(block.error)
