"""SIGKILL at random moments of training and of annotating: ./run python benchmarks/kills.py [--kills N]

Each job writes its file over and over, so that many of the kills fall inside a write.
"""

import argparse
import json
import multiprocessing
import os
import signal
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from gnuradio.amr.cli.main import main as gr_amr
from gnuradio.amr.io.annotations import annotate, user_labels
from gnuradio.amr.io.recording import open_recording
from gnuradio.amr.training.checkpoint import CHECKPOINT_FILE, Checkpoint
from gnuradio.amr.training.fitting import Schedule, fit

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["gnuradio.amr.training.dualbranch.experiment", "torch._dynamo"])  # slow imports
STEPS_FOR_EACH_KILL = 6
ANNOTATIONS = (100, 200)


def _quietly(job: Callable[..., None], *arguments: Any) -> None:
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    torch.set_num_threads(1)
    job(*arguments)


def _started(job: Callable[..., None], *arguments: Any) -> Any:
    process = PROCESSES.Process(target=_quietly, args=[job, *arguments])
    process.start()
    return process


def _kill(process: Any, path: Path, rng: np.random.Generator) -> bool:
    """At a random moment between two writes of `path`. False if the process ended first."""

    def version() -> int | None:
        try:
            return path.stat().st_mtime_ns
        except FileNotFoundError:
            return None

    def next_write() -> float:
        before = version()
        while process.is_alive() and version() == before:
            time.sleep(0.0005)
        return time.monotonic()

    first = next_write()
    time.sleep(rng.uniform(0, next_write() - first))
    process.kill()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL), f"the job failed with status {process.exitcode}"
    return process.exitcode != 0


def train_students(folder: Path, steps: int) -> None:
    """`gr_amr train dualbranch`, with a checkpoint at every step."""
    os.chdir(folder)
    frames = np.random.default_rng(0).standard_normal((40, 2, 128))
    np.savez("data.npz", X=frames, mod=["A", "B"] * 20, snr=np.zeros(40))
    words = f"train dualbranch data.npz -o model --labels 4 --batch 8 --epochs {steps} --epoch-steps 1 --device cpu"
    with patch.object(Checkpoint, "beside", lambda _, run: Checkpoint(Path("model.checkpoint"), run, interval=0)):
        raise SystemExit(gr_amr([*words.split(), "--force"]))


def train_supervised(folder: Path, steps: int) -> None:
    """The loop of `gr_amr train field`, `hybrid14` and `paper`, on a small network."""
    torch.manual_seed(0)
    network, inputs = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(256, 256)), torch.randn(32, 256)
    checkpoint, schedule = Checkpoint(folder / "model.checkpoint", "kills"), Schedule(8, 0.01, steps)
    fit("kills", network, lambda rows: network(inputs[rows]).square().mean(), torch.arange(32), schedule, checkpoint)
    CHECKPOINT_FILE.write(folder / "model", network.state_dict(), {})
    checkpoint.remove()


def kill_training(job: Callable[[Path, int], None], folder: Path, kills: int, rng: np.random.Generator) -> None:
    """Each checkpoint must open and be further on than the last, and the model must be an unbroken run's."""
    steps, model, checkpoint = STEPS_FOR_EACH_KILL * kills, folder / "model", folder / "model.checkpoint"
    _started(job, folder, steps).join()
    unbroken, reached = model.read_bytes(), 0
    while kills:
        if _kill(_started(job, folder, steps), checkpoint, rng) and checkpoint.exists():
            state = CHECKPOINT_FILE.read(checkpoint)[1]["state"]
            step = state.get("epochs") or state["position"]["step"]
            assert step > reached, "training began again"
            kills, reached = kills - 1, step
        else:
            reached = 0
        assert model.read_bytes() == unbroken
    model.unlink()
    _started(job, folder, steps).join()
    assert model.read_bytes() == unbroken


def keep_annotating(path: Path) -> None:
    keys = ("start", "duration", "frequency", "bandwidth", "confidence", "snr_db", "power_db", "symbol_rate")
    result: Any = {"label": "FM", **dict.fromkeys(keys, 1e-4)}
    for count in cycle(ANNOTATIONS):
        annotate(path, open_recording(path), [result] * count)


def kill_annotating(folder: Path, kills: int, rng: np.random.Generator) -> None:
    """The metadata must hold one whole set of annotations, and the user's own."""
    path, header = folder / "a.sigmf-meta", {"core:datatype": "cf32_le", "core:sample_rate": 1e6}
    np.zeros(1000, np.complex64).tofile(folder / "a.sigmf-data")
    path.write_text(json.dumps({"global": header, "annotations": [{"core:sample_start": 0, "core:label": "mine"}]}))
    for _ in range(kills):
        assert _kill(_started(keep_annotating, path), path, rng)
        assert len(json.loads(path.read_text())["annotations"]) - 1 in ANNOTATIONS
        assert [annotation.label for annotation in user_labels(path)] == ["mine"]


TRIALS: dict[str, Callable[[Path, int, np.random.Generator], None]] = {
    "DualBranch training": partial(kill_training, train_students),
    "supervised training": partial(kill_training, train_supervised),
    "annotating": kill_annotating,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    kills = parser.parse_args().kills
    for name, trial in TRIALS.items():
        with tempfile.TemporaryDirectory() as folder:
            trial(Path(folder), kills, np.random.default_rng(0))
            inside = len(list(Path(folder).glob(".*.partial")))
            print(f"{name}: {kills} kills, {inside} of them inside a write; no damage", flush=True)


if __name__ == "__main__":
    main()
