"""Where results go."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import AmrError
from .text import COLUMNS, HEADER, Report, csv_line, json_line, printable, table_row

Write = Callable[[Report], None]


class Output(NamedTuple):
    write: Write
    begin: Callable[[str], None] = lambda settings: None  # before each source's results, with its rate and frequency


class LineFormat(NamedTuple):
    header: str | None
    line: Callable[[Report], str]
    is_table: bool = False  # for people, so it shows each source's settings

    def output(self, say: Callable[[str], None]) -> Output:
        headers = [self.header] if self.header else []

        def begin(settings: str) -> None:
            for line in [printable(settings), *headers] if self.is_table else headers:
                say(line)
            if not self.is_table:
                headers.clear()

        return Output(lambda result: say(self.line(result)), begin)


def line_format(name: str, with_file: bool = False) -> LineFormat:
    """`table`, `json` or `csv`. `with_file` says that results carry the name of their recording."""
    columns = COLUMNS + ["file"] * with_file
    return {
        "table": LineFormat(HEADER + "  file" * with_file, table_row, is_table=True),
        "json": LineFormat(None, json_line),
        "csv": LineFormat(csv_line(columns), lambda result: csv_line(map(result.get, columns))),
    }[name]


FORMAT_OF_SUFFIX = {".jsonl": "json", ".ndjson": "json", ".json": "json", ".csv": "csv", ".txt": "table"}


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMAT_OF_SUFFIX:
        raise AmrError(
            f"cannot tell which format to write to {path}; end its name in {', '.join(FORMAT_OF_SUFFIX)} or .db"
        )
    return FORMAT_OF_SUFFIX[path.suffix.lower()]


def say(line: str) -> None:
    """On standard output, in whatever encoding that has."""
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "replace").decode(encoding), flush=True)


@contextmanager
def printed(lines: LineFormat) -> Iterator[Output]:
    yield lines.output(say)


@contextmanager
def logged(path: Path, lines: LineFormat) -> Iterator[Output]:
    """To a file that can be read as it grows, and that ends in a whole line even when the disk fills."""
    with path.open("wb", buffering=0) as file:

        def append(line: str) -> None:
            data, whole = f"{line}\n".encode(), file.tell() if file.seekable() else None
            try:
                while data:
                    data = data[file.write(data) :]
            except OSError as error:
                if path.is_file():
                    file.truncate(whole)
                raise AmrError(f"cannot write to {path}: {error.strerror}") from error

        yield lines.output(append)


def news_only(output: Output) -> Output:
    """Pass on a signal when it is first named, when its label changes, and when it ends."""
    labels: dict[int, str] = {}  # of the open signals

    def sift(result: Report) -> None:
        if labels.pop(result["signal_id"], None) != result["label"] or result["final"]:
            output.write(result)
        if not result["final"]:
            labels[result["signal_id"]] = result["label"]

    return output._replace(write=sift)
