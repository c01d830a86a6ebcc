import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from gnuradio.amr.errors import AmrError
from gnuradio.amr.models.student_pair import StudentPair
from gnuradio.amr.training import checkpoint as checkpoint_module
from gnuradio.amr.training.checkpoint import Checkpoint
from gnuradio.amr.training.dualbranch.batches import Batches, TrainingData
from gnuradio.amr.training.dualbranch.cluster import Cluster
from gnuradio.amr.training.dualbranch.loop import predict_logits, train
from gnuradio.amr.training.dualbranch.losses import labelled_loss
from gnuradio.amr.training.dualbranch.recipes import RECIPES

CPU = torch.device("cpu")
VIEWS = RECIPES["default"].views(8)
SHORT = replace(RECIPES["default"].settings, epochs=4, epoch_steps=10, labelled_batch=16, unlabelled_batch=16)


def few_labels(toy, **more):
    return TrainingData(toy.frames[::50], toy.classes[::50], toy.frames, **more)


def other_pair():
    """Another network, with dropout."""
    torch.manual_seed(0)
    return nn.Sequential(nn.Flatten(), nn.Linear(256, 32), nn.Dropout(), nn.Linear(32, 8), nn.Unflatten(1, (2, 4)))


def student_accuracy(students, toy, device=CPU):
    return (predict_logits(students, toy.frames, device).argmax(2).numpy() == toy.classes[:, None]).mean(0)


@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA"))]
)
def test_the_default_recipe_learns_from_two_labels_a_cell(toy, device, tmp_path):
    torch.manual_seed(0)
    students, cluster = StudentPair(4), Cluster(torch.device(device))
    data, settings = few_labels(toy, hidden_classes=toy.classes), replace(SHORT, epoch_steps=60)
    history = train(students, data, VIEWS, settings, 0, cluster, Checkpoint(tmp_path / "state", "run", interval=0.5))
    assert student_accuracy(students, toy, cluster.device).min() > 0.95
    assert history[-1]["pseudo_labels"] > history[0]["pseudo_labels"]
    assert history[-1]["pseudo_label_accuracy"] > 0.95


def test_both_mcldnn_students_learn_under_the_paper_recipe(toy):
    toy = replace(toy, frames=toy.frames[:, :, :32].copy()).take(np.flatnonzero(toy.classes >= 2))
    recipe = RECIPES["paper"].with_settings(epochs=1, epoch_steps=50, labelled_batch=12, unlabelled_batch=2)
    torch.manual_seed(0)
    students = StudentPair(4, recipe.backbone, frame_length=32)
    train(students, TrainingData(toy.frames[::4], toy.classes[::4], toy.frames), recipe.views(8), recipe.settings)
    assert student_accuracy(students, toy).min() > 0.8


def test_the_seed_decides_the_weights_and_hidden_labels_do_not(toy):
    def weights(seed, hidden):
        train(students := other_pair(), few_labels(toy, hidden_classes=hidden), VIEWS, SHORT, seed)
        return students[1].weight

    assert weights(0, toy.classes).equal(weights(0, None))
    assert not weights(0, toy.classes).equal(weights(1, toy.classes))


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(toy, tmp_path):
    data, settings = few_labels(toy, validation=(toy.frames[1::9], toy.classes[1::9])), replace(SHORT, patience=9)
    checkpoint, steps = Checkpoint(tmp_path / "state", "run", interval=0), []

    def failing(frames, generator):
        steps.append(len(frames))
        if len(steps) == 26:
            raise KeyboardInterrupt
        return VIEWS.weak(frames, generator)

    with pytest.raises(KeyboardInterrupt):
        train(other_pair(), data, replace(VIEWS, weak=failing), settings, checkpoint=checkpoint)
    history = train(resumed := other_pair(), data, replace(VIEWS, weak=failing), settings, checkpoint=checkpoint)
    assert len(steps) == 41
    assert history == train(unbroken := other_pair(), data, VIEWS, settings)
    assert resumed[1].weight.equal(unbroken[1].weight)


def test_early_stopping_keeps_the_best_epoch(toy):
    wrong = (toy.frames[::50], (toy.classes[::50] + 1) % 4)  # learning makes this loss worse
    settings = replace(RECIPES["paper"].settings, epoch_steps=5, labelled_batch=16, unlabelled_batch=4, patience=3)
    history = train(students := other_pair(), few_labels(toy, validation=wrong), VIEWS, settings)
    losses = [record["validation_loss"] for record in history]
    assert len(losses) == np.argmin(losses) + 1 + 4
    kept = labelled_loss(predict_logits(students, wrong[0], CPU), torch.tensor(wrong[1]))
    assert kept.item() == pytest.approx(min(losses))


def test_labelled_batches_are_balanced_and_unlabelled_passes_complete():
    frames = np.arange(10, dtype=np.float16)[:, None, None]
    batches = Batches(TrainingData(frames, np.array([3] * 9 + [0]), frames), CPU, seed=0)
    drawn, classes = batches.labelled(2000, torch.Generator().manual_seed(0))
    assert (classes == 0).float().mean().item() == pytest.approx(0.5, abs=0.05)
    assert (drawn.flatten() == 9).equal(classes == 0)
    passes = torch.cat([batches.unlabelled(first, 4)[0] for first in range(0, 20, 4)]).reshape(2, 10)
    assert passes.sort().values.tolist() == [list(range(10))] * 2
    assert not passes[0].equal(passes[1])


def test_a_diverging_run_says_so(toy):
    with pytest.raises(AmrError, match="the loss is nan"):
        train(other_pair(), few_labels(toy), VIEWS, replace(SHORT, learning_rate=1e30))


def test_foreign_newer_and_damaged_checkpoints_are_refused(tmp_path, monkeypatch):
    checkpoint = Checkpoint(tmp_path / "state", "mine")
    checkpoint.write({"group": {"weight": torch.ones(2)}}, {})
    with pytest.raises(AmrError, match="other data or settings"):
        replace(checkpoint, identity="theirs").read()
    monkeypatch.setattr(
        checkpoint_module, "CHECKPOINT_FILE", checkpoint_module.CHECKPOINT_FILE._replace(format_version=0)
    )
    with pytest.raises(AmrError, match="upgrade"):
        checkpoint.read()
    checkpoint.path.write_bytes(checkpoint.path.read_bytes()[:-3])
    with pytest.raises(AmrError, match="not a whole checkpoint"):
        checkpoint.read()


def test_training_imports_without_gnu_radio():
    modules = ", ".join(f"gnuradio.amr.training.{name}" for name in ("dualbranch.studies", "readers"))
    code = f"import sys, {modules}; print('gnuradio.gr' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
