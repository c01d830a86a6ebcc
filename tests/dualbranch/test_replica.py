"""The replica, by its physical quantities."""

import json

import numpy as np
import pytest

from gnuradio.amr.training.dataset import write_dataset
from gnuradio.amr.training.readers import read_dataset

replica = pytest.importorskip("gnuradio.amr.training.rml2016.replica", reason="needs GNU Radio")


def run(label, snr, seed=0):
    return replica.run_flowgraph(label, snr, np.random.default_rng(seed))


def decibels(samples):
    return 10 * np.log10(np.mean(np.abs(samples) ** 2))


def in_band_snr(frames):
    power = np.abs(np.fft.fft((frames[:, 0] + 1j * frames[:, 1]) * np.hanning(128))) ** 2
    return 10 * np.log10(np.maximum(power.mean(1) / power[:, 32:96].mean(1) - 1, 1e-3))


@pytest.mark.parametrize(
    ("label", "excess"),
    [
        *((label, 0) for label in ("BPSK", "QPSK", "8PSK", "GFSK", "CPFSK", "AM-DSB", "WBFM")),
        ("PAM4", 7),
        ("QAM16", 10),
        ("QAM64", 16.2),
    ],
)
def test_constellations_are_not_normalised(label, excess):
    assert decibels(run(label, 18)[400:3000]) == pytest.approx(4 + excess, abs=0.7)


@pytest.mark.parametrize("snr", [-20, 0, 18])
def test_ssb_is_noise_that_falls_2_db_a_labelled_db(snr):
    assert decibels(run("AM-SSB", snr)) == pytest.approx(-2 * snr, abs=0.1)


def test_runs_open_with_noise_and_audio_opens_with_silence():
    assert decibels(run("QPSK", 18)[:250]) < -30
    frequency = np.diff(np.unwrap(np.angle(run("WBFM", 18))))
    assert frequency[100:27_000].std() < 0.015 < 0.04 < frequency[29_000:33_000].std()


def test_runs_share_the_fade_but_not_the_noise():
    first, again, second = (run("AM-DSB", 10, seed)[:20_000] for seed in (0, 0, 1))
    np.testing.assert_allclose(first, again, atol=1e-4)
    assert np.angle([first[10:500].mean(), second[10:500].mean()]) == pytest.approx([-1.46, -1.46], abs=0.03)
    assert abs(np.corrcoef(np.diff(first)[10:], np.diff(second)[10:])[0, 1]) < 0.05


def test_the_shipped_model_names_fresh_cells(gr_amr, tmp_path):
    rng = np.random.default_rng(1)
    write_dataset(tmp_path / "cells.h5", [replica.RECIPE.make(label, 10, 80, rng) for label in replica.LABELS])
    frames = read_dataset(tmp_path / "cells.h5").frames
    np.testing.assert_allclose(np.hypot(frames[:, 0], frames[:, 1]).sum(1), np.ones(880), rtol=1e-5)
    recall = json.loads(gr_amr("eval", tmp_path / "cells.h5", "--json")[1])["by_label"]
    assert 0.25 < recall.pop("WBFM") < 0.65  # its silent frames are bare carriers
    assert min(recall.values()) > 0.85


@pytest.mark.parametrize("label", ["AM-DSB", "BPSK", "GFSK", "QAM64"])
def test_true_snr_matches_the_genuine_frames(genuine, label):
    real, rng = read_dataset(genuine / "rml2016_10a_440.npz"), np.random.default_rng(0)
    rows = (real.classes == real.labels.index(label)) & (real.snr >= -2) & (real.snr <= 8)
    ours = [in_band_snr(replica.make_cell(label, snr, 2, rng).frames) - 2 * snr for snr in [-2, 0, 2, 4, 6, 8] * 2]
    assert np.median(ours) == pytest.approx(np.median(in_band_snr(real.frames[rows]) - 2 * real.snr[rows]), abs=1)
