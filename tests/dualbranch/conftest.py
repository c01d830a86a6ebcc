"""Small datasets for the DualBranch tests, made without GNU Radio."""

from pathlib import Path

import numpy as np
import pytest
import torch

from gnuradio.amr.cli.main import main
from gnuradio.amr.training.dataset import Dataset, write_dataset

GENUINE = Path(__file__).parents[3] / "shared" / "data" / "radioml"
POINTS = {"BPSK": [1, -1], "QPSK": [1, 1j, -1, -1j], "carrier": [1], "noise": [0]}


@pytest.fixture(autouse=True)
def one_thread():
    """These networks are too small to gain from threads, and busy cores make torch's threads crawl."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def genuine():
    if not GENUINE.is_dir():
        pytest.skip("no genuine RadioML frames here")
    return GENUINE


@pytest.fixture(scope="session")
def toy():
    """Four easy classes at two SNRs, 100 frames a cell."""
    rng, cells = np.random.default_rng(0), []
    for points in POINTS.values():
        for snr in (10, 20):
            signal = rng.choice(points, (100, 16)).repeat(8, axis=1) * np.exp(2j * np.pi * rng.random((100, 1)))
            cells.append(np.stack([signal.real, signal.imag], 1) + rng.normal(0, 10 ** (-snr / 20), (100, 2, 128)))
    snr = np.tile(np.repeat(np.float32([10, 20]), 100), len(POINTS))
    return Dataset(np.concatenate(cells, dtype=np.float32), np.arange(len(POINTS)).repeat(200), snr, list(POINTS))


@pytest.fixture(scope="session")
def toy_file(toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "toy.h5"
    write_dataset(path, [toy])
    return path


@pytest.fixture
def gr_amr(capsys):
    """Runs a command in this process, and gives its status, stdout and stderr."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run
