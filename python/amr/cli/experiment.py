"""`gr_amr experiment`."""

import argparse
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from ..models.catalogue import find_model
from ..training.hybrid14.experiments import EXPERIMENTS, experiment
from .arguments import add_device, add_force, check_output, count, seed
from .extras import require


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", choices=EXPERIMENTS, help="; ".join(f"{name}: {summary}" for name, summary in EXPERIMENTS.items()))
    add("--models", nargs="+", default=["hybrid14"], metavar="NAME_OR_PATH", help="default: hybrid14")
    add("--data", type=Path, metavar="FOLDER", help="keep the generated datasets there, and use those it has")
    add("--train-per-cell", type=count, default=400, metavar="N", help="default: 400")
    add("--test-per-cell", type=count, default=300, metavar="N", help="default: 300, which is 29,400 frames")
    add("--epochs", type=count, default=20, help="of the networks that it trains; default: 20")
    add("--seed", type=seed, default=0, help="default: 0")
    add("--json", action="store_true", help="print one JSON object for each chart")
    add("--plots", type=Path, metavar="FOLDER", help="draw the charts there")
    add_device(parser)
    add_force(parser)


def run(options: argparse.Namespace) -> None:
    from ..training.hybrid14.experiments.charts import as_tables, draw
    from ..training.hybrid14.experiments.setting import Setting

    require("scikit-learn", *(["matplotlib"] if options.plots else []))
    for model in options.models:
        find_model(model)
    for folder in filter(None, [options.data, options.plots]):
        folder.mkdir(exist_ok=True)
    for earlier in options.plots.glob(f"{options.name}-*.png") if options.plots else []:
        check_output(earlier, options.force)
    with tempfile.TemporaryDirectory() as scratch:
        scale = options.train_per_cell, options.test_per_cell, options.epochs, options.seed
        setting = Setting(options.data or Path(scratch), options.models, *scale, options.device)
        for number, chart in enumerate(experiment(options.name)(setting), 1):
            print(json.dumps(asdict(chart)) if options.json else as_tables(chart), flush=True)
            if options.plots and chart.curves:
                draw(chart, options.plots / f"{options.name}-{number}.png")
