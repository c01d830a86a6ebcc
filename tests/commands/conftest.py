import json

import numpy as np
import pytest
from radio import three_signals

from gnuradio.amr.cli.main import main


@pytest.fixture(scope="session")
def band():
    """0.4 s at 1 MS/s: QPSK at −300 kHz, 2FSK at 100 kHz and OOK at 350 kHz."""
    return (three_signals(np.random.default_rng(7)) / 50).astype(np.complex64)


@pytest.fixture
def recording(tmp_path, band):
    band.tofile(tmp_path / "band.cf32")
    return tmp_path / "band.cf32"


@pytest.fixture
def command(capfd):
    """Runs gr_amr with --json, and gives its status, its results and its lines on stderr."""

    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        output = capfd.readouterr()
        return status, [json.loads(line) for line in output.out.splitlines()], output.err.splitlines()

    return run
