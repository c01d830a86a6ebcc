"""`gr_amr bench`."""

import argparse
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from ..bench import BENCHMARKS, benchmark
from ..errors import AmrError

LARGEST_SCALE = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}; default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the inputs' lengths; default: 1")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="where cuda finds or generates its datasets")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def run(options: argparse.Namespace) -> None:
    if strange := [name for name in options.names if name not in BENCHMARKS]:
        raise AmrError(f"there is no benchmark {strange[0]!r}; choose from {', '.join(BENCHMARKS)}")
    if not 0 < options.scale <= LARGEST_SCALE:
        raise AmrError(f"--scale is {options.scale:g}; give above 0 and at most {LARGEST_SCALE}")
    if options.data:
        options.data.mkdir(exist_ok=True)
    if not options.json:
        print("| Measured | Value | Baseline | Unit | Ratio |\n| --- | --- | --- | --- | --- |")
    for name in options.names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            for row in benchmark(name)((name == "cuda" and options.data) or Path(folder), options.scale):
                ratio = row.value / row.baseline if row.baseline else None
                cells = [row.name, _figure(row.value), _figure(row.baseline), row.unit, _figure(ratio)]
                line = json.dumps({"benchmark": name, **asdict(row), "ratio": ratio})
                print(line if options.json else f"| {' | '.join(cells)} |", flush=True)
