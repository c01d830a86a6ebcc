"""What the commands that scan have in common."""

import argparse
from typing import Any

from ..io.sample_formats import FORMATS
from ..rules import Rule
from ..units import hertz
from .arguments import add_device, add_own_model, index, recording_time


def add_scanning_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rate", type=hertz, metavar="HZ", help="such as 2.4e6 or 2.4M; default: what the file says")
    parser.add_argument("--freq", type=hertz, metavar="HZ", help="centre frequency; default: what the file says, or 0")
    parser.add_argument(
        "--format", type=str.lower, choices=FORMATS, help="sample type of a raw file; default: from its suffix"
    )
    parser.add_argument(
        "--time", type=recording_time, help="when a recording began, as 2025-01-31T12:00Z; default: what it says"
    )
    parser.add_argument("--channel", type=index, metavar="N", help="of a radio or a file with several; default: 0")
    parser.add_argument("--swap-iq", action="store_true", help="mirror the spectrum; for audio, a lower sideband")
    parser.add_argument("--ppm", type=float, default=0.0, help="how fast the radio's oscillator runs, as for rtl_sdr")
    parser.add_argument("--model", default="field", metavar="NAME_OR_PATH", help="default: field")
    add_own_model(parser)
    parser.add_argument("--threshold", type=float, metavar="DB", help="the weakest in-band SNR to report; default: -3")
    parser.add_argument("--min-bandwidth", type=hertz, metavar="HZ", help="leave out narrower signals")
    parser.add_argument("--max-bandwidth", type=hertz, metavar="HZ", help="leave out wider signals")
    add_where(parser)
    add_device(parser)


def add_where(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="RULE",
        help="report only such signals, as in 'label=OOK|2FSK,snr_db>10'; with != it is an ignore list",
    )


def selection(options: argparse.Namespace) -> Rule:
    """Every `--where` must hold."""
    return Rule(",".join(options.where))


def receiver_settings(options: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `open_recording`."""
    return {"channel": options.channel, "swap_iq": options.swap_iq, "ppm": options.ppm, "time": options.time}


def detector_settings(options: argparse.Namespace, sample_rate: float, center_freq: float) -> dict[str, Any]:
    limits = {
        "threshold_db": options.threshold,
        "min_bandwidth": options.min_bandwidth,
        "max_bandwidth": options.max_bandwidth,
    }
    given = {name: value for name, value in limits.items() if value is not None}
    return {"sample_rate": sample_rate, "center_freq": center_freq, **given}
