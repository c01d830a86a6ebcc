"""What the commands that scan have in common."""

import argparse
import os

from ..io.recording import FORMAT_NAMES
from .arguments import add_device


def add_scanning_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rate", type=float, metavar="HZ", help="sample rate; default: what the file says")
    parser.add_argument("--freq", type=float, metavar="HZ", help="centre frequency; default: what the file says, or 0")
    parser.add_argument("--format", choices=FORMAT_NAMES, help="sample type of a raw file; default: from its suffix")
    parser.add_argument("--model", default="field", metavar="NAME_OR_PATH", help="default: field")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument("--threshold", type=float, metavar="DB", help="the weakest in-band SNR to report; default: -3")
    parser.add_argument("--min-bandwidth", type=float, metavar="HZ", help="leave out narrower signals")
    parser.add_argument("--max-bandwidth", type=float, metavar="HZ", help="leave out wider signals")
    add_device(parser)


def detector_settings(options: argparse.Namespace, sample_rate: float, center_freq: float) -> dict[str, float]:
    limits = {
        "threshold_db": options.threshold,
        "min_bandwidth": options.min_bandwidth,
        "max_bandwidth": options.max_bandwidth,
    }
    given = {name: value for name, value in limits.items() if value is not None}
    return {"sample_rate": sample_rate, "center_freq": center_freq, **given}


def use_one_thread() -> None:
    """Call before torch is imported. Batches are small, and its idle threads would spin on the detector's core."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")
