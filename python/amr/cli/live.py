"""`gr_amr live`."""

import argparse
from pathlib import Path
from typing import Any

from ..errors import AmrError
from ..io.recording import open_recording
from .reporting import add_output_arguments, check_outputs, reporting
from .scanning import add_scanning_arguments, detector_settings, use_one_thread

RADIO_RATE = 2.048e6  # Hz; nearly every radio has it


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a recording, or a SoapySDR device string such as driver=rtlsdr"
    )
    add_scanning_arguments(parser)
    add_output_arguments(parser)
    parser.add_argument("--gain", type=float, metavar="DB", help="of a radio; default: automatic")
    parser.add_argument("--antenna", metavar="NAME", help="of a radio")
    parser.add_argument("--realtime", action="store_true", help="play a recording at its own speed")


def _source(options: argparse.Namespace) -> tuple[Any, float, float]:
    """The block, its sample rate and its centre frequency."""
    from ..blocks.radio_source import radio_source
    from ..blocks.recording_source import recording_source

    if "=" not in options.source or Path(options.source).exists():
        recording = open_recording(Path(options.source), options.rate, options.freq, options.format)
        return recording_source(recording), recording.sample_rate, recording.center_freq
    if options.freq is None:
        raise AmrError(f"give --freq in Hz to tune the radio {options.source!r}")
    radio = radio_source(options.source, options.rate or RADIO_RATE, options.freq, options.gain, options.antenna)
    return radio, radio.get_sample_rate(0), radio.get_frequency(0)


def run(options: argparse.Namespace) -> None:
    use_one_thread()
    check_outputs(options)
    from gnuradio import blocks, gr

    from ..blocks.scanner import scanner

    source, rate, frequency = _source(options)
    scanning = scanner(model=options.model, device=options.device, **detector_settings(options, rate, frequency))
    pace = [blocks.throttle(gr.sizeof_gr_complex, rate)] if options.realtime else []
    graph = gr.top_block()
    graph.connect(source, *pace, scanning)
    with reporting(options, [], live=True) as write:
        scanning.classifier.listeners.append(write)
        graph.run()  # until the end of the recording, an error, or Ctrl-C
    if error := scanning.classifier.error or getattr(source, "error", None):
        raise error
