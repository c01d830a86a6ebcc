"""`gr_amr adapt`."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from ..io.sample_formats import FORMATS
from ..io.text import printable
from ..units import hertz
from .arguments import add_force, check_output, command_without_folders, seed
from .warning import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "labelled",
        type=Path,
        nargs="+",
        metavar="LABELLED",
        help="a folder with a sub-folder of recordings for each class, or SigMF recordings with your annotations",
    )
    parser.add_argument(
        "--unlabelled", type=Path, action="append", default=[], metavar="DIR", help="more recordings; may be repeated"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="such as mine.safetensors")
    parser.add_argument("--keep-builtin", action="store_true", help="also name the modulations that `field` names")
    parser.add_argument("--rate", type=hertz, metavar="HZ", help="sample rate of the recordings that do not say it")
    parser.add_argument(
        "--format", type=str.lower, choices=FORMATS, help="sample type of raw files whose names do not say"
    )
    parser.add_argument("--seed", type=seed, default=0, help="default: 0")
    add_force(parser)


def run(options: argparse.Namespace) -> None:
    check_output(options.output, options.force)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # before torch loads; on batches this small its threads only spin
    from ..training.adapt.sources import Opener

    opener = Opener(warn, options.rate, options.format)
    sources = opener.labelled(options.labelled, options.unlabelled)
    sources += opener.unlabelled(options.unlabelled, sources)
    from ..models.model_file import write_model
    from ..training.adapt.recipe import adapt
    from ..training.adapt.summary import summary

    outcome = adapt(sources, options.keep_builtin, options.seed, warn)
    write_model(options.output, outcome.network, replace(outcome.info, command=command_without_folders(options)))
    print(*summary(outcome), printable(f"Wrote {options.output}; give it to scan or live as --model."), sep="\n")
