"""The report as one HTML page, which loads nothing and runs nothing. It needs matplotlib."""

import base64
import math
import sqlite3
from collections.abc import Iterable, Sequence
from html import escape

from ..io.text import frequency_text, printable
from .chart import chart
from .report import Findings, Occupancy
from .tables import Table, band_table, channel_table, emitter_table, headline, hour_columns

MOST_ROWS, MOST_CHARTS = 2000, 8
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
SHADES = ["#fff", "#eaf2fb", "#cfe1f2", "#9ecae1", "#4b98ca", "#1764ab"]  # for 0, and from 0, 1, 10, 30 and 70%
STYLE = """
body { font: 14px/1.4 system-ui, sans-serif; color: #222; background: #fff }
body { max-width: 1360px; margin: 1.5em auto; padding: 0 1em }
h1 { font-size: 1.5em; margin-bottom: 0 } h2 { font-size: 1.15em; margin: 1.6em 0 .3em } p { margin: .3em 0 }
img { width: 100% } .note { color: #555 } .scroll { overflow: auto; max-height: 85vh }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: 2px 8px; text-align: right; border-bottom: 1px solid #e4e4e4 }
th { position: sticky; top: 0; background: #f3f3f3 }
.new { background: #fff1ef } .new td:first-child { color: #b3160b; font-weight: bold }
.hour { font-size: 11px; padding: 2px; min-width: 20px; text-align: center }
.off { background: #d9d9d9 } .s5 { color: #fff }
""" + "".join(f".s{index} {{ background: {shade} }}" for index, shade in enumerate(SHADES))
TERMS = (
    "The terms are those of ITU-R SM.1880. Frequency channel occupancy (FCO) is the share of the watched time in which "
    "a channel held a signal, and frequency band occupancy (FBO) the share of a band's time and frequency that signals "
    "filled. The integration time is one hour, and the threshold is the detector's."
)


def _element(name: str, text: str, kind: str = "") -> str:
    """All text reaches the page through this."""
    return f"<{name}{f' class={kind!r}' if kind else ''}>{escape(printable(text))}</{name}>"


def _hour_cell(share: float) -> str:
    if math.isnan(share):
        return _element("td", "", "hour off")
    shade = (share > 0) + sum(share >= least for least in (0.01, 0.1, 0.3, 0.7))
    return _element("td", f"{100 * share:.0f}" if share >= 0.005 else "·" * shade, f"hour s{shade}")


def _table(table: Table, found: Findings | None = None, occupancies: Sequence[Occupancy] = ()) -> Iterable[str]:
    """With `found`, each row ends in its occupancy by the hour."""
    _, columns, hours = hour_columns(found) if found else ("", None, [])
    yield '<div class="scroll"><table><tr>'
    yield from (_element("th", heading) for heading in table.headings)
    yield from (_element("th", f"{hour:02}", "hour") for hour in hours)
    for index, row in enumerate(table.rows[:MOST_ROWS]):
        yield '\n<tr class="new">' if row[0] == "new" else "\n<tr>"
        yield from (_element("td", cell) for cell in row)
        yield from [] if columns is None else map(_hour_cell, occupancies[index].folded(columns, len(hours)).tolist())
    yield "</table></div>"
    if len(table.rows) > MOST_ROWS:
        yield _element(
            "p", f"{len(table.rows) - MOST_ROWS} more are left out; --where selects, and --json has all.", "note"
        )


def _body(database: sqlite3.Connection, found: Findings) -> Iterable[str]:
    yield _element("h2", "Emitters")
    yield from _table(emitter_table(found))
    for band in sorted(found.bands, key=lambda band: -band.watched.sum())[:MOST_CHARTS]:
        title = f"Time against frequency, {frequency_text(band.low)} to {frequency_text(band.high)}"
        yield _element("h2", title)
        if any(emitter["new"] for emitter in found.emitters):
            yield _element("p", "A red ring marks where a new emitter was first heard.", "note")
        picture = base64.b64encode(chart(database, found, band)).decode()
        yield f'<img alt="{title}" src="data:image/png;base64,{picture}">'
    if len(found.bands) > MOST_CHARTS:
        yield _element("p", f"Only the {MOST_CHARTS} bands that were watched longest have charts.", "note")
    yield _element("h2", f"Occupancy {hour_columns(found)[0]}")
    yield _element("p", f"{TERMS} Hours give per cent; a dot is less than a half, and grey was not watched.", "note")
    yield from _table(band_table(found), found, found.bands)
    yield "<br>"
    yield from _table(channel_table(found), found, found.channels)


def page(database: sqlite3.Connection, found: Findings, title: str) -> str:
    head = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
    head += f'<meta name="viewport" content="width=device-width">{_element("title", title)}<style>{STYLE}</style>'
    body = [_element("h1", title), _element("p", headline(found)), *(_body(database, found) if found.bands else [])]
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>{"".join(body)}</body></html>\n'
