import json

import numpy as np
import pytest
from radio import noise, psk
from safetensors.torch import save_file

from gnuradio import amr
from gnuradio.amr.inference.pooling import Judge
from gnuradio.amr.models.catalogue import WEIGHTS
from gnuradio.amr.models.model_file import MODEL_FILE, read_model, write_model

LABELS = ["carrier", "AM", "FM", "noise", "unknown"]


@pytest.fixture(scope="module")
def field():
    return amr.load_model("field")


def verdict(rows, **thresholds):
    judge = Judge(LABELS, thresholds)
    evidence = judge.weigh(np.log(rows), np.zeros(len(rows)), np.zeros(len(rows)))
    return judge.verdicts(judge.decide(evidence.pooled(np.zeros(len(rows)))))[0]


def test_pooling_is_the_geometric_mean_sharpened_by_the_number_of_frames():
    rows = [[1e-6, 0.9, 0.1, 1e-6, 1e-6], [1e-6, 0.5, 0.5, 1e-6, 1e-6]]
    assert verdict(rows)["confidence"] == pytest.approx(0.75, abs=1e-3)
    assert verdict(rows, independence=1)["confidence"] == pytest.approx(0.9, abs=1e-3)


def test_pauses_do_not_outvote_speech_and_one_odd_frame_does_not_outvote_a_carrier():
    pause, speech = [0.97, 0.02, 0.005, 0.004, 0.001], [0.001, 0.01, 0.987, 0.001, 0.001]
    assert verdict([pause] * 5 + [speech] * 3)["label"] == "FM"
    assert verdict([pause] * 7 + [speech])["label"] == "carrier"


@pytest.mark.parametrize("thresholds", [{"reject": 0.7}, {"novelty": 0.2}])
def test_a_doubtful_or_novel_signal_is_rejected(thresholds):
    rows = [[0.01, 0.6, 0.08, 0.01, 0.3]]
    assert verdict(rows)["label"] == "AM"
    assert verdict(rows, **thresholds) == {
        "label": "unknown",
        "confidence": pytest.approx(0.3),
        "uncertainty": 0,
        "path": "rejected",
    }


def test_a_verdict_depends_on_neither_scale_layout_nor_batch(rng, field):
    frames = (psk(rng, 3 * 4096, 3) * 3 + 0.1 * noise(rng, 3 * 4096)).reshape(3, 4096)
    expected = [pytest.approx(verdict, abs=1e-3) for verdict in field.classify(frames)]
    assert field.classify(frames * 1e-25) == field.classify(frames * 1e25) == expected
    assert field.classify(np.stack([frames.real, frames.imag], axis=1)) == expected
    assert field.classify(frames[1]) == expected[1:2]
    assert field.classify(frames[:0]) == []


def test_arrays_of_the_wrong_shape_are_refused(field):
    with pytest.raises(amr.AmrError, match=r"\(2, 128\).*4096"):
        field.classify(np.zeros((2, 128), complex))
    with pytest.raises(amr.AmrError, match="complex IQ"):
        amr.scan(np.zeros(1000), 1e6)


@pytest.mark.parametrize("path", sorted(WEIGHTS.glob("*.safetensors")), ids=lambda path: path.stem)
def test_shipped_models_are_small_and_survive_a_round_trip(path, tmp_path):
    network, info = read_model(path.stem)
    write_model(tmp_path / "copy", network, info)
    assert (tmp_path / "copy").read_bytes() == path.read_bytes()
    assert path.stat().st_size <= 2e6 and info.command.startswith("gr_amr train")


def test_a_cut_or_future_model_file_is_refused(tmp_path):
    (tmp_path / "cut").write_bytes((WEIGHTS / "field.safetensors").read_bytes()[:-100])
    with pytest.raises(amr.AmrError, match="not a whole"):
        amr.load_model(tmp_path / "cut")
    save_file({}, tmp_path / "future", {MODEL_FILE.metadata_key: json.dumps({"format_version": 99})})
    with pytest.raises(amr.AmrError, match="upgrade"):
        amr.load_model(tmp_path / "future")
