"""Recordings of classes that `field` lacks, made in NumPy and independent of the project's generator."""

import contextlib
import io

import numpy as np
import pytest
from radio import fsk, noise, placed, psk, shaped

from gnuradio.amr.cli.main import main

RATE = 250e3


def sweeps(rng, count, sps, direction):
    period = int(rng.integers(100, 200)) * sps
    return np.exp(2j * np.pi * np.cumsum(direction * (np.arange(count) % period / period - 0.5)) / sps)


def amplitudes(rng, count, sps):
    return shaped(rng.integers(1, 5, count // sps + 1) + 0j, sps)[:count]


# Each takes a generator, a length and the samples in 1 ÷ bandwidth.
KINDS = {
    "eight tones": lambda rng, count, sps: fsk(rng, count, 8 * sps, 1, 8),
    "five phases": lambda rng, count, sps: psk(rng, count, sps, 5),
    "amplitudes": amplitudes,
    "rising": lambda rng, count, sps: sweeps(rng, count, sps, 1),
    "falling": lambda rng, count, sps: sweeps(rng, count, sps, -1),
    "QPSK": psk,
}


class Studio:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def signal(self, kind, frequency=None, snr_db=None, count=24_000):
        rng = self.rng
        sps = int(rng.integers(6, 11))
        frequency = rng.choice([-1, 1]) * rng.uniform(0.12, 0.3) if frequency is None else frequency
        return placed(KINDS[kind](rng, count, sps), frequency, 1 / sps, snr_db or rng.uniform(14, 26))

    def received(self, air):
        return ((air + noise(self.rng, len(air))) / 100).astype(np.complex64)

    def recording(self, kind):
        return self.received(self.signal(kind))

    def save(self, path, samples):
        path.parent.mkdir(parents=True, exist_ok=True)
        samples.tofile(path)

    def fill(self, folder, kind, count):
        for number in range(count):
            self.save(folder / f"{kind}-{number}.cf32", self.recording(kind))


@pytest.fixture
def studio():
    return Studio(1)


def command(*words):
    """The exit status of `gr_amr`, and all that it prints."""
    with contextlib.redirect_stdout(printed := io.StringIO()), contextlib.redirect_stderr(printed):
        return main([str(word) for word in words]), printed.getvalue()


@pytest.fixture(scope="session")
def gr_amr():
    return command


@pytest.fixture(scope="session")
def adapted(tmp_path_factory):
    """A model of two classes and what the command printed. A third class is among the unlabelled recordings."""
    folder, studio = tmp_path_factory.mktemp("adapted"), Studio(0)
    for name, kind in {"Töne [8]": "eight tones", "five phases": "five phases"}.items():
        studio.fill(folder / "labelled" / name, kind, 2)
        studio.fill(folder / "unlabelled", kind, 15)
    studio.fill(folder / "unlabelled", "amplitudes", 15)
    (folder / "labelled/five phases/notes.txt").write_text("from the roof")
    (folder / "labelled/.DS_Store").write_bytes(bytes(100))
    model = folder / "mine.safetensors"
    status, printed = command(
        "adapt", folder / "labelled", "--unlabelled", folder / "unlabelled", "--rate", RATE, "-o", model
    )
    assert status == 0, printed
    return model, printed
