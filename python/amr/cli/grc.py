"""`gr_amr grc`."""

import argparse
import os
import shutil
import site
import sys
from pathlib import Path

from ..errors import AmrError

PACKAGE = Path(__file__).parents[1]
BLOCKS, SITE = PACKAGE / "grc", PACKAGE.parents[1]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE.grc")


def run(options: argparse.Namespace) -> None:
    """GRC never looks for blocks in a venv, and runs flowgraphs on the interpreter that started it."""
    if (companion := shutil.which("gnuradio-companion")) is None:
        raise AmrError("gnuradio-companion is not on the PATH; install it, or activate GNU Radio's environment")
    environment = dict(os.environ)
    folders = {"GRC_BLOCKS_PATH": BLOCKS.resolve()}
    if str(SITE) not in site.getsitepackages():
        folders["PYTHONPATH"] = SITE
    for name, folder in folders.items():
        environment[name] = os.pathsep.join(filter(None, [environment.get(name), str(folder)]))
    os.execve(sys.executable, [sys.executable, companion, *options.files], environment)
