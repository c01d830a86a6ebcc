"""`gr_amr inspect`."""

import argparse
from pathlib import Path

from ..atomic import replacing
from ..dsp.detector import energy
from ..errors import AmrError
from ..io.clipping import clipped_signals
from ..io.evidence_text import as_text
from ..io.outputs import LineFormat, printed
from ..io.text import json_line
from ..rules import DETAILS
from .arguments import add_force, check_output
from .extras import require
from .one_recording import add_recording_arguments, opened, scanned, whole_cuts
from .scanning import selection
from .warning import warn

MOST_PICTURED = 40  # signals on a page, the most energetic


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recording_arguments(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="PAGE.html", help="also write a page with the pictures")
    add_force(parser)


def run(options: argparse.Namespace) -> None:
    if options.output:
        if options.output.suffix.lower() not in (".html", ".htm"):
            raise AmrError(f"{options.output} would be a web page; end its name in .html")
        check_output(options.output, options.force)
        require("matplotlib")
        from ..io.evidence_page import page, section
    recording, rule = opened(options), selection(options)
    from ..inference.inspection import inspect_signal

    # Inspecting may add to these keys, so the conditions on them wait for it.
    early = rule.without({*DETAILS, "symbol_rate", "system"})
    chosen = list(filter(early, everything := scanned(recording, options, runners_up=True)))
    clipped = dict(zip((result["signal_id"] for result in chosen), clipped_signals(recording, chosen), strict=True))
    results, pictured = [], []
    for cut in whole_cuts(recording, chosen):
        inspection = inspect_signal(cut, bool(clipped[cut.signal["signal_id"]]))
        if rule(inspection.result):
            results.append(inspection.result)
            pictured += [inspection] * bool(options.output)
            pictured = sorted(pictured, key=lambda inspection: -energy(inspection.result))[:MOST_PICTURED]
    if not results:
        warn(f"none of the {len(everything)} signals meets the rule" if everything else "found no signals")
    if options.output:
        note = f"{recording.settings}. The strongest signal is first."
        if len(results) > len(pictured):
            note += f" {len(results) - len(pictured)} weaker ones are left out; choose them with --where."
        with replacing(options.output) as partial:
            partial.write_text(page(options.file.name, note, list(map(section, pictured))), "utf-8")
    with printed(LineFormat(None, json_line if options.json else as_text)) as output:
        for result in sorted(results, key=lambda result: (result["start"], result["frequency"])):
            output.write(result)
