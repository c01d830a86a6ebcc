"""`gr_amr report`."""

import argparse
import json
import math
import re
import time
from bisect import bisect_left
from pathlib import Path

from ..atomic import replacing
from ..errors import AmrError
from ..io.outputs import say
from ..monitor.report import Findings, findings
from ..monitor.schema import reading
from ..monitor.tables import Table, band_table, channel_table, emitter_table, headline, hour_columns
from .arguments import add_force, check_output, utc
from .extras import require
from .scanning import add_where, selection

DAY = 86400
UNITS = {"s": 1, "min": 60, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
BARS, BAR_FLOORS = ".▁▂▃▄▅▆▇█", (0, 0.001, 0.01, 0.03, 0.1, 0.3, 0.6, 0.9)  # the occupancy that each is above


def start_time(text: str) -> float:
    """A time, or so long ago."""
    now = time.time()
    if found := re.fullmatch(rf"(\d{{1,6}}(?:\.\d+)?) ?({'|'.join(UNITS)})", text):
        return max(now - float(found[1]) * UNITS[found[2]], 0)
    return now // DAY * DAY - DAY * (text == "yesterday") if text in ("today", "yesterday") else utc(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, metavar="LOG.db", help="from `scan` or `live` with -o LOG.db")
    parser.add_argument(
        "--since",
        type=start_time,
        metavar="TIME",
        help="count from then, and call new what was not heard before: 2025-01-31T12:00 in UTC, yesterday, or 24h",
    )
    add_where(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("-o", "--output", type=Path, metavar="PAGE.html", help="also write a page with charts")
    add_force(parser)


def _lines(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(table.headings, *table.rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in (table.headings, *table.rows))


def _bar(share: float) -> str:
    return " " if math.isnan(share) else BARS[bisect_left(BAR_FLOORS, share)]


def _text(found: Findings) -> str:
    if not found.bands:
        return headline(found)
    title, columns, hours = hour_columns(found, 24)
    tables, heading = [emitter_table(found)], f"{title}, {hours[0]:02} to {hours[-1]:02}"
    for table, occupancies in ((band_table(found), found.bands), (channel_table(found), found.channels)):
        bars = ["".join(map(_bar, each.folded(columns, len(hours)).tolist())) for each in occupancies]
        rows = [[*row, bar.ljust(len(heading))] for row, bar in zip(table.rows, bars, strict=True)]
        tables.append(Table((*table.headings, heading), rows))
    return "\n\n".join([headline(found), *(_lines(table) for table in tables if table.rows)])


def run(options: argparse.Namespace) -> None:
    rule = selection(options)
    if options.output:
        if options.output.suffix.lower() not in (".html", ".htm"):
            raise AmrError(f"the page is HTML, so end its name in .html, unlike {options.output}")
        check_output(options.output, options.force)
        require("matplotlib")
    with reading(options.log) as database:
        found = findings(database, options.since, rule if options.where else None)
        if options.output:
            from ..monitor.page import page

            with replacing(options.output) as partial:
                partial.write_text(page(database, found, options.log.name), "utf-8")
    say(json.dumps(found.as_json()) if options.json else _text(found))
