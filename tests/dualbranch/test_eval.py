import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from gnuradio.amr.models.catalogue import find_model
from gnuradio.amr.training.dataset import Dataset, write_dataset
from gnuradio.amr.training.evaluation.evaluate import evaluate
from gnuradio.amr.training.evaluation.metrics import expected_calibration_error
from gnuradio.amr.training.report import read_report, report_path


def answering(classes):
    """A classifier with fixed answers."""
    prediction = SimpleNamespace(classes=np.array(classes), confidence=np.full(len(classes), 0.9))
    return SimpleNamespace(labels=["FM", "AM", "OOK"], frame_length=4, predict=lambda frames, signals: prediction)


def test_labels_are_matched_by_name_and_only_unknown_may_be_rejected():
    classes, snr = np.array([0, 0, 1, 2, 2, 3]), np.array([-2.0, -2, -2, 10, 10, 10])
    dataset = Dataset(np.zeros((6, 2, 4)), classes, snr, ["AM", "FM", "unknown", "chirp"])
    evaluation = evaluate(answering([1, -1, 0, -1, 2, -1]), dataset)
    assert evaluation["accuracy"] == 0.5
    assert evaluation["by_snr"] == pytest.approx({"-2": 2 / 3, "10": 1 / 3})
    assert evaluation["by_label"] == {"AM": 0.5, "FM": 1, "unknown": 0.5, "chirp": 0}
    assert evaluation["confusion"]["predicted"] == ["AM", "FM", "unknown", "chirp", "OOK"]
    assert evaluation["confusion"]["counts"] == [[1, 0, 1, 0, 0], [0, 1, 0, 0, 0], [0, 0, 1, 0, 1], [0, 0, 1, 0, 0]]


def test_a_signal_counts_once_however_many_frames_it_has():
    signal = np.array([3, 3, 3, 7])
    dataset = Dataset(np.zeros((4, 2, 4)), np.array([0, 0, 0, 1]), np.zeros(4), ["AM", "FM"], {"signal": signal})
    evaluation = evaluate(answering([1, 1]), dataset)
    assert (evaluation["accuracy"], evaluation["examples"], evaluation["unit"]) == (0.5, 2, "signal")


def test_expected_calibration_error():
    confidence, right = np.array([1.0, 0.96, 0.3, 0.3, 0.3]), np.array([True, False, True, True, False])
    expected = 2 / 5 * abs(0.98 - 1 / 2) + 3 / 5 * abs(0.3 - 2 / 3)
    assert expected_calibration_error(confidence, right) == pytest.approx(expected)


def test_plots_and_json_of_the_shipped_model(gr_amr, toy, tmp_path):
    write_dataset(tmp_path / "few.h5", [toy.take(np.arange(0, len(toy), 20))])
    command = ["eval", tmp_path / "few.h5", "--min-snr", 15, "--plots", tmp_path / "plots", "--json"]
    evaluation = json.loads(gr_amr(*command)[1])
    assert list(evaluation["by_snr"]) == ["20"]
    assert len(evaluation["tsne"]["x"]) == len(evaluation["tsne"]["label"]) == evaluation["examples"] == 20
    pictures = {path.stem for path in (tmp_path / "plots").iterdir() if path.read_bytes()[1:4] == b"PNG"}
    assert pictures == {"by_snr", "confusion", "tsne", "pseudo_labels"}
    assert "--force" in gr_amr(*command)[2]


def test_tsne_of_a_torchscript_file(gr_amr, toy, tmp_path):
    write_dataset(tmp_path / "few.h5", [toy.take(np.arange(0, len(toy), 40))])
    assert gr_amr("export", "rml2016", "-o", tmp_path / "own.pt")[0] == 0
    evaluation = json.loads(gr_amr("eval", tmp_path / "few.h5", "--model", tmp_path / "own.pt", "--tsne", "--json")[1])
    assert len(evaluation["tsne"]["x"]) == evaluation["examples"]


def test_a_report_counts_only_for_its_own_model(tmp_path):
    shipped, copy = find_model("rml2016"), tmp_path / "copy.safetensors"
    shutil.copy(shipped, copy)
    shutil.copy(report_path(shipped), report_path(copy))
    assert read_report(copy)["history"]
    copy.write_bytes(b"another model")
    assert read_report(copy) is None


def test_unsuitable_input_is_refused(gr_amr, toy, toy_file, tmp_path):
    write_dataset(tmp_path / "short.h5", [Dataset(toy.frames[:, :, :64], toy.classes, toy.snr, toy.labels)])
    assert "64 samples" in gr_amr("eval", tmp_path / "short.h5", "--model", "rml2016")[2]
    assert "at most 20" in gr_amr("eval", toy_file, "--min-snr", 21)[2]
    assert "no model 'absent'" in gr_amr("eval", toy_file, "--model", "absent")[2]


def test_the_shipped_model_transfers_to_genuine_frames(gr_amr, genuine):
    assert json.loads(gr_amr("eval", genuine / "rml2016_10a_440.npz", "--json")[1])["accuracy"] > 0.5
    assert (
        json.loads(gr_amr("eval", genuine / "rml2016_04c_8class.npz", "--min-snr", 4, "--json")[1])["accuracy"] > 0.85
    )


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_users_torchscript_file_takes_its_labels_from_the_options(gr_amr, toy, toy_file, tmp_path):
    length = toy.frames.shape[2]
    network = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(2 * length, 2))
    torch.nn.init.zeros_(network[1].weight)
    network[1].bias.data = torch.tensor([0.0, 9.0])
    torch.jit.script(network).save(tmp_path / "mine.pt")
    options = ["--model", tmp_path / "mine.pt", "--labels", ",".join(toy.labels[:2]), "--frame-length", length]
    recalls = json.loads(gr_amr("eval", toy_file, *options, "--json")[1])["by_label"]
    assert (recalls[toy.labels[0]], recalls[toy.labels[1]]) == (0, 1)
