"""The blocks' descriptions and the examples, through GNU Radio Companion's own compiler."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from radio import ROOT

from gnuradio import amr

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


def test_the_extractor_example_saves_the_bursts(compiled, band):
    band.tofile(compiled / "band_433.92M_2400k.cf32")
    subprocess.run([sys.executable, "save_unknown_bursts_example.py"], cwd=compiled, check=True, timeout=100)
    assert len(list(compiled.glob("bursts/*.sigmf-data"))) == 3


@pytest.mark.parametrize("example", SHOWN)
def test_an_example_shows_its_signals(compiled, example, band):
    pytest.importorskip("PyQt5")
    band.tofile(compiled / "band_433.92M_2400k.cf32")
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(compiled)}
    command = [sys.executable, "-c", WATCH, f"{example}_example", *SHOWN[example].split()]
    done = subprocess.run(command, cwd=compiled, env=environment, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr


@pytest.mark.parametrize("path", sorted(ROOT.glob("grc/*.block.yml")), ids=lambda path: path.name)
def test_a_description_is_used_in_an_example_and_suits_its_block(path):
    description = yaml.safe_load(path.read_text())
    block, templates = getattr(amr, description["id"].removeprefix("amr_")), description["templates"]
    assert any(f"id: {description['id']}\n" in example.read_text() for example in ROOT.glob("examples/*.grc"))
    inspect.signature(block.__init__).bind(None, **dict.fromkeys(re.findall(r"(\w+)=\$", templates["make"])))
    setters = {name for name in dir(block) if name.startswith("set_") and f"{name[4:]}=" in templates["make"]}
    assert {callback.split("(")[0] for callback in templates.get("callbacks", [])} == setters


def test_frames_that_do_not_suit_the_model_stop_the_compiler(tmp_path):
    flowgraph = yaml.safe_load((ROOT / "examples/dualbranch_classifier.grc").read_text())
    classifier = next(block for block in flowgraph["blocks"] if block["id"] == "amr_dualbranch_classifier")
    classifier["parameters"]["frame_length"] = "256"
    (tmp_path / "wrong.grc").write_text(yaml.safe_dump(flowgraph, sort_keys=False))
    done = grcc(tmp_path, tmp_path / "wrong.grc")
    assert done.returncode and "frame_length ==" in done.stdout + done.stderr


@pytest.mark.skipif(Path(sys.prefix) != ROOT / ".venv", reason="./run would set itself up")
def test_run_gives_the_compiler_our_blocks(tmp_path):
    environment = {**os.environ, "GRC_BLOCKS_PATH": "", "QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([ROOT / "run", "grcc", "-o", tmp_path, ROOT / "examples/scanner.grc"], env=environment, check=True)
    assert "amr.scanner(" in (tmp_path / "scanner_example.py").read_text()
