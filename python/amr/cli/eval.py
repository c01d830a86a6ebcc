"""`gr_amr eval`."""

import argparse
import json
from pathlib import Path
from typing import Any

from ..errors import AmrError
from ..io.text import printable
from .arguments import add_device, add_force, add_own_model, check_output
from .extras import require
from .warning import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a RadioML file (2016, 2018 or RML22), an .npz, or a generated .h5")
    add("--model", metavar="NAME_OR_PATH", help="default: the shipped model for that kind of dataset")
    add_own_model(parser)
    add("--split", choices=["all", "validation", "test"], default="all", help="as training splits DATA; default: all")
    add("--min-snr", type=float, metavar="DB", help="leave out weaker frames")
    add("--json", action="store_true", help="print one JSON object")
    add("--tsne", action="store_true", help="add a t-SNE map to the JSON")
    add("--plots", type=Path, metavar="FOLDER", help="draw accuracy, confusion, t-SNE and pseudo-labels there")
    add_device(parser)
    add_force(parser)


def _check_extras(options: argparse.Namespace) -> None:
    if options.tsne or options.plots:
        require("scikit-learn", *(["matplotlib"] if options.plots else []))
    if options.plots:
        from ..training.evaluation.plots import PLOTS, plot_path

        options.plots.mkdir(exist_ok=True)
        for name in PLOTS:
            check_output(plot_path(options.plots, name), options.force)


def _print(evaluation: dict[str, Any]) -> None:
    print(f"accuracy {evaluation['accuracy']:.2%} of {evaluation['examples']} {evaluation['unit']}s")
    print(f"expected calibration error {evaluation['expected_calibration_error']:.3f}")
    print(f"\n{'SNR (dB)':>10}  accuracy")
    for snr, accuracy in evaluation["by_snr"].items():
        print(f"{snr:>10}  {accuracy:8.1%}")
    print(f"\n{'label':>10}  {'recall':>8}  most often mistaken for")
    confusion = evaluation["confusion"]
    for label, counts in zip(confusion["true"], confusion["counts"], strict=True):
        others = [(count, name) for count, name in zip(counts, confusion["predicted"], strict=True) if name != label]
        count, name = max(others, default=(0, ""))
        mistake = f"  {printable(name)} ({count / sum(counts):.1%})" if count else ""
        print(f"{printable(label):>10}  {evaluation['by_label'][label]:8.1%}{mistake}")


def run(options: argparse.Namespace) -> None:
    _check_extras(options)

    import numpy as np

    from ..inference.load import load_model
    from ..models.catalogue import find_model
    from ..training.dataset import Dataset
    from ..training.evaluation.evaluate import evaluate, tsne
    from ..training.readers import open_dataset
    from ..training.report import dataset_digest, read_report
    from ..training.splits import split_dataset

    if options.model:
        find_model(options.model)  # before the wait for a large file
    dataset = open_dataset(options.data)
    if not options.model and dataset.samples_per_symbol != Dataset.samples_per_symbol:
        raise AmrError("no shipped model knows RML22; train one with `gr_amr train dualbranch`, and give --model")
    shipped = "rml2016" if dataset.frames.shape[2] == 128 else "hybrid14" if "DSSS" in dataset.labels else "field"
    model = find_model(options.model or shipped)
    classifier = load_model(model, options.device, options.labels, options.frame_length)
    report = read_report(model)
    if options.split != "all":
        dataset = dataset.take(getattr(split_dataset(dataset), options.split))
    elif report and report["run"]["dataset_sha256"] == dataset_digest(dataset):
        warn("the model was trained on this file; --split test scores only unseen frames")
    if options.min_snr is not None:
        if not options.min_snr <= (strongest := dataset.snr.max()):
            raise AmrError(f"--min-snr {options.min_snr:g} leaves no frames; give at most {strongest:g}")
        dataset = dataset.take(np.flatnonzero(dataset.snr >= options.min_snr))

    evaluation = evaluate(classifier, dataset)
    evaluation["pseudo_labels"] = [record for record in (report or {}).get("history", []) if "pseudo_labels" in record]
    if options.tsne or options.plots:
        evaluation["tsne"] = tsne(model, classifier, dataset, np.random.default_rng(0))
    if options.plots:
        from ..training.evaluation.plots import write_plots

        write_plots(evaluation, options.plots)
    if options.json:
        print(json.dumps(evaluation))
    else:
        _print(evaluation)
