"""What `live` listens to."""

import argparse
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import AmrError
from ..io.names import read_name
from ..io.recording import ASK_FOR_FORMAT
from ..io.sample_formats import FORMATS
from ..io.text import Report
from ..limits import checked_center_freq, checked_sample_rate
from .arguments import hertz, seconds
from .reporting import warn_of_damage

RADIO_RATE = 2.048e6  # Hz; nearly every radio has it


@dataclass(frozen=True)
class Source:
    blocks: list[Any]  # to connect in this order
    sample_rate: float
    center_freq: float
    duration: float = math.inf
    is_radio: bool = False
    covers: Callable[[Report], bool] = lambda result: True


def frequency_range(text: str) -> tuple[float, float]:
    low, high = map(hertz, text.split(":"))
    if not 0 <= low < high < math.inf:
        raise argparse.ArgumentTypeError(f"{text} does not run from a lower frequency to a higher one")
    return low, high


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a SoapySDR device string such as driver=rtlsdr, a recording, - for standard input, "
        "or the address of a flowgraph's ZeroMQ sink such as tcp://127.0.0.1:5555",
    )
    parser.add_argument("--realtime", action="store_true", help="play a recording at its own speed")
    radio = parser.add_argument_group("for a radio")
    radio.add_argument("--gain", type=float, metavar="DB", help="default: automatic")
    radio.add_argument("--antenna", metavar="NAME")
    radio.add_argument("--sweep", type=frequency_range, metavar="LOW:HIGH", help="step through it, such as 88M:108M")
    radio.add_argument("--dwell", type=seconds, default=1.0, metavar="S", help="at each step; default: 1")
    radio.add_argument("--settle", type=seconds, default=0.05, metavar="S", help="after a step; default: 0.05")


def _radio(options: argparse.Namespace) -> Source:
    from ..blocks.radio_source import radio_source
    from ..blocks.sweep import Sweep, sweep_centers

    if (options.freq is None) == (options.sweep is None):
        raise AmrError(f"give either --freq in Hz or --sweep LOW:HIGH to tune the radio {options.source!r}")
    rate = RADIO_RATE if options.rate is None else checked_sample_rate(options.rate)
    centers = (
        sweep_centers(options.sweep[0], options.sweep[1], rate)
        if options.sweep
        else [checked_center_freq(options.freq)]
    )
    radio = radio_source(options.source, rate, centers, options.gain, options.antenna)
    tuning = radio.get_sample_rate(0), radio.get_frequency(0)
    if not options.sweep:
        return Source([radio], *tuning, is_radio=True)
    sweep = Sweep(radio, options.sweep[0], options.sweep[1], centers, options.dwell, options.settle)
    return Source([radio, sweep], *tuning, is_radio=True, covers=sweep.covers)


def _stream(options: argparse.Namespace) -> Source:
    from ..blocks.chunk_source import ChunkSource
    from ..io.streams import read_pipe, read_zmq

    is_zmq, path = "://" in options.source, None if options.source == "-" else Path(options.source)
    named, name = read_name(Path("-" if is_zmq else options.source)), options.source if path else "standard input"
    format_name = options.format or ("cf32" if is_zmq else named.format_name)
    rate = named.sample_rate if options.rate is None else options.rate
    frequency = (named.center_freq or 0.0) if options.freq is None else options.freq
    if path is None and sys.stdin.isatty():
        raise AmrError("standard input is a terminal; pipe samples into it, as from `rtl_sdr -`")
    if format_name is None:
        raise AmrError(f"{name} does not say its sample type; {ASK_FOR_FORMAT}; rtl_sdr writes cu8")
    if rate is None:
        raise AmrError(f"{name} does not say its sample rate; give --rate in Hz")
    rate, frequency = checked_sample_rate(rate), checked_center_freq(frequency)
    items = read_zmq(options.source, FORMATS[format_name], rate) if is_zmq else read_pipe(path, FORMATS[format_name])
    return Source([ChunkSource("stream_source", items, rate if options.realtime else None)], rate, frequency)


def _recording(options: argparse.Namespace) -> Source:
    from ..blocks.recording_source import recording_source

    realtime = options.realtime or options.gui
    block = recording_source(options.source, options.rate, options.freq, options.format, realtime=realtime)
    warn_of_damage(options.source, block.recording)
    return Source([block], block.sample_rate, block.center_freq, block.recording.duration)


def open_source(options: argparse.Namespace) -> Source:
    text, path = options.source, Path(options.source)
    if not text or ("=" in text and not path.exists()):
        return _radio(options)
    if options.sweep:
        raise AmrError(f"--sweep needs a radio, such as driver=rtlsdr, not {text}")
    is_stream = text == "-" or "://" in text or path.is_fifo()
    return _stream(options) if is_stream else _recording(options)
