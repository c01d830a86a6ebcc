import re
import shlex
import shutil

import numpy as np
import pytest
import torch
from radio import ROOT, framer, results_of
from torch.utils.data import DataLoader

from gnuradio import amr
from gnuradio.amr.training.dataset import complex_frames
from gnuradio.amr.training.splits import split_dataset
from gnuradio.amr.training.torch_datasets import FileFrames, GeneratedFrames

TUTORIAL = (ROOT / "docs/own-network.md").read_text()
NETWORK, LOOP = re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)


def test_the_tutorial_trains_a_network_that_runs_in_a_block(gr_amr, toy, toy_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(toy_file, "data.h5")
    (tmp_path / "net.py").write_text(NETWORK)
    train, evaluate = (shlex.split(line)[1:] for line in re.search(r"```sh\n(.*?)```", TUTORIAL, re.S)[1].splitlines())
    assert gr_amr(*train, "--batch", "32")[0] == 0
    assert float(re.match(r"accuracy ([\d.]+)%", gr_amr(*evaluate)[1])[1]) > 90

    block = amr.dualbranch_classifier("net.pt", frames_per_result=1)
    results = results_of(complex_frames(toy.frames[180:200]).ravel(), framer(block), block)
    assert [result["label"] for result in results].count("BPSK") >= 18

    names = {}
    exec(LOOP, names)
    assert names["frames"].shape == (64, 2, 128) and names["frame"].shape == (2, 4096)


@pytest.mark.parametrize(
    ("source", "arch", "output", "complaint"),
    [
        (NETWORK, "net.py", "a.pt", "not FILE.py:CLASS"),
        (NETWORK, "net.py:Other", "a.pt", "no torch.nn.Module named Other"),
        (NETWORK, "net.py:Net", "a.safetensors", "ends in .pt"),
        ("import nothing_of_the_kind", "net.py:Net", "a.pt", "fails when it is run"),
        (NETWORK.replace("(32, classes)", "(32, 7)"), "net.py:Net", "a.pt", "but gives (3, 7)"),
        (NETWORK.replace("(2, 32, 32)", "(1, 32, 32)"), "net.py:Net", "a.pt", "batch × 2 × 128"),
    ],
)
def test_a_bad_network_is_refused(gr_amr, toy_file, tmp_path, monkeypatch, source, arch, output, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.py").write_text(source)
    status, _, error = gr_amr("train", "dualbranch", toy_file, "--arch", arch, "--labels", "5", "-o", output)
    assert status == 1 and complaint in error and not (tmp_path / output).exists()


def test_a_files_splits_are_those_of_the_commands(toy, toy_file):
    test, rows = FileFrames(toy_file, "test"), split_dataset(toy).test
    frames, classes = next(iter(DataLoader(test, len(test))))
    assert classes.tolist() == toy.classes[rows].tolist() and test.labels == toy.labels
    power = np.square(toy.frames[rows]).sum(axis=1, keepdims=True).mean(axis=2, keepdims=True)
    assert frames.numpy() == pytest.approx(toy.frames[rows] / power**0.5, abs=1e-5)
    assert sum(len(FileFrames(toy_file, split)) for split in ("train", "validation", "test")) <= len(toy)


@pytest.mark.parametrize("generator", ["field", "hybrid14", "rml2016"])
def test_generated_frames_repeat_within_a_split_and_not_across(generator):
    train, again, test = (GeneratedFrames(generator, split, size=300) for split in ("train", "train", "test"))
    frame, index = train[289]
    assert index == 289 % len(train.labels) and frame.square().sum(dim=0).mean() == pytest.approx(1, abs=1e-3)
    assert torch.equal(frame, again[289][0]) and not torch.equal(frame, test[289][0])
    with pytest.raises(IndexError):
        train[300]
