"""Models, checkpoints and datasets that are well formed, but say absurd things."""

import json
import pickle
import struct
from dataclasses import asdict

import h5py
import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from gnuradio import amr
from gnuradio.amr.cli.main import main
from gnuradio.amr.models.model_file import MODEL_FILE, read_model, write_model
from gnuradio.amr.training.checkpoint import Checkpoint
from gnuradio.amr.training.dataset import Dataset, write_dataset
from gnuradio.amr.training.fitting import Schedule, fit
from gnuradio.amr.training.readers import read_dataset

FRAMES = np.random.default_rng(0).standard_normal((6, 2, 128), np.float32)


@pytest.fixture
def altered(tmp_path):
    def alter(scale=1.0, **changes):
        network, info = read_model("rml2016")
        weights = {
            name: tensor * scale if "weight" in name else tensor for name, tensor in network.state_dict().items()
        }
        metadata = json.dumps({"format_version": 1, **asdict(info), **changes})
        save_file(weights, tmp_path / "model", {MODEL_FILE.metadata_key: metadata})
        return tmp_path / "model"

    return alter


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"scale": np.nan}, "weight is NaN"),
        ({"labels": "ABCDEFGHIJK"}, "not a list of names"),
        ({"labels": list(range(11))}, "not a list of names"),
        ({"labels": ["A"] * 100_000}, "number of labels is 100000"),
        ({"labels": ["A", "B"]}, "size mismatch"),
        ({"frame_length": 1 << 40}, "frame_length is"),
        ({"frame_length": 128.5}, "frame_length is"),
        ({"oversampling": None}, "oversampling is None"),
        ({"thresholds": {"reject": np.nan}}, "reject threshold is nan"),
        ({"thresholds": {"temperature": 0}}, "temperature threshold is 0"),
        ({"thresholds": {"expert": "high"}}, "expert threshold"),
        ({"thresholds": []}, "not a whole"),
        ({"architecture": "adapted", "config": {"taught": 10**7, "routes": [0]}}, "taught is 10000000"),
        ({"architecture": "adapted", "config": {"taught": 2, "routes": [99]}}, "not a whole"),
        ({"architecture": "future"}, "upgrade"),
        ({"format_version": "one"}, "not a whole"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_absurd_model_is_refused_in_one_line(altered, changes, complaint):
    with pytest.raises(amr.AmrError, match=complaint) as refusal:
        amr.load_model(path := altered(**changes))
    assert str(path) in str(refusal.value) and "\n" not in str(refusal.value)


def test_a_network_that_overflows_says_unknown(altered):
    verdicts = amr.load_model(altered(scale=1e30)).classify(FRAMES)
    assert verdicts == [{"label": "unknown", "confidence": 0, "uncertainty": 1, "path": "rejected"}] * len(FRAMES)


def test_a_diverged_network_does_not_replace_a_model(altered):
    network, info = read_model(path := altered())
    before = path.read_bytes()
    next(network.parameters()).data[0] = np.inf
    with pytest.raises(amr.AmrError, match="diverged"):
        write_model(path, network, info)
    assert path.read_bytes() == before


def test_a_checkpoint_that_does_not_fit_its_network_is_refused(tmp_path):
    checkpoint, network = Checkpoint(tmp_path / "state", "mine"), torch.nn.Linear(1, 1)
    checkpoint.write({"network": {"other": torch.ones(2)}}, {"epochs": 1})
    with pytest.raises(amr.AmrError, match="delete it to start again"):
        fit("test", network, lambda rows: network.bias.sum(), torch.arange(4), Schedule(2, 0.1, 2), checkpoint)


@pytest.mark.parametrize("kind", ["link", "virtual", "external", "unwritten"])
def test_hdf5_values_come_only_from_the_file_itself(tmp_path, kind):
    private, path = tmp_path / "private.h5", tmp_path / "data.h5"
    for each in (private, path):
        write_dataset(each, [Dataset(FRAMES, np.zeros(6, int), np.zeros(6), ["A"])])
    with h5py.File(path, "a") as file:
        del file["X"]
        if kind == "link":
            file["X"] = h5py.ExternalLink(private, "X")
        elif kind == "virtual":
            layout = h5py.VirtualLayout(FRAMES.shape, np.float32)
            layout[:] = h5py.VirtualSource(private, "X", FRAMES.shape)
            file.create_virtual_dataset("X", layout)
        elif kind == "external":
            file.create_dataset("X", FRAMES.shape, np.uint8, external=[(private, 0, FRAMES.size)])
        else:
            file.create_dataset("X", (6, 2, 1 << 28), np.float32, chunks=True)
    with pytest.raises(amr.AmrError, match="never written" if kind == "unwritten" else "in the file itself"):
        read_dataset(path)


def test_a_pickle_cannot_multiply_its_samples(tmp_path):
    class Repeat:
        def __reduce__(self):
            return (*FRAMES.__reduce__()[:2], state)

    state = list(FRAMES.__reduce__()[2])  # stored once, and named by every cell
    (tmp_path / "data").write_bytes(pickle.dumps({("A", snr): Repeat() for snr in range(9)}))
    with pytest.raises(amr.AmrError, match="over and over"):
        read_dataset(tmp_path / "data")


def test_a_pickle_that_claims_gigabytes_is_cut_short(tmp_path):
    (tmp_path / "data").write_bytes(b"\x80\x05" + pickle.BYTEARRAY8 + struct.pack("<Q", 1 << 31))
    with pytest.raises(amr.AmrError, match="cut short"):
        read_dataset(tmp_path / "data")


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_datasets_labels_stay_text(tmp_path, capsys):
    np.savez(tmp_path / "data.npz", X=FRAMES, mod=["\x1b[2J", r"$\nonsense$"] * 3, snr=np.zeros(6))
    assert main(["eval", str(tmp_path / "data.npz"), "--plots", str(tmp_path)]) == 0
    assert "?[2J" in capsys.readouterr().out and (tmp_path / "confusion.png").exists()
