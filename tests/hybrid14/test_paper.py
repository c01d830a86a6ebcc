import numpy as np
import pytest
import torch
from radio import framer, results_of

from gnuradio import amr
from gnuradio.amr.cli.main import main
from gnuradio.amr.models.paper_cascade import BayesianMlp, BiLstm, SpectrogramCnn
from gnuradio.amr.training.dataset import Dataset, write_dataset
from gnuradio.amr.training.hybrid14 import paper
from gnuradio.amr.training.hybrid14.dataset import make_cell

LABELS = ["AM", "FHSS", "2FSK"]


def cells(labels, count, seed):
    rng = np.random.default_rng(seed)
    frames = np.concatenate([make_cell(label, 25, count, rng).frames for label in labels])
    return Dataset(frames, np.repeat(range(len(labels)), count), np.full(len(frames), 25, np.float32), labels)


def size(network):
    return sum(parameter.numel() for parameter in network.parameters())


def test_the_networks_have_the_papers_sizes():
    cnn = SpectrogramCnn(14)
    assert size(cnn) == 289_518 and sum(value.numel() for value in cnn.state_dict().values()) == 289_745
    assert cnn.features(torch.randn(1, 2, 4096)).shape == (1, 1, 32, 32)
    assert BayesianMlp(14).masks.shape == (3, 30, 256)
    lstm = BiLstm(14)
    assert (lstm.lstm.num_layers, lstm.lstm.hidden_size, lstm.lstm.bidirectional) == (2, 256, True)
    assert lstm.features(torch.randn(1, 2, 4096)).shape == (1, 1024, 3)


def test_uncertainty_is_the_spread_of_the_favoured_class_whatever_the_batch():
    gate = BayesianMlp(14).eval()
    features = 10 * gate.features(torch.randn(5, 2, 4096))
    with torch.no_grad():
        passes, uncertainty = gate.passes(features).numpy(), gate.uncertainty(features)
        assert gate.uncertainty(features[3:4]) == pytest.approx(uncertainty[3:4], abs=1e-6)
    assert uncertainty == pytest.approx([row[:, row.mean(axis=0).argmax()].std(ddof=1) for row in passes], abs=1e-6)
    assert uncertainty.min() > 0


def test_the_bilstm_learns_a_small_task():
    torch.manual_seed(0)
    network, test = BiLstm(3, samples=64, width=24), cells(LABELS, 30, seed=2)
    paper.train_network(network, cells(LABELS, 50, seed=1), epochs=100)
    assert np.mean(paper.answers(network, paper.features_of(network, test.frames)) == test.classes) > 0.7


def test_the_paper_recipe_makes_a_model_for_the_block(tmp_path):
    write_dataset(tmp_path / "data.h5", [cells(LABELS, 60, seed=1)])
    model = tmp_path / "paper.safetensors"
    options = ["-o", str(model), "--epochs", "40", "--lstm-epochs", "0"]
    assert main(["train", "paper", str(tmp_path / "data.h5"), *options]) == 0
    assert {path.name for path in tmp_path.iterdir()} == {"data.h5", model.name}
    test, block = cells(LABELS, 10, seed=2), amr.hybrid_classifier(model, novelty_threshold=1)
    samples = (test.frames[:, 0] + 1j * test.frames[:, 1]).ravel()
    results = results_of(samples, framer(block), block)
    assert (
        np.mean([result["label"] == LABELS[index] for result, index in zip(results, test.classes, strict=True)]) > 0.7
    )
    assert "expert" not in {result["path"] for result in results}

    block.set_expert_threshold(-1)  # an untrained expert must not guess
    assert block.classifier.classify(test.frames[:1])[0]["label"] == "unknown"
    block.set_expert_threshold(None)
    block.set_novelty_threshold(0)  # the paper's second threshold on the uncertainty
    assert block.classifier.classify(test.frames[:1])[0]["path"] == "rejected"
