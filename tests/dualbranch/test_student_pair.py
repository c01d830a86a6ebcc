import numpy as np
import pytest
import torch

from gnuradio.amr.errors import AmrError
from gnuradio.amr.models.mcldnn import Mcldnn
from gnuradio.amr.models.model_file import read_model
from gnuradio.amr.models.runner import Runner
from gnuradio.amr.models.student_pair import StudentPair
from gnuradio.amr.models.symbol_statistics import ConstellationStatistics
from gnuradio.amr.training.dualbranch.views import rotate


def test_mcldnn_has_the_published_size():
    assert sum(parameter.numel() for parameter in Mcldnn(11).parameters()) == 406_199


@pytest.mark.parametrize("backbone", ["compact", "mcldnn"])
def test_a_traced_pair_takes_any_batch_at_any_scale(backbone, toy):
    pair, frames = StudentPair(5, backbone).eval(), toy.frames[::115]
    runner, expected = Runner(pair, [(2, 128)], "cpu"), pair(torch.tensor(frames)).detach()
    assert expected.shape == (7, 2, 5)
    for scale in (1e-30, 1, 1e30):
        np.testing.assert_allclose(runner(frames * np.float32(scale))[0], expected, atol=2e-3)
    assert np.isfinite(runner(np.zeros((1, 2, 128), np.float32))[0]).all()


def test_the_shipped_model_ignores_phase_and_a_swap_of_i_and_q(toy):
    pair, frames = read_model("rml2016")[0], torch.tensor(toy.frames[::20])
    for changed in (rotate(frames, torch.full((len(frames), 1), 1.234)), frames.flip(1)):
        torch.testing.assert_close(pair(changed), pair(frames), atol=0.01, rtol=0)


@pytest.mark.parametrize(("order", "second", "fourth"), [(2, 1, 1), (4, 0, 1), (8, 0, 0)])
def test_moments_at_the_best_timing_are_the_constellations(order, second, fourth):
    statistics = ConstellationStatistics(4096, 8)
    symbols = np.exp(2j * np.pi * np.random.default_rng(0).integers(order, size=512) / order + 0.3j)
    pulses = statistics.matched[:, 3::8].numpy()  # one pulse a symbol, at the fourth timing
    signal = pulses @ symbols
    by_timing = statistics(torch.tensor(np.stack([signal.real, signal.imag])[None], dtype=torch.float32))[0]
    assert by_timing[:, 0].argmax() == 3
    assert by_timing[3, [6, 7]].tolist() == pytest.approx([second, fourth], abs=0.1)


@pytest.mark.parametrize(("length", "samples_per_symbol"), [(32, 2), (100, 4.5), (1024, 8)])
def test_other_frame_lengths_and_symbol_rates(length, samples_per_symbol):
    logits = StudentPair(3, "compact", length, samples_per_symbol)(torch.randn(4, 2, length))
    assert logits.shape == (4, 2, 3)
    assert logits.isfinite().all()


@pytest.mark.parametrize(
    "config",
    [{"backbone": "resnet"}, {"frame_length": 8}, {"frame_length": 10**9}, {"samples_per_symbol": float("nan")}],
)
def test_bad_configuration_is_refused_with_its_value(config):
    with pytest.raises(AmrError, match=str(*config.values())):
        StudentPair(3, **config)
