import json
import os
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from gnuradio.amr.models.model_file import read_model
from gnuradio.amr.training.dualbranch.cluster import join_cluster
from gnuradio.amr.training.dualbranch.experiment import Experiment, Run
from gnuradio.amr.training.dualbranch.recipes import RECIPES
from gnuradio.amr.training.splits import split_dataset

QUICK = ["--epochs", "2", "--epoch-steps", "3", "--batch", "8", "--device", "cpu"]
LEARNS = ["--labels", "5", "--epochs", "3", "--epoch-steps", "50", "--batch", "32", "--device", "cpu"]

# The command, with a checkpoint at every step, in a process that kills itself after the fourth.
KILLED = """
import os, signal, sys
from gnuradio.amr.cli.main import main
from gnuradio.amr.training.checkpoint import Checkpoint
write = Checkpoint.write
def write_then_die(self, groups, state):
    write(self, groups, state)
    if state["position"]["step"] == 4:
        os.kill(os.getpid(), signal.SIGKILL)
Checkpoint.write, Checkpoint.interval = write_then_die, property(lambda _: 0, lambda *_: None)
main(sys.argv[1:])
"""


def same_weights(first, second):
    first, second = (read_model(path)[0].state_dict() for path in (first, second))
    return all(first[name].equal(second[name]) for name in first)


def test_a_trained_model_scores_the_same_in_eval(gr_amr, toy_file, tmp_path):
    model = tmp_path / "model.safetensors"
    report = json.loads(gr_amr("train", "dualbranch", toy_file, f"--output={model}", *LEARNS, "--json")[1])
    evaluation = json.loads(gr_amr("eval", toy_file, "--model", model, "--split", "test", "--json")[1])
    assert evaluation["accuracy"] == report["test"]["accuracy"] > 0.9
    assert evaluation["pseudo_labels"] == report["history"]
    assert "trained on this file" in gr_amr("eval", toy_file, "--model", model)[2]
    assert read_model(model)[1].command.startswith("gr_amr train dualbranch toy.h5 --output model.safetensors --labels")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.safetensors", "model.training.json"]


def test_the_default_recipe_never_looks_at_validation_or_test_frames(toy, tmp_path):
    held_out = np.setdiff1d(np.arange(len(toy)), np.concatenate(split_dataset(toy).train))
    spoilt = replace(toy, frames=toy.frames.copy())
    spoilt.frames[held_out] = 1
    recipe = RECIPES["default"].with_settings(epochs=2, epoch_steps=3)
    with join_cluster("cpu") as cluster:
        for name, dataset in {"whole": toy, "spoilt": spoilt}.items():
            report = Experiment(dataset, cluster).run(Run(recipe, 2, 0, tmp_path / name))
            assert "validation_loss" not in report["history"][0]
    assert same_weights(tmp_path / "whole", tmp_path / "spoilt")


def test_a_killed_run_resumes_to_the_same_model(gr_amr, toy_file, tmp_path):
    command = ["train", "dualbranch", toy_file, "--labels", "2", *QUICK, "-o"]
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    killed = subprocess.run([sys.executable, "-c", KILLED, *command, tmp_path / "killed"], env=environment)
    assert killed.returncode == -9
    assert "other data or settings" in gr_amr(*command, tmp_path / "killed", "--seed", 1)[2]
    assert "resumed" in gr_amr(*command, tmp_path / "killed")[2]
    gr_amr(*command, tmp_path / "unbroken")
    assert same_weights(tmp_path / "killed", tmp_path / "unbroken")


def test_two_processes_train_one_model(toy_file, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = ["torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    command = ["-m", "gnuradio.amr", "train", "dualbranch", toy_file, "-o", tmp_path / "model", *LEARNS, "--json"]
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    report = json.loads(subprocess.check_output([sys.executable, "-m", *torchrun, *command], env=environment))
    assert min(report["test"]["student_accuracy"]) > 0.9
    last = report["history"][-1]
    assert last["pseudo_labels"] / last["pseudo_label_share"] == pytest.approx(50 * 32)  # both halves of each batch


def test_the_table_and_the_ablation_share_their_finished_runs(gr_amr, toy_file, tmp_path):
    command = ["train", "dualbranch", toy_file, "-o", tmp_path / "runs", *QUICK, "--seeds", 2]
    rows = json.loads(gr_amr(*command, "--table", 2, "--json")[1])["rows"]
    entries = [("labels-only", 2), ("paper-loss", 2), ("default", 2), ("labels-only", None)]
    assert [(row["method"], row["labels_per_cell"]) for row in rows] == entries
    assert rows[2]["share_of_supervised"] == pytest.approx(np.mean(rows[2]["by_seed"]) / np.mean(rows[3]["by_seed"]))
    assert rows[2]["deviation"] == pytest.approx(np.std(rows[2]["by_seed"], ddof=1))

    _, table, progress = gr_amr(*command, "--ablation", "--labels", 2)
    methods = ["labels-only", "dual-student", "dual-student+stability", "default"]
    assert [line.split()[1] for line in table.splitlines()[1:]] == methods
    assert progress.count("100%") == 4
    unfiltered = json.loads((tmp_path / "runs" / "dual-student_labels-2_seed-0.training.json").read_text())
    assert unfiltered["history"][0]["pseudo_label_share"] == 1


def test_the_paper_recipe_validates_and_obeys_the_switches(gr_amr, toy_file, tmp_path):
    words = ["--recipe", "paper", "--labels", 2, "--epochs", 1, "--epoch-steps", 1, "--batch", 2, "--no-stability"]
    report = json.loads(gr_amr("train", "dualbranch", toy_file, "-o", tmp_path / "model", *words, "--json")[1])
    assert report["history"][0]["validation_loss"] > 0
    assert report["history"][0]["pseudo_label_share"] == 1
    assert read_model(tmp_path / "model")[1].config["backbone"] == "mcldnn"


@pytest.mark.parametrize("name", ["model.safetensors", "model.training.json"])
def test_a_file_is_replaced_only_with_force(gr_amr, toy_file, tmp_path, name):
    (tmp_path / name).write_text("mine")
    command = ["train", "dualbranch", toy_file, "-o", tmp_path / "model.safetensors", "--labels", 2, *QUICK]
    assert "--force" in gr_amr(*command)[2]
    assert (tmp_path / name).read_text() == "mine"
    assert gr_amr(*command, "--force")[0] == 0
    assert (tmp_path / name).read_bytes() != b"mine"


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--labels", 70], "at most 69"),
        (["--table", 2, 70], "at most 69"),
        (["--seed", -1], "--seed: -1 is not from 0"),
        (["--recipe", "mine"], "'mine'"),
        (["--seeds", 2], "needs --table"),
        (["--batch", 10**9], "1000000000"),
        (["--table", "--no-stability"], "switches"),
        (["--labels", 2, "--samples-per-symbol", 100], "100"),
        (["--table", 2, "--recipe", "paper", "--samples-per-symbol", "nan"], "nan"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(gr_amr, toy_file, tmp_path, words, complaint):
    status, _, error = gr_amr("train", "dualbranch", toy_file, "-o", tmp_path / "out", *words)
    assert (status, error.count("\n")) == (1, 1)
    assert complaint in error
    assert not list(tmp_path.iterdir())
