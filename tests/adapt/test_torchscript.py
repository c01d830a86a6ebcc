import shutil

import numpy as np
import pytest
import torch
from torch import nn

from gnuradio import amr
from gnuradio.amr.models.catalogue import WEIGHTS

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
LABELS = ["one", "zwei Töne", "three"]


def saved(path, *last):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Flatten(), nn.Linear(2 * 64, 3, bias=False), nn.Dropout(), *last)
    torch.jit.script(network).save(path)
    return network.eval()


@pytest.mark.parametrize("last", [nn.Identity(), nn.Softmax(dim=1), nn.LogSoftmax(dim=1)], ids=str)
def test_logits_and_probabilities_give_the_networks_own_answers(rng, tmp_path, last):
    network = saved(tmp_path / "own.pt", last)
    frames = rng.standard_normal((70, 2, 64), np.float32)
    frames /= np.abs(frames).max(axis=(1, 2), keepdims=True)
    confidence, best = network[:2](torch.from_numpy(frames)).softmax(dim=1).max(dim=1)
    verdicts = amr.load_model(tmp_path / "own.pt", labels=LABELS, frame_length=64).classify(frames)
    assert [verdict["label"] for verdict in verdicts] == [LABELS[index] for index in best]
    assert [verdict["confidence"] for verdict in verdicts] == pytest.approx(confidence.tolist(), abs=1e-4)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"frame_length": 64}, "does not say its labels"),
        ({"labels": LABELS}, "does not say its frame_length"),
        ({"labels": LABELS[:2], "frame_length": 64}, "there are 2 labels"),
        ({"labels": LABELS, "frame_length": 65}, "check frame_length"),
        ({"labels": "a,b,c", "frame_length": 64}, "give a list"),
    ],
)
def test_missing_or_wrong_facts_are_refused_in_one_line(tmp_path, keywords, message):
    saved(tmp_path / "own.pt")
    with pytest.raises(amr.AmrError, match=message) as refusal:
        amr.load_model(tmp_path / "own.pt", **keywords)
    assert "\n" not in str(refusal.value)


def test_only_a_file_named_as_torchscript_is_run(tmp_path):
    saved(tmp_path / "own.safetensors")
    with pytest.raises(amr.AmrError, match="not a whole gr-amr model"):
        amr.load_model(tmp_path / "own.safetensors", labels=LABELS, frame_length=64)
    torch.save(nn.Linear(2, 2), tmp_path / "pickle.pt")
    with pytest.raises(amr.AmrError, match=r"torch\.jit\.save"):
        amr.load_model(tmp_path / "pickle.pt", labels=LABELS, frame_length=64)


def test_a_model_file_opens_under_any_name_but_keeps_its_labels(tmp_path):
    shutil.copy(WEIGHTS / "rml2016.safetensors", tmp_path / "model.pt")
    assert amr.load_model(tmp_path / "model.pt").frame_length == 128
    with pytest.raises(amr.AmrError, match="labels of its own"):
        amr.load_model("rml2016", labels=LABELS)
