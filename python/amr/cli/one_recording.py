"""What `inspect` and `extract` share: scanning one recording, then reading it again for the chosen signals."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from ..dsp.cutter import Piece, cut_signals
from ..errors import AmrError
from ..io.recording import Recording, open_recording
from ..io.spool import Spooler
from ..io.timeline import Timeline
from ..results import Result
from ..units import iso_time
from .reporting import warn_of_reading
from .scanning import add_scanning_arguments, detector_settings, receiver_settings, selection


def add_recording_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a recording")
    add_scanning_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def opened(options: argparse.Namespace) -> Recording:
    selection(options)  # a bad rule need not wait for the scan
    if options.file == Path("-") or options.file.is_dir():
        raise AmrError(f"{options.file} is not one recording; this command reads a file twice")
    recording = open_recording(options.file, options.rate, options.freq, options.format, **receiver_settings(options))
    warn_of_reading(options.file, recording)
    return recording


def scanned(recording: Recording, options: argparse.Namespace, runners_up: bool = False) -> list[Result]:
    """All signals, whatever `--where` says."""
    from ..inference.load import load_model
    from ..inference.scan import in_order, scan_chunks

    classifier = load_model(options.model, options.device, options.labels, options.frame_length)
    settings = detector_settings(options, recording.sample_rate, recording.center_freq)
    results = in_order(scan_chunks(recording.stream(), classifier, runners_up=runners_up, **settings))
    timeline = Timeline(recording.dwells())
    return [{**result, "time": iso_time(result["start"], timeline.at(result["start"]).epoch)} for result in results]


def whole_cuts(
    recording: Recording, results: list[Result], folder: Path | None = None, out_rate: float | None = None
) -> Iterator[Piece]:
    """As their signals end. Long ones wait in `folder`, or in the system's temporary one."""
    pieces = cut_signals(results, recording.stream(), recording.sample_rate, recording.center_freq, out_rate)
    return Spooler(folder).whole(pieces)
