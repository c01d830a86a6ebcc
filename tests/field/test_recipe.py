import dataclasses

import numpy as np
import pytest
import torch

from gnuradio import amr
from gnuradio.amr.cli.main import main
from gnuradio.amr.training.dataset import read_hdf5
from gnuradio.amr.training.field import recipe
from gnuradio.amr.training.field.examples import RECIPE
from gnuradio.amr.training.field.views import augmented
from gnuradio.amr.training.fitting import Schedule
from gnuradio.amr.training.generation import generate

EASY = dataclasses.replace(RECIPE, labels=["OOK", "2FSK", "QPSK", "unknown"], snrs=[25], per_job=16)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    path = tmp_path_factory.mktemp("field") / "easy.h5"
    generate(EASY, path, per_cell=48, seed=3, workers=2)
    return path


def test_a_seed_gives_the_same_signals_whatever_the_workers(dataset, tmp_path):
    generate(EASY, tmp_path / "again.h5", per_cell=16, seed=3, workers=1)
    again, data = read_hdf5(tmp_path / "again.h5"), read_hdf5(dataset)
    np.testing.assert_array_equal(again.columns["signal"], data.columns["signal"][: len(again)])
    assert np.mean(np.abs(again.frames - data.frames[: len(again)]).max(axis=(1, 2)) < 0.01) > 0.99


def test_training_resumes_after_an_interruption_and_learns(dataset, tmp_path, monkeypatch):
    model, rates, learning_rate = tmp_path / "easy.safetensors", [], Schedule.rate

    def interrupted_once(schedule, progress):
        rates.append(progress)
        if progress >= 0.5 and sum(done >= 0.5 for done in rates) == 1:
            raise KeyboardInterrupt
        return learning_rate(schedule, progress)

    monkeypatch.setattr(recipe, "SCHEDULE", dataclasses.replace(recipe.SCHEDULE, batch=32))
    monkeypatch.setattr(Schedule, "rate", interrupted_once)
    command = ["train", "field", str(dataset), "-o", str(model), "--epochs", "6"]
    assert main(command) == 130 and not model.exists()
    assert main(command) == 0
    assert rates.count(0) == 2  # the cascade and the context network each start once
    assert [path.name for path in tmp_path.iterdir()] == [model.name]

    data, classifier = read_hdf5(dataset), amr.load_model(model)
    assert np.mean(classifier.predict(data.frames).probabilities.argmax(axis=1) == data.classes) > 0.7
    assert set(classifier.thresholds) == {"expert", "temperature", "independence", "novelty", "reject"}
    assert main(command) == 1  # it would replace the model


def test_training_goes_on_from_a_model_and_reads_a_large_file_from_disk(dataset, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("gnuradio.amr.training.dataset.LARGEST_LOADED", 0)
    model, command = tmp_path / "further.safetensors", ["train", "field", str(dataset), "--epochs", "1", "--from"]
    assert main([*command, "hybrid14", "-o", str(model)]) == 1 and "--from needs" in capsys.readouterr().err
    assert main([*command, "field", "-o", str(model)]) == 0
    data, classifier = read_hdf5(dataset), amr.load_model(model)
    assert np.mean(classifier.predict(data.frames).probabilities.argmax(axis=1) == data.classes) > 0.7  # in one step
    assert classifier.info.command.startswith(amr.load_model("field").info.command + "; gr_amr train field")


def test_augmentation_keeps_a_short_frame_short():
    frames = torch.randn(64, 2, 4096) * (torch.arange(4096) < 900)
    changed = augmented(frames, torch.Generator().manual_seed(0))
    assert changed[:, :, :900].all() and not changed[:, :, 900:].any()
