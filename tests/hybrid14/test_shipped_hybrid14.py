import json

import numpy as np
import pytest
from radio import framer, fsk, noise, ofdm, ook, psk, results_of, shaped, tone

from gnuradio import amr
from gnuradio.amr.cli.main import main

LENGTH = 16 * 4096
# Made without the project's generator.
SIGNALS = {
    "OOK": lambda rng: ook(rng, LENGTH, 20),
    "2FSK": lambda rng: fsk(rng, LENGTH, 20, 1),
    "4FSK": lambda rng: fsk(rng, LENGTH, 20, 0.8, order=4),
    "BPSK": lambda rng: psk(rng, LENGTH, 20, 2),
    "QPSK": lambda rng: psk(rng, LENGTH, 20, 4),
    "8PSK": lambda rng: psk(rng, LENGTH, 20, 8),
    "16QAM": lambda rng: shaped(rng.choice([-3, -1, 1, 3], (3300, 2)) @ [1, 1j], 20)[:LENGTH],
    "OFDM": lambda rng: ofdm(rng, LENGTH, 128, 48, 16),
}


@pytest.fixture(scope="module")
def model():
    return amr.load_model("hybrid14")


def labels(model, rng, signal, snr):
    samples = signal / np.sqrt(np.mean(np.abs(signal) ** 2)) + noise(rng, LENGTH) * 10 ** (-snr / 20)
    return np.array([verdict["label"] for verdict in model.classify(samples.reshape(-1, 4096))])


@pytest.mark.parametrize(("snr", "offset"), [(0, 0), (200, 0), (10, 0.002)])
@pytest.mark.parametrize("label", SIGNALS)
def test_other_transmitters_are_named_weak_noiseless_and_mistuned(model, rng, label, snr, offset):
    assert np.mean(labels(model, rng, SIGNALS[label](rng) * tone(LENGTH, offset), snr) == label) > 0.9


@pytest.mark.parametrize(
    "signal",
    [
        lambda rng: noise(rng, LENGTH),
        lambda rng: psk(rng, LENGTH, 8),
        lambda rng: psk(rng, LENGTH, 20) * tone(LENGTH, 0.1),
        lambda rng: fsk(rng, LENGTH, 20, 1, order=8),
    ],
    ids=["noise", "oversampling", "mistuned", "8FSK"],
)
def test_what_it_was_not_made_for_is_unknown(model, rng, signal):
    assert np.mean(labels(model, rng, signal(rng), 15) == "unknown") > 0.8


def test_the_gate_answers_the_same_however_the_stream_is_chunked(rng):
    samples = psk(rng, LENGTH, 20, 8) * 20 + 2.5 * noise(rng, LENGTH)
    block = amr.hybrid_classifier("hybrid14")
    whole, singly = (results_of(samples, framer(block), block, most_items=most) for most in (None, 1))
    alone = [block.classifier.classify(frame)[0]["uncertainty"] for frame in samples.reshape(-1, 4096)]
    assert singly == [pytest.approx(result, abs=1e-3) for result in whole]
    assert [result["uncertainty"] for result in whole] == pytest.approx(alone, abs=1e-4)


def test_a_threshold_changes_while_the_flowgraph_runs(rng):
    block = amr.hybrid_classifier("hybrid14", expert_threshold=1)
    block.listeners.append(lambda result: block.set_expert_threshold(-1))
    results = results_of(np.tile(psk(rng, LENGTH, 20), 80), framer(block), block)
    assert (results[0]["path"], results[-1]["path"]) == ("fast", "expert")
    block.set_expert_threshold(None)
    assert block.classifier.thresholds == block.classifier.info.thresholds


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("experiments")


def charts(name, folder, capsys):
    scale = ["--train-per-cell", "4", "--test-per-cell", "10", "--epochs", "1"]
    assert main(["experiment", name, *scale, "--data", str(folder), "--plots", str(folder), "--json"]) == 0
    found = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(list(folder.glob(f"{name}-*.png"))) == len(found)
    return [chart["curves"] for chart in found]


def test_the_stages_experiment(folder, capsys):
    accuracy, recall, gate, *_ = charts("stages", folder, capsys)
    assert accuracy["hybrid14: cascade"]["all"] > 97 and accuracy["hybrid14: cascade"]["-5"] > 88
    assert recall["hybrid14: cascade"]["4FSK"] > 95 and gate["hybrid14"]["frames to the expert"] < 15
    assert main(["experiment", "stages", "--plots", str(folder)]) == 1  # it would replace the plots


def test_the_baselines_experiment(folder, capsys):
    (accuracy,) = charts("baselines", folder, capsys)
    assert all(accuracy[name]["25"] > max(50, accuracy[name]["-5"]) for name in ("SVM", "trees", "rules"))


def test_the_novelty_experiment(folder, capsys):
    assert charts("novelty", folder, capsys)[0]["hybrid14"]["all"] > 92


def test_the_fading_experiment(folder, capsys):
    _, rayleigh, rician = charts("fading", folder, capsys)
    assert rayleigh["hybrid14"]["20"] > 97 and rician["hybrid14"]["20"] > 97 and len(rayleigh) == 4


def test_the_ablations_experiment(folder, capsys, monkeypatch):
    from gnuradio.amr.training.hybrid14.experiments import ablations

    ends = {title: (kind, key, values[:2]) for title, (kind, key, values) in ablations.ABLATIONS.items()}
    monkeypatch.setattr(ablations, "ABLATIONS", ends)
    found = charts("ablations", folder, capsys)
    assert [list(chart["accuracy"]) for chart in found[:2]] == [["32", "64"], ["64", "256"]] and len(found) == 5


def test_the_recipe_trains_and_calibrates(tmp_path):
    data, model = str(tmp_path / "data.h5"), str(tmp_path / "model.safetensors")
    assert main(["generate", "hybrid14", data, "--per-cell", "10"]) == 0
    assert main(["train", "hybrid14", data, "-o", model, "--epochs", "20"]) == 0
    classifier, frames = (
        amr.load_model(model),
        np.exp(2j * np.pi * np.zeros((1, 4096))) + 0.3 * np.cos(np.arange(4096) / 30),
    )
    assert classifier.labels[classifier.predict(frames).probabilities.argmax()] == "AM"
    assert {"expert", "temperature", "novelty", "reject"} <= set(classifier.thresholds)
