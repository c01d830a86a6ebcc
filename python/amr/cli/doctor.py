"""`gr_amr doctor`. It must run where little else does, so every import that can fail is tried in another process."""

import argparse
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import AmrError
from .grc import BLOCKS, SITE

OK, NOTE, FAIL = "ok", "note", "FAIL"
PIP = f"{shlex.quote(sys.executable)} -m pip install"
if sys.prefix == sys.base_prefix and Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists():
    PIP += " --user --break-system-packages"  # Debian's pip refuses otherwise; this writes only to ~/.local
TORCH = "torch>=2.4,<2.15"
REQUIRED = {name: name for name in ("h5py", "rich", "safetensors", "scipy", "soundfile", "threadpoolctl")}
REQUIRED |= {"backports.zstd": "backports.zstd", "zmq": "pyzmq"}
OPTIONAL = {  # what needs them, and the package of each module
    "the waterfall": {"PyQt5.QtWidgets": "PyQt5", "pyqtgraph": "pyqtgraph"},
    "plots": {"matplotlib": "matplotlib", "sklearn": "scikit-learn"},
    "ONNX": {name: name for name in ("onnx", "onnxruntime", "onnxscript")},
}
SOAPY_DRIVERS = """
import ctypes, pathlib
from gnuradio.soapy import soapy_python
listing, count = ctypes.CDLL(soapy_python.__file__).SoapySDR_listModules, ctypes.c_size_t()
listing.restype = ctypes.POINTER(ctypes.c_char_p)
names = [pathlib.Path(path.decode()).stem for path in listing(ctypes.byref(count))[: count.value]]
print(", ".join(sorted({name.removeprefix("lib").removesuffix("Support") for name in names})))
"""
GRC_FOLDERS = """
import inspect
from gnuradio import gr
from gnuradio.grc.core.Config import Config
prefix = {"install_prefix": gr.prefix()} if "install_prefix" in inspect.signature(Config).parameters else {}
print(*Config(gr.version(), prefs=gr.prefs(), **prefix).block_paths, sep="\\n")
"""
CLASSIFY = """
import numpy, torch
from gnuradio import amr
model = amr.load_model("field", "cpu")
model.classify(numpy.ones((1, model.frame_length), numpy.complex64))
print(torch.__version__, torch.cuda.get_device_name() if torch.cuda.is_available() else "", sep="\\n")
"""


class Finding(NamedTuple):
    state: str
    subject: str
    text: str
    fix: str = ""


class Trial(NamedTuple):
    works: bool
    output: str
    errors: str

    @property
    def cause(self) -> str:
        return (self.errors.strip().splitlines() or ["Python crashed"])[-1]


def attempt(script: str, python: str = sys.executable, with_package: bool = True) -> Trial:
    setup = f"import sys; sys.path.append({str(SITE)!r})\n" if with_package else ""
    done = subprocess.run([python, "-c", setup + script], capture_output=True, text=True, errors="replace", cwd="/")
    return Trial(done.returncode == 0, done.stdout.strip(), done.stderr)


def _missing(packages: dict[str, str]) -> list[str]:
    if attempt(f"import {', '.join(packages)}").works:
        return []
    return [package for module, package in packages.items() if not attempt(f"import {module}").works]


def _wrong_interpreter(cause: str) -> Finding:
    config = shutil.which("gnuradio-config-info")
    candidates = [str(Path(config).resolve().with_name("python3"))] if config else []
    for python in filter(shutil.which, [*candidates, "/usr/bin/python3"]):
        if attempt("import gnuradio.gr", python, with_package=False).works:
            fix = f"{python} -m venv --system-site-packages ~/amr  # then install gr-amr there"
            return Finding(FAIL, "GNU Radio", f"this Python cannot import it ({cause}), but {python} can", fix)
    return Finding(FAIL, "GNU Radio", cause, "sudo apt install gnuradio  # or activate its conda environment")


