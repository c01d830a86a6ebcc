"""The outputs that `scan` and `live` share."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ..atomic import replacing
from ..errors import AmrError
from ..io.outputs import Write, format_of, line_format, logged, news_only, printed
from ..io.recording import Recording
from ..io.text import Report
from .arguments import add_force, check_output
from .warning import warn


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    style = parser.add_mutually_exclusive_group()
    style.add_argument("--json", dest="style", action="store_const", const="json", help="print one JSON object a line")
    style.add_argument("--csv", dest="style", action="store_const", const="csv", help="print CSV")
    parser.set_defaults(style="table")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also write a .csv, .jsonl or .txt file; may be repeated",
    )
    parser.add_argument("--zmq", metavar="PORT", help="also publish JSON, on loopback unless given as tcp://HOST:PORT")
    add_force(parser)


def warn_of_damage(path: object, recording: Recording) -> None:
    if recording.span.damage:
        warn(f"{path} is read as far as it is whole: {recording.span.damage}")


def check_outputs(options: argparse.Namespace) -> None:
    for path in options.output:
        format_of(path)
        check_output(path, options.force)
    if len({path.resolve() for path in options.output}) < len(options.output):
        raise AmrError("--output names the same file twice")


def open_publisher(options: argparse.Namespace, stack: ExitStack) -> list[Write]:
    """Call it before the model loads: subscribers need that time to connect."""
    if options.zmq is None:
        return []
    from ..io.publisher import Publisher

    return [stack.enter_context(closing(Publisher(options.zmq))).send]


@contextmanager
def reporting(options: argparse.Namespace, others: list[Write], live: bool, with_file: bool = False) -> Iterator[Write]:
    """Yield a function that gives a result to every output. Files grow if `live`, and otherwise appear at the end."""
    with ExitStack() as stack:
        writers = list(others)
        for path in options.output:
            target = path if live else stack.enter_context(replacing(path))
            writers.append(news_only(stack.enter_context(logged(target, line_format(format_of(path), with_file)))))
        if live and options.style == "table" and sys.stdout.isatty():
            from ..io.live_table import live_table

            writers.append(stack.enter_context(live_table()))
        else:
            writers.append(news_only(stack.enter_context(printed(line_format(options.style, with_file)))))

        def write(result: Report) -> None:
            failure = None
            for writer in writers.copy():
                try:
                    writer(result)
                except (AmrError, OSError) as error:  # the other outputs must still be completed
                    writers.remove(writer)
                    failure = error
            if failure:
                raise failure

        yield write
