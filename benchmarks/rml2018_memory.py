"""The peak memory of training and evaluating on a file with RadioML 2018.01A's layout and full size.

./run python benchmarks/rml2018_memory.py FOLDER    # it needs 22 GB there

The frames are noise, so the accuracy means nothing. Training is cut short, since its memory does not grow.
"""

import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import h5py
import numpy as np

from gnuradio.amr.training.readers.rml2018 import LABELS

SNRS, PER_CELL, LENGTH = range(-20, 32, 2), 4096, 1024


def write(path: Path) -> None:
    cell = np.random.default_rng(0).standard_normal((PER_CELL, LENGTH, 2), np.float32)
    count = len(LABELS) * len(SNRS) * PER_CELL
    with h5py.File(path, "w") as file:
        frames = file.create_dataset("X", (count, LENGTH, 2), np.float32)
        one_hot, snrs = (file.create_dataset(name, (count, size), int) for name, size in (("Y", len(LABELS)), ("Z", 1)))
        for index, (label, snr) in enumerate(product(LABELS, SNRS)):
            rows = slice(index * PER_CELL, (index + 1) * PER_CELL)
            frames[rows], snrs[rows] = cell, np.full((PER_CELL, 1), snr)
            one_hot[rows] = np.tile(np.array(LABELS) == label, (PER_CELL, 1))


def measure(*words: str | Path) -> None:
    process = subprocess.Popen([sys.executable, "-m", "gnuradio.amr", *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words[0]} failed")
    print(f"{words[0]}: {usage.ru_maxrss * 1024 / 1e9:.2f} GB, {usage.ru_utime + usage.ru_stime:.0f} CPU s", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory(dir=sys.argv[1]) as folder:
        data, model = Path(folder, "2018.hdf5"), Path(folder, "model.safetensors")
        write(data)
        measure("train", "dualbranch", data, "--epochs", "2", "-o", model)
        measure("eval", data, "--model", model, "--split", "test")


if __name__ == "__main__":
    main()
