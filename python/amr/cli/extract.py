"""`gr_amr extract`."""

import argparse
from pathlib import Path

from ..demod.audio import AUDIO_RATE
from ..demod.bits import LINE_CODES
from ..dsp.cutter import Piece
from ..errors import AmrError
from ..inference.extract import check_request
from ..io import signal_files
from ..io.outputs import line_format, printed
from ..io.sample_formats import FORMATS
from ..units import hertz
from .one_recording import add_recording_arguments, opened, scanned, whole_cuts
from .scanning import selection
from .warning import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recording_arguments(parser)
    parser.add_argument("--as", dest="kind", choices=["iq", "audio", "bits"], default="iq", help="default: iq")
    parser.add_argument("--out-rate", type=hertz, metavar="HZ", help="default: about 4 × the bandwidth; 48k for audio")
    parser.add_argument("--out-format", type=str.lower, choices=FORMATS, help="write raw IQ of this type, not SigMF")
    parser.add_argument("--line-code", type=str.lower, choices=LINE_CODES, default="none", help="to undo in bits")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER", help="made if it is missing")


def _write(cut: Piece, options: argparse.Namespace) -> Path | None:
    if options.kind == "audio":
        return signal_files.write_audio(cut, options.output, options.out_rate or AUDIO_RATE)
    if options.kind == "bits":
        return signal_files.write_bits(cut, options.output, options.line_code)
    if options.out_rate and options.out_rate < cut.signal["bandwidth"]:
        warn(f"signal {cut.signal['signal_id']} is wider than --out-rate, so only its middle is kept")
    if options.out_format:
        return signal_files.write_raw(cut, options.output, options.out_format)
    return signal_files.write_sigmf(cut, options.output)


def run(options: argparse.Namespace) -> None:
    check_request(options.kind, options.out_rate, options.line_code)
    if options.out_format and options.kind != "iq":
        raise AmrError("--out-format is the sample type of IQ; audio is 16-bit WAV, and bits are text")
    recording, folder = opened(options), signal_files.writable_folder(options.output)
    results = list(filter(selection(options), everything := scanned(recording, options)))
    if not results:
        warn(f"none of the {len(everything)} signals meets the rule" if everything else "found no signals")
    with printed(line_format("json" if options.json else "table", with_file=True)) as output:
        output.begin(recording.settings)
        for cut in whole_cuts(recording, results, folder, options.out_rate if options.kind == "iq" else None):
            if path := _write(cut, options):
                output.write({**cut.signal, "file": str(path)})
            else:
                warn(f"signal {cut.signal['signal_id']} shows no symbol clock, so it has no bits")