def _check_radio() -> Iterator[Finding]:
    version, is_supported = sys.version.split()[0], (3, 10) <= sys.version_info < (3, 14)
    fix = "" if is_supported else "conda create -n amr -c conda-forge gnuradio 'python<3.14'"
    yield Finding(OK if is_supported else FAIL, "Python", f"{version} at {sys.executable}", fix)
    numpy = attempt("import numpy; print(numpy.__version__)")
    radio = attempt(
        "from gnuradio import gr; import pmt; pmt.to_python(pmt.init_f32vector(1, [0])); print(gr.version())"
    )
    if radio.works:
        yield Finding(OK, "GNU Radio", radio.output)
        yield Finding(OK, "NumPy", numpy.output)
    elif not numpy.works or "numpy" in radio.errors.lower():
        major = 2 if numpy.output.startswith("1.") else 1
        text = f"GNU Radio does not work with {numpy.output}" if numpy.works else numpy.cause
        yield Finding(FAIL, "NumPy", text, f"{PIP} 'numpy=={major}.*'")
        return
    else:
        yield _wrong_interpreter(radio.cause)
        return
    pin = f"'numpy=={numpy.output.split('.')[0]}.*'"  # or pip may replace it on the way
    if missing := _missing(REQUIRED):
        yield Finding(FAIL, "packages", f"cannot import {', '.join(missing)}", f"{PIP} {' '.join(missing)} {pin}")
    detector = attempt("from gnuradio.amr import amr_python")
    if detector.works:
        yield Finding(OK, "detector", f"in {SITE / 'gnuradio/amr'}")
    else:
        fix = "build gr-amr again for this GNU Radio, with the pybind11 that `gnuradio-config-info --pybind` names"
        yield Finding(FAIL, "detector", detector.cause, fix)
    if not attempt("import gnuradio.amr", with_package=False).works:
        fix = f"export PYTHONPATH={shlex.quote(str(SITE))}${{PYTHONPATH:+:$PYTHONPATH}}"
        yield Finding(NOTE, "import", "your own programs will not find gnuradio.amr", fix)
    yield _check_soapy()
    yield _check_grc()
    for purpose, packages in OPTIONAL.items():
        if missing := _missing(packages):
            yield Finding(NOTE, "optional", f"for {purpose}: {', '.join(missing)}", f"{PIP} {' '.join(missing)} {pin}")


def _check_soapy() -> Finding:
    drivers = attempt(SOAPY_DRIVERS)
    if drivers.works and drivers.output:
        return Finding(OK, "Soapy", f"drivers: {drivers.output}")
    install = "conda install -c conda-forge" if Path(sys.base_prefix, "conda-meta").is_dir() else "sudo apt install"
    if not drivers.works:
        return Finding(NOTE, "Soapy", f"no radios: {drivers.cause}", f"{install} gnuradio")
    return Finding(NOTE, "Soapy", "no drivers for radios", f"{install} soapysdr-module-rtlsdr  # or your radio's")


def _check_grc() -> Finding:
    folders = attempt(GRC_FOLDERS)
    if not folders.works:
        return Finding(NOTE, "GRC", folders.cause, "install GNU Radio Companion")
    ours = {path.name: path.read_bytes() for path in BLOCKS.glob("*.block.yml")}
    found = {path.name: path for folder in folders.output.splitlines() for path in Path(folder).glob("amr_*.block.yml")}
    if others := [path for name, path in found.items() if path.read_bytes() != ours.get(name)]:  # the last one wins
        fix = f"rm {shlex.quote(str(others[0].parent))}/amr_*.block.yml"
        return Finding(NOTE, "GRC", f"it uses another version's blocks, from {others[0].parent}", fix)
    if len(found) < len(ours):
        fix = f"export GRC_BLOCKS_PATH={shlex.quote(str(BLOCKS))}${{GRC_BLOCKS_PATH:+:$GRC_BLOCKS_PATH}}"
        return Finding(NOTE, "GRC", "`gr_amr grc` finds the blocks, but grcc and gnuradio-companion do not", fix)
    return Finding(OK, "GRC", f"blocks in {found['amr_scanner.block.yml'].parent}")


def _check_torch() -> Iterator[Finding]:
    trial = attempt(CLASSIFY)
    if not trial.works:
        if (alone := attempt("import torch")).works:
            yield Finding(FAIL, "model", trial.cause, "mend any fault above, or install gr-amr again")
        else:
            yield Finding(FAIL, "torch", alone.cause, f"{PIP} '{TORCH}'")
        return
    version, _, card = trial.output.partition("\n")
    yield Finding(OK, "torch", f"{version}; the model runs")
    if card:
        yield Finding(OK, "CUDA", card)
    elif shutil.which("nvidia-smi"):
        fix = "replace torch with a CUDA build no newer than the CUDA version that `nvidia-smi` shows"
        yield Finding(NOTE, "CUDA", "there is an NVIDIA card, but this torch cannot use it", fix)
    else:
        yield Finding(OK, "CUDA", "no card; the CPU is used")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(options: argparse.Namespace) -> None:
    failures = 0
    for check in (_check_radio, _check_torch):
        for state, subject, text, fix in check():
            print(f"{state:<5} {subject:<10} {text}" + (f"\n{'':<12}fix: {fix}" if fix else ""), flush=True)
            failures += state == FAIL
    if failures:
        raise AmrError(f"{failures} of the checks failed")
