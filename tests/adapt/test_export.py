import json

import numpy as np
import pytest
import torch
from comparing import like

from gnuradio import amr
from gnuradio.amr.dsp.detector import Detector
from gnuradio.amr.inference.cascade import Cascade
from gnuradio.amr.inference.export import export
from gnuradio.amr.models.model_file import ModelInfo, build_network

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def frames(studio):
    """Detected frames, whole and cut short, then silence and a broken frame."""
    kinds = ["eight tones", "five phases", "QPSK", "rising", "amplitudes"]
    found = [frame for kind in kinds for tag, frame in Detector().frames(studio.recording(kind)) if tag["length"]]
    found = np.array([*found, found[0] * (np.arange(4096) < 900), found[0] * 0, found[0] * np.nan])
    return np.stack([found.real, found.imag], axis=1).astype(np.float32)


def opened(path):
    """The labels, the frame length and the function in an exported file, without gr-amr."""
    if path.suffix == ".pt":
        module = torch.jit.load(path)
        return module.labels, module.frame_length, lambda frames: module(torch.from_numpy(frames)).numpy()
    session = pytest.importorskip("onnxruntime").InferenceSession(path)
    facts = {key: json.loads(value) for key, value in session.get_modelmeta().custom_metadata_map.items()}
    return facts["labels"], facts["frame_length"], lambda frames: session.run(None, {"frames": frames})[0]


def check(path, classifier, frames):
    labels, length, run = opened(path)
    frames = np.ascontiguousarray(frames[:, :, :length])
    verdicts, scores = classifier.classify(frames), np.concatenate([run(frames[:1]), run(frames[1:])])
    assert [labels[index] for index in scores.argmax(axis=1)] == [verdict["label"] for verdict in verdicts]
    named = [index for index, verdict in enumerate(verdicts) if verdict["label"] != "unknown"]
    assert 0 < len(named) < len(frames)
    assert scores[named].max(axis=1) == pytest.approx([verdicts[index]["confidence"] for index in named], abs=5e-3)


@pytest.mark.parametrize(
    ("model", "suffix"), [("field", "pt"), ("mine", "pt"), ("mine", "onnx"), ("rml2016", "pt"), ("rml2016", "onnx")]
)
def test_an_export_gives_the_models_labels(gr_amr, adapted, frames, tmp_path, model, suffix):
    if suffix == "onnx":
        pytest.importorskip("onnxscript")
    model, path = adapted[0] if model == "mine" else model, tmp_path / f"out.{suffix}"
    assert gr_amr("export", model, "-o", path) == (0, "")
    check(path, amr.load_model(model), frames)
    assert str(amr.__path__[0]).encode() not in path.read_bytes() or suffix == "pt"


@pytest.mark.parametrize("kind", ["torchscript", "onnx"])
@pytest.mark.parametrize("architecture", ["hybrid_cascade", "paper_cascade"])
def test_the_other_cascades_export_with_their_gate_and_rejection(frames, tmp_path, architecture, kind):
    if kind == "onnx":
        pytest.importorskip("onnxscript")
    torch.manual_seed(0)
    info = ModelInfo(architecture, ["a", "b", "c"], 4096, 15.0)
    network = build_network(info).eval()
    if architecture == "paper_cascade":
        network.expert.network.samples = 4  # exporting an LSTM takes time for every step
    doubts = np.unique(Cascade(network, info, "cpu").evidence(frames[:-2]).uncertainty)
    info.thresholds.update(expert=doubts[1:3].mean(), novelty=doubts[-2:].mean())
    export(path := tmp_path / f"out.{'onnx' if kind == 'onnx' else 'pt'}", network, info, kind)
    check(path, Cascade(network, info, "cpu"), frames)


def test_exported_torchscript_scans_as_its_model_does(gr_amr, studio, tmp_path):
    gr_amr("export", "field", "-o", tmp_path / "field.pt")
    samples = studio.received(studio.signal("QPSK", 0.3) + studio.signal("eight tones", -0.2))
    expected = [like(result) for result in amr.scan(samples, 1e6)]
    assert len(expected) == 2 and amr.scan(samples, 1e6, tmp_path / "field.pt") == expected


def test_an_unclear_or_taken_output_is_refused(gr_amr, tmp_path):
    assert "end it in .pt" in gr_amr("export", "field", "-o", tmp_path / "out.safetensors")[1]
    (tmp_path / "out.pt").write_text("mine")
    assert "--force" in gr_amr("export", "field", "-o", tmp_path / "out.pt")[1]
    assert (tmp_path / "out.pt").read_text() == "mine"
