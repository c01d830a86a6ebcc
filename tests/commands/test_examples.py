"""The blocks' descriptions and the examples, through GNU Radio Companion's own compiler."""

import os
import shutil
import subprocess
import sys

import pytest
from radio import ROOT

PRINTED = {
    "scanner": ["(label . MSK)", "(label . carrier)"],
    "signal_detector": ["(label . MSK)", "(label . carrier)"],
    "param_extract": ["(bandwidth_3db . "],
    "hybrid_classifier": ["(label . MSK)"],
    "dualbranch_classifier": ["FSK)"],
    "tuned_channel": ["(label . QPSK)"],
}
SHOWN = {"simulated_band": "QPSK MSK carrier", "recording": "QPSK 2FSK OOK"}
# Runs a generated program until its list holds the labels given, moving every variable as its widgets would.
WATCH = """
import runpy, sys, time
from PyQt5.QtWidgets import QApplication
application, name = QApplication([]), sys.argv[1]
graph = runpy.run_path(name + ".py")[name]()
graph.start()
for setter in [method for method in vars(type(graph)) if method.startswith("set_")]:
    getattr(graph, setter)(getattr(graph, "g" + setter[1:])())
table = graph.waterfall.widget.table
while not {table.item(row, 7).text() for row in range(table.rowCount())} >= set(sys.argv[2:]):
    application.processEvents()
    time.sleep(0.02)
graph.stop()
graph.wait()
"""


def grcc(folder, *flowgraphs):
    environment = {**os.environ, "GRC_BLOCKS_PATH": str(ROOT / "grc"), "QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, shutil.which("grcc"), "-o", folder, *flowgraphs]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    done = grcc(folder, *ROOT.glob("examples/*.grc"))
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


@pytest.mark.parametrize("example", PRINTED)
def test_an_example_runs_to_its_end(compiled, example):
    done = subprocess.run(
        [sys.executable, compiled / f"{example}_example.py"], capture_output=True, text=True, timeout=100
    )
    assert done.returncode == 0, done.stderr
    assert all(text in done.stdout for text in PRINTED[example]), done.stdout


@pytest.mark.parametrize("example", SHOWN)
def test_an_example_shows_its_signals(compiled, example, band):
    pytest.importorskip("PyQt5")
    band.tofile(compiled / "band_433.92M_2400k.cf32")
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(compiled)}
    command = [sys.executable, "-c", WATCH, f"{example}_example", *SHOWN[example].split()]
    done = subprocess.run(command, cwd=compiled, env=environment, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
