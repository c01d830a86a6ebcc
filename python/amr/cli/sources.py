"""What `live` listens to."""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gnuradio import blocks, gr

from ..errors import AmrError
from ..io.names import read_name
from ..io.recording import Recording
from ..io.sample_formats import ASK_FOR_FORMAT, FORMATS
from ..io.text import Report, settings_line
from ..limits import checked_center_freq, checked_sample_rate, clock_factor
from ..units import hertz
from .arguments import seconds
from .reporting import warn_of_reading
from .scanning import receiver_settings
from .warning import warn


@dataclass(frozen=True)
class Source:
    blocks: list[Any]  # to connect in this order
    sample_rate: float
    center_freq: float
    settings: str  # those two in words, with where each came from
    recording: Recording | None = None
    is_radio: bool = False
    covers: Callable[[Report], bool] = lambda result: True
    reach: float = math.inf  # Hz from the centre, of the part of the band that a sweep uses
    channel: int = 0  # the output of the first block to use

    def connect(self, graph: Any, *readers: Any) -> None:
        graph.connect((self.blocks[0], self.channel), (after := [*self.blocks[1:], *readers])[0])
        graph.connect(*after)
        for channel in range(self.channel):
            graph.connect((self.blocks[0], channel), blocks.null_sink(gr.sizeof_gr_complex))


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
    radio.add_argument("--gain", type=float, metavar="DB", help="default: automatic, or else a moderate one")
    radio.add_argument("--antenna", metavar="NAME")
    radio.add_argument("--sweep", type=frequency_range, metavar="LOW:HIGH", help="step through it, such as 88M:108M")
    radio.add_argument("--dwell", type=seconds, default=1.0, metavar="S", help="at each step; default: 1")
    radio.add_argument("--settle", type=seconds, default=0.05, metavar="S", help="after a step; default: 0.05")


def _swapped(options: argparse.Namespace) -> list[Any]:
    return [blocks.conjugate_cc()] if options.swap_iq else []


def _radio(options: argparse.Namespace) -> Source:
    from ..blocks.radio_source import Radio
    from ..blocks.sweep import Sweep, sweep_centers

    if (options.freq is None) == (options.sweep is None):
        raise AmrError(f"give either --freq in Hz or --sweep LOW:HIGH to tune the radio {options.source!r}")
    wanted_rate = None if options.rate is None else checked_sample_rate(options.rate)
    radio = Radio(options.source, options.channel or 0, options.ppm)
    radio.set_sample_rate(wanted_rate)
    low, high = options.sweep or (-math.inf, math.inf)
    centers = sweep_centers(low, high, radio.sample_rate) if options.sweep else [checked_center_freq(options.freq)]
    radio.check_frequencies(centers)
    radio.tune(centers[0])
    if options.antenna:
        radio.set_antenna(options.antenna)
    if (gain := radio.set_gain(options.gain)) is not None:
        warn(f"the radio has no automatic gain, so it is set to {gain:g} dB; --gain changes that")

    rate, center = radio.sample_rate, radio.center_freq
    origins = "--rate" if wanted_rate else "the radio", "--sweep" if options.sweep else "--freq"
    settings = settings_line(rate, origins[0], centers[0], origins[1])
    if not (options.sweep or options.ppm):
        return Source([radio.block, *_swapped(options)], rate, center, settings, is_radio=True, channel=radio.channel)
    # With one centre, this only replaces the radio's tags, which leave --ppm out.
    sweep = Sweep(radio, low, high, centers, options.dwell, options.settle)
    chain = [radio.block, sweep, *_swapped(options)]
    return Source(
        chain, rate, center, settings, is_radio=True, covers=sweep.covers, reach=sweep.reach, channel=radio.channel
    )


def _stream(options: argparse.Namespace) -> Source:
    from ..blocks.chunk_source import ChunkSource
    from ..io.stream_tags import StatedTuning
    from ..io.streams import read_pipe, read_zmq

    is_zmq, path = "://" in options.source, None if options.source == "-" else Path(options.source)
    named, name = read_name(Path("-" if is_zmq else options.source)), options.source if path else "standard input"
    format_name = options.format or ("cf32" if is_zmq else named.format_name)
    rate = named.sample_rate if options.rate is None else options.rate
    if path is None and sys.stdin.isatty():
        raise AmrError("standard input is a terminal; pipe samples into it, as from `rtl_sdr -`")
    if format_name is None:
        raise AmrError(f"{name} does not say its sample type; {ASK_FOR_FORMAT}; rtl_sdr writes cu8")
    if rate is None:
        raise AmrError(f"{name} does not say its sample rate; give --rate in Hz")
    if options.channel:
        raise AmrError(f"{name} has no channel {options.channel}; it has 1, counted from 0")
    frequency = named.center_at(rate) if options.freq is None else options.freq
    rate, center, clock = checked_sample_rate(rate), checked_center_freq(frequency or 0), clock_factor(options.ppm)
    items: Iterator[Any]
    if is_zmq:
        stated = StatedTuning(rate, frequency, clock, lambda message: warn(f"{name}: {message}"))
        items = stated.restate(read_zmq(options.source, FORMATS[format_name]))
    else:
        items = read_pipe(path, FORMATS[format_name])
    freq_origin = "--freq" if options.freq is not None else "its name" if frequency else None
    settings = settings_line(rate, "its name" if options.rate is None else "--rate", center, freq_origin)
    source = ChunkSource("stream_source", items, rate if options.realtime else None)
    return Source([source, *_swapped(options)], rate * clock, center * clock, settings)


def _recording(options: argparse.Namespace) -> Source:
    from ..blocks.recording_source import recording_source

    # The window plays a recording by itself, and can seek in it sooner if the scan runs ahead.
    realtime = options.realtime or (options.gui and options.duration is not None)
    given = options.rate, options.freq, options.format
    block = recording_source(options.source, *given, realtime=realtime, **receiver_settings(options))
    warn_of_reading(options.source, block.recording)
    return Source([block], block.sample_rate, block.center_freq, block.recording.settings, block.recording)


def open_source(options: argparse.Namespace) -> Source:
    text, path = options.source, Path(options.source)
    is_radio, is_stream = (
        not text or ("=" in text and not path.exists()),
        text == "-" or "://" in text or path.is_fifo(),
    )
    if options.time is not None and (is_radio or is_stream):
        raise AmrError(f"--time is for a recording; {text} takes its time from this machine's clock or from its tags")
    if is_radio:
        return _radio(options)
    if options.sweep:
        raise AmrError(f"--sweep needs a radio, such as driver=rtlsdr, not {text}")
    return _stream(options) if is_stream else _recording(options)
