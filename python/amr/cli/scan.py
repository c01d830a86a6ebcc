"""`gr_amr scan`."""

import argparse
from pathlib import Path

from ..io.recording import open_recording
from ..io.text import ResultPrinter
from .scanning import add_scanning_arguments, detector_settings, use_one_thread


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="raw IQ, WAV or SigMF")
    add_scanning_arguments(parser)


def run(options: argparse.Namespace) -> None:
    recording = open_recording(options.file, options.rate, options.freq, options.format)
    use_one_thread()
    from ..inference.load import load_model
    from ..inference.scan import in_order, scan_chunks

    settings = detector_settings(options, recording.sample_rate, recording.center_freq)
    results = in_order(scan_chunks(recording.chunks(), load_model(options.model, options.device), **settings))
    printer = ResultPrinter(options.json)
    for result in results:
        printer.print(result)
