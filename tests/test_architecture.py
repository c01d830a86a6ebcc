"""The rules of docs/architecture.md."""

import ast
import subprocess
import sys
from importlib.util import resolve_name

from radio import ROOT

PACKAGE = "gnuradio.amr"
FOLDERS = {ROOT / "python/amr": PACKAGE, ROOT / "training": f"{PACKAGE}.training"}
LAYERS = ["__main__", "cli", "bench", "training", "blocks", "gui", "monitor", "io", "inference", "systems"]
LAYERS += ["demod", "dsp", "detect", "models"]
LAYERS += ["amr_python", "atomic", "limits", "rules", "units", "results", "errors"]


def imports(source, package):
    """The parts of this package that `source` imports, in any form and at any depth."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package) + "." if hasattr(node, "level") else ""
            for name in (base + alias.name for alias in node.names):
                if f"{name}.".startswith(f"{PACKAGE}."):
                    yield [*name.split("."), "the top"][2]


def upward(source, module):
    allowed = LAYERS[LAYERS.index(module.split(".")[2]) :]
    return [layer for layer in imports(source, module.rpartition(".")[0]) if layer not in allowed]


def test_imports_point_down():
    modules = {
        ".".join([package, *path.relative_to(folder).with_suffix("").parts]): path
        for folder, package in FOLDERS.items()
        for path in folder.rglob("*.py")
    }
    del modules[f"{PACKAGE}.__init__"]
    assert len(modules) > 100
    assert {name: found for name, path in modules.items() if (found := upward(path.read_text(), name))} == {}


def test_an_upward_import_is_noticed():
    source = "from ..dsp import detector\nimport gnuradio.amr.cli.main\nfrom gnuradio import amr, gr\n"
    source += "def late():\n    from .. import blocks"
    assert upward(source, f"{PACKAGE}.io.text") == ["cli", "the top", "blocks"]


def test_a_model_can_be_loaded_before_gnu_radio():
    """Under conda, the two bring different C++ libraries."""
    script = "from gnuradio import amr; amr.load_model; from gnuradio import gr; print(gr.version())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).startswith("3.10")
