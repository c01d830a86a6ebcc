"""What only several frames together can show."""

import numpy as np
import pytest
import torch
from radio import noise, ofdm, tone

from gnuradio import amr
from gnuradio.amr.inference.context import runs_of, stretch
from gnuradio.amr.models.context import STRETCH, context_features


def hiss(rng):
    return np.fft.ifft(np.fft.fft(noise(rng, STRETCH)) * (np.abs(np.fft.fftfreq(STRETCH)) < 0.2))


def long_ofdm(rng):
    samples = ofdm(rng, STRETCH, 7500, 3000, 900)
    return samples / samples.std() + 0.1 * hiss(rng)


def significance(samples):
    """Of the autocorrelation, for each group of 64 lags."""
    return context_features(torch.tensor(np.array([[samples.real, samples.imag]]), dtype=torch.float32))[0][0, 0]


def test_a_cyclic_prefix_shows_at_the_symbols_length_and_a_spur_at_no_lag(rng):
    found = significance(long_ofdm(rng))
    assert found.argmax() == 7500 // 64 and found.max() > 3
    assert significance(hiss(rng) + 0.2 * tone(STRETCH, 0.1)).max() < 2


def test_long_ofdm_is_named_by_its_cut_and_noise_is_not():
    field, rng, together = amr.load_model("field"), np.random.default_rng(1), np.zeros(8)
    labels = [
        field.judge.verdicts(field.judge.decide(field.evidence(make(rng).reshape(8, -1), together).pooled(together)))
        for make in (long_ofdm, hiss)
    ]
    assert [verdicts[0]["label"] for verdicts in labels] == ["OFDM", "unknown"]


def test_a_stretch_joins_frames_without_their_padding():
    frames = np.zeros((2, 2, 4096), np.float16)
    frames[0, :, :1000], frames[1, :, :3000] = 5, -0.1
    assert stretch(frames)[0] == pytest.approx(np.repeat([1, -1, 0], [1000, 3000, STRETCH - 4000]), abs=1e-3)


def test_runs_are_of_two_rows_or_more():
    assert runs_of(np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 0, 0, 0])) == [slice(0, 2), slice(3, 5)]
