"""Arguments that several commands share."""

import argparse
from pathlib import Path

from ..errors import AmrError


def count(text: str) -> int:
    """A whole number from 1 up."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto", help="default: auto")


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")


def check_output(path: Path, force: bool) -> None:
    """Refuse, before any long work, an output that cannot be written or would replace a file unasked."""
    if not path.parent.is_dir():
        raise AmrError(f"cannot write {path}: {path.parent} is not a folder")
    if path.exists() and not force:
        raise AmrError(f"{path} exists; choose another name or give --force")
