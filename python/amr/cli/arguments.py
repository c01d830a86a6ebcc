"""Arguments that several commands share."""

import argparse
import math
import re
from importlib.util import find_spec
from pathlib import Path

from ..errors import AmrError


def count(text: str) -> int:
    """A whole number from 1 up."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def hertz(text: str) -> float:
    """A number, with k, M or G after it as rtl_sdr allows."""
    if found := re.fullmatch(r"(.*\d)\s*([kKMG])(?:Hz)?", text):
        return float(found[1]) * 1000 ** ("KMG".index(found[2].upper()) + 1)
    return float(text.removesuffix("Hz"))


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number of seconds above 0")
    return float(text)


def require(option: str, *modules: str) -> None:
    """Refuse an option whose optional packages are missing."""
    if missing := [module for module in modules if not find_spec(module)]:
        raise AmrError(f"{option} needs {' and '.join(missing)}; `gr_amr doctor` prints the command to install it")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto", help="default: auto")


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")


def check_output(path: Path, force: bool) -> None:
    """Refuse, before any long work, an output that cannot be written or would replace a file unasked."""
    if not path.parent.is_dir():
        raise AmrError(f"cannot write {path}: {path.parent} is not a folder")
    if (path.exists() or path.is_symlink()) and not force:
        raise AmrError(f"{path} exists; choose another name or give --force")
