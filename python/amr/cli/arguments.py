"""Arguments that several commands share."""

import argparse
import math
import os
import shlex
from pathlib import Path

from ..errors import AmrError
from ..limits import plausible_time
from ..units import unix_time

LARGEST_SEED = 2**32 - 1


def count(text: str) -> int:
    """A whole number from 1 up."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def index(text: str) -> int:
    """A whole number from 0 up."""
    if int(text) < 0:
        raise argparse.ArgumentTypeError(f"{text} is not 0 or more")
    return int(text)


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def seed(text: str) -> int:
    if not 0 <= int(text) <= LARGEST_SEED:
        raise argparse.ArgumentTypeError(f"{text} is not from 0 to {LARGEST_SEED}")
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number of seconds above 0")
    return float(text)


def utc(text: str) -> float:
    """In seconds since 1970."""
    try:
        return unix_time(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def recording_time(text: str) -> float:
    if not plausible_time(utc(text)):
        raise argparse.ArgumentTypeError(f"{text} is not in the years 2000 to 2199")
    return utc(text)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto", help="default: auto")


def add_own_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--labels", type=names, metavar="A,B,...", help="the classes of your own TorchScript model")
    parser.add_argument("--frame-length", type=count, metavar="N", help="the samples that such a model takes")


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")


def command_without_folders(options: argparse.Namespace) -> str:
    """The command line to record in a model. Its folders would leak into every copy."""
    words = [part for word in options.command_line for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    words = [part for word in words for part in (["-o", word[2:]] if word[:2] == "-o" and word[2:] else [word])]
    return shlex.join(Path(word).name or word for word in words)


def check_output(path: Path, force: bool) -> None:
    """Refuse, before any long work, an output that cannot be written or would replace a file unasked."""
    if not path.parent.is_dir():
        raise AmrError(f"cannot write {path}: {path.parent} is not a folder")
    if path.is_dir():
        raise AmrError(f"cannot write {path}: it is a folder")
    if not (path.exists() or os.access(path.parent, os.W_OK)):
        raise AmrError(f"cannot write {path}: {path.parent} is read-only")
    if (path.exists() or path.is_symlink()) and not force:
        raise AmrError(f"{path} exists; choose another name or give --force")
