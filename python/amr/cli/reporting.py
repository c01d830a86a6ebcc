"""The outputs that `scan` and `live` share."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ..atomic import replacing
from ..errors import AmrError
from ..io.outputs import Output, Write, format_of, line_format, logged, news_only, printed
from ..io.recording import Recording
from ..io.text import Report
from ..monitor.schema import is_log
from .arguments import add_force, check_output
from .interruption import drop_stdout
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
        help="also write a .csv, .jsonl or .txt file, or append to a log, LOG.db, for `gr_amr report`; may be repeated",
    )
    parser.add_argument("--zmq", metavar="PORT", help="also publish JSON, on loopback unless given as tcp://HOST:PORT")
    add_force(parser)


def warn_of_reading(path: object, recording: Recording) -> None:
    for note in recording.span.notes:
        warn(f"{path}: {note}")
    if recording.span.damage:
        warn(f"{path} is read as far as it is whole: {recording.span.damage}")


def check_outputs(options: argparse.Namespace) -> None:
    for path in options.output:
        if not is_log(path):
            format_of(path)
        check_output(path, options.force or is_log(path))  # a log is appended to
    if len({path.resolve() for path in options.output}) < len(options.output):
        raise AmrError("--output names the same file twice")


def open_publisher(options: argparse.Namespace, stack: ExitStack) -> list[Write]:
    """Call it before the model loads: subscribers need that time to connect."""
    if options.zmq is None:
        return []
    from ..io.publisher import Publisher

    return [stack.enter_context(closing(Publisher(options.zmq))).send]


class Outputs:
    """Gives everything to each output. One that fails is dropped, so that the others can still be completed."""

    def __init__(self) -> None:
        self.open: list[tuple[Output, ExitStack]] = []  # each with what completes it
        self.failures: list[Exception] = []

    def begin(self, settings: str) -> None:
        self._to_each(lambda output: output.begin(settings))

    def write(self, result: Report) -> None:
        self._to_each(lambda output: output.write(result))

    def _to_each(self, action: Callable[[Output], None]) -> None:
        for output, stack in self.open.copy():
            try:
                action(output)
            except (AmrError, OSError) as error:
                self.open.remove((output, stack))
                self.failures.append(error)
                with suppress(AmrError, OSError), stack:
                    raise  # through it, so that part of a file does not replace a whole one


@contextmanager
def reporting(
    options: argparse.Namespace, others: list[Write], live: bool, with_file: bool = False
) -> Iterator[Outputs]:
    """Files grow if `live`, and otherwise appear at the end. The caller raises any of the `failures`."""
    outputs = Outputs()
    outputs.open += [(Output(write), ExitStack()) for write in others]
    with ExitStack() as every:
        for path in (path for path in options.output if not is_log(path)):
            stack = every.enter_context(ExitStack())
            target = path if live else stack.enter_context(replacing(path))
            output = stack.enter_context(logged(target, line_format(format_of(path), with_file)))
            outputs.open.append((news_only(output), stack))
        stack = every.enter_context(ExitStack())
        if live and options.style == "table" and sys.stdout.isatty():
            from ..io.live_table import live_table

            output = stack.enter_context(live_table())
        else:
            output = news_only(stack.enter_context(printed(line_format(options.style, with_file))))
        stack.push(lambda kind, *_: drop_stdout() if kind is BrokenPipeError else None)  # or the last flush fails too
        outputs.open.append((output, stack))
        yield outputs
