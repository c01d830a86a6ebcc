import os
import shutil
import subprocess
import sys

import pytest
from radio import ROOT

EXPECTED = {
    "scanner": ["(label . MSK)", "(label . carrier)"],
    "signal_detector": ["(label . MSK)", "(label . carrier)"],
    "param_extract": ["(bandwidth_3db . "],
    "hybrid_classifier": ["(label . MSK)"],
    "dualbranch_classifier": ["FSK)"],
}


@pytest.mark.parametrize("block", sorted(path.name[4:].split(".")[0] for path in ROOT.glob("grc/*.block.yml")))
def test_each_blocks_example_compiles_and_runs_to_its_end(block, tmp_path):
    environment = {**os.environ, "GRC_BLOCKS_PATH": str(ROOT / "grc"), "XDG_CACHE_HOME": str(tmp_path)}
    compiler = [sys.executable, shutil.which("grcc"), "-o", tmp_path, ROOT / f"examples/{block}.grc"]
    compiled = subprocess.run(compiler, env=environment, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout + compiled.stderr
    done = subprocess.run(
        [sys.executable, tmp_path / f"{block}_example.py"], capture_output=True, text=True, timeout=100
    )
    assert done.returncode == 0, done.stderr
    assert all(text in done.stdout for text in EXPECTED[block]), done.stdout
