"""RadioML 2018.01A, RML22, and frames that stay on disk."""

import json
import pickle
import tarfile

import h5py
import numpy as np
import pytest
from torch.utils.data import DataLoader

from gnuradio.amr import AmrError
from gnuradio.amr.models.model_file import read_model
from gnuradio.amr.training import dataset
from gnuradio.amr.training.dualbranch import batches
from gnuradio.amr.training.readers import open_dataset, read_dataset
from gnuradio.amr.training.stored_frames import StoredFrames
from gnuradio.amr.training.torch_datasets import FileFrames

COLUMNS = np.array([3, 4, 19, 21])  # of Y, for the toy's classes
QUICK = ["--labels", "5", "--epochs", "2", "--epoch-steps", "5", "--batch", "8", "--device", "cpu"]


@pytest.fixture
def file_2018(toy, tmp_path):
    with h5py.File(tmp_path / "GOLD_XYZ_OSC.0001_1024.hdf5", "w") as file:
        file["X"], file["Y"] = toy.frames.swapaxes(1, 2), np.eye(24, dtype=int)[COLUMNS[toy.classes]]
        file["Z"] = toy.snr.astype(int)[:, None]
    return tmp_path / "GOLD_XYZ_OSC.0001_1024.hdf5"


@pytest.fixture
def all_are_large(monkeypatch):
    return lambda: [monkeypatch.setattr(module, "LARGEST_LOADED", 0) for module in (dataset, batches)]


def test_2018_has_its_classes_in_the_corrected_order(toy, file_2018):
    data = read_dataset(file_2018)
    assert [data.labels[index] for index in data.classes[::200]] == ["BPSK", "QPSK", "AM-DSB-WC", "FM"]
    assert np.array_equal(data.frames, toy.frames) and np.array_equal(data.snr, toy.snr)


def test_frames_on_disk_read_as_an_array_does(toy, toy_file, file_2018, all_are_large):
    all_are_large()
    rows = np.array([700, 3, 4, 5, 5, 799, 0])
    for path in (toy_file, file_2018):
        frames = open_dataset(path).frames
        assert isinstance(frames, StoredFrames) and frames.shape == toy.frames.shape
        for index in (rows, 17, slice(5, 90, 7), rows[:0]):
            assert np.array_equal(frames[index], toy.frames[index])
        assert np.array_equal(frames.take(rows)[1:], toy.frames[rows[1:]])


def test_a_loaders_workers_each_read_the_file(file_2018, all_are_large):
    all_are_large()
    frames = FileFrames(file_2018, "test")
    alone, shared = (list(DataLoader(frames, 16, num_workers=workers)) for workers in (0, 2))
    assert all(one[0].equal(other[0]) for one, other in zip(alone, shared, strict=True))


def test_training_from_disk_gives_the_same_model_and_score(gr_amr, file_2018, tmp_path, all_are_large):
    outcomes = []
    for name in ("loaded", "stored"):
        report = json.loads(gr_amr("train", "dualbranch", file_2018, *QUICK, "-o", tmp_path / name, "--json")[1])
        scores = gr_amr("eval", file_2018, "--model", tmp_path / name, "--json")[1]
        outcomes.append((report["run"], report["history"], report["test"], scores))
        all_are_large()
    assert outcomes[0] == outcomes[1]


def test_nan_on_disk_is_refused_when_it_is_read(file_2018, all_are_large):
    with h5py.File(file_2018, "r+") as file:
        file["X"][300, 5] = np.nan
    all_are_large()
    with pytest.raises(AmrError, match="NaN"):
        open_dataset(file_2018).frames[299:302]


def test_2018_in_its_archive_or_misshapen_is_refused(file_2018, tmp_path):
    with tarfile.open(tmp_path / "2018.tar.gz", "w:gz") as archive:
        archive.add(file_2018, f"2018.01/{file_2018.name}")
    with pytest.raises(AmrError, match="unpack it first"):
        open_dataset(tmp_path / "2018.tar.gz")
    with h5py.File(file_2018, "r+") as file:
        file["Y"][7] = 0
    with pytest.raises(AmrError, match="one class in each row"):
        open_dataset(file_2018)


def test_rml22_is_trained_at_its_two_samples_a_symbol(gr_amr, toy, tmp_path):
    cells = {
        (name, snr): toy.frames[200 * index :][:20] for index, name in enumerate("AB") for snr in range(-20, 21, 2)
    }
    (path := tmp_path / "RML22.01A").write_bytes(pickle.dumps(cells))
    assert gr_amr("train", "dualbranch", path, *QUICK, "-o", tmp_path / "model")[0] == 0
    assert read_model(tmp_path / "model")[1].config["samples_per_symbol"] == 2
    assert "no shipped model knows RML22" in gr_amr("eval", path)[2]
