from dataclasses import replace

import numpy as np
import pytest
import torch
from radio import fsk, noise, placed, psk
from torch.nn.functional import cross_entropy

from gnuradio import amr
from gnuradio.amr.cli.main import main
from gnuradio.amr.dsp.detector import Detector
from gnuradio.amr.inference.rescoring import rescored
from gnuradio.amr.models.rescorer import read_rescorer
from gnuradio.amr.training.detector import results
from gnuradio.amr.training.detector.rescorer_recipe import read_results
from gnuradio.amr.training.synth.air import Emission, band

COUNT = 200_000
SURE = {"label": "2FSK", "confidence": 0.98, "uncertainty": 0.0, "path": "fast"}
CHANCES = {"2FSK": 0.98, "OOK": 0.01, "noise": 0.005, "unknown": 0.005}


def last_tag(samples):
    (tag,) = (tag for tag, _ in Detector().frames(samples) if tag["last"])
    return tag


@pytest.fixture
def faint(rng):
    return last_tag(noise(rng, COUNT) + placed(fsk(rng, COUNT, 40, 1), 0.2, 0.05, 3))


def test_a_plain_signal_is_not_rescored(rng):
    tag = last_tag(noise(rng, COUNT) + placed(psk(rng, COUNT, 20), 0.2, 0.0675, 20))
    assert tag["cues"] is None and rescored(tag, SURE, CHANCES) == (SURE, True)


@pytest.mark.parametrize("label", ["2FSK", "door sensor"])
def test_a_faint_signal_that_is_whole_keeps_its_confidence(faint, label):
    verdict, is_reported = rescored(faint, SURE | {"label": label}, {label: 0.98, "noise": 0.02})
    assert faint["cues"] and is_reported and 0.85 < verdict["confidence"] <= 0.98


def test_a_scrap_on_a_stronger_signal_is_dropped_however_sure_the_classifier(faint):
    cues = faint["cues"] | {"score": -0.2, "host": 1.3, "neighbour": 1.3, "is_steady": 0.0}
    verdict, is_reported = rescored(faint | {"cues": cues, "duration": 40 / faint["bandwidth"]}, SURE, CHANCES)
    assert not is_reported and verdict["confidence"] < 0.5


def test_doubtful_noise_is_dropped(faint):
    doubted = faint | {"cues": faint["cues"] | {"score": 0.0}}
    assert not rescored(doubted, SURE | {"label": "unknown"}, {"noise": 0.97, "OFDM": 0.03})[1]


def test_the_truth_tells_a_signal_from_a_scrap_of_it(rng):
    sent = [Emission("QPSK", 0.2, 0.06, 20, 0, COUNT)]
    (whole,) = amr.scan(band(rng, sent, COUNT, impaired=False), 1e6)
    whole, scrap = whole | {"cues": None}, whole | {"bandwidth": 4e3, "cues": {"host": 1.0}}
    assert results.outcome(whole, "QPSK", sent, 1e6) == results.RIGHT
    assert results.outcome(whole, "8PSK", sent, 1e6) == results.MISNAMED
    assert results.outcome(scrap, "QPSK", sent, 1e6) == results.NO_SIGNAL
    assert results.outcome(whole | {"frequency": -2e5}, "QPSK", sent, 1e6) == results.NO_SIGNAL


def test_one_command_trains_a_rescorer_and_the_shipped_one_beats_guessing(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "RECIPE", replace(results.RECIPE, per_cell=25, per_job=25))
    data, output = tmp_path / "results.h5", tmp_path / "rescorer.safetensors"
    assert main(["train", "rescorer", str(data), "--generate", "--epochs", "60", "-o", str(output)]) == 0
    found = read_results(data)
    seen, outcomes = torch.from_numpy(found.frames[:, 0]), torch.from_numpy(found.classes)
    guessing = -np.log(np.bincount(found.classes)[found.classes] / len(found)).mean()
    for network in (read_rescorer(), read_rescorer(output)):
        assert cross_entropy(network(seen), outcomes) < 0.85 * guessing
