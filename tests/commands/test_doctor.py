import re
import shutil

import pytest
from radio import ROOT

from gnuradio.amr.cli import doctor
from gnuradio.amr.cli.main import main


@pytest.fixture(autouse=True)
def no_optional_packages(monkeypatch):
    monkeypatch.setattr(doctor, "OPTIONAL", {"a feature": {"absent_module": "absent-package"}})


def test_a_sound_installation_passes_with_a_fix_for_what_is_optional(capsys, monkeypatch, tmp_path):
    shutil.copytree(ROOT / "grc", tmp_path / "old")
    (tmp_path / "old/amr_scanner.block.yml").write_text("id: amr_scanner")
    monkeypatch.setenv("GRC_BLOCKS_PATH", f"{ROOT / 'grc'}:{tmp_path / 'old'}")
    assert main(["doctor"]) == 0
    report = capsys.readouterr().out
    assert re.search(r"ok +torch .* the model runs", report) and "pip install absent-package 'numpy==" in report
    assert re.search(r"note +GRC .* another version's blocks", report)


@pytest.mark.parametrize(
    ("module", "error", "finding"),
    [
        ("torch", "OSError('libcudart')", r"FAIL +torch .*libcudart\n.*'torch>="),
        ("numpy", "ImportError", "FAIL +NumPy"),
    ],
)
def test_a_broken_package_is_named_with_its_fix(capsys, monkeypatch, tmp_path, module, error, finding):
    (tmp_path / f"{module}.py").write_text(f"raise {error}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert main(["doctor"]) == 1
    assert re.search(finding, capsys.readouterr().out)


def test_it_knows_what_the_project_requires():
    listed = re.search(r"^dependencies = \[(.*?)\]", (ROOT / "pyproject.toml").read_text(), re.DOTALL | re.MULTILINE)[1]
    assert set(re.findall(r'"([\w.]+)', listed)) == {*doctor.REQUIRED.values(), "numpy", "torch", "tomli"}
    assert doctor.TORCH in listed
