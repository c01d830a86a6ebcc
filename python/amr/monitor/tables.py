"""A report's findings in words, for the terminal and the page alike."""

from typing import NamedTuple

import numpy as np

from ..io.text import Report, caption, frequency_text, moment, quantity, seconds_text
from .report import Findings, Occupancy
from .schema import HOUR

MOST_HOURS = 48  # that each get a column; more are folded into the hours of the day


class Table(NamedTuple):
    headings: tuple[str, ...]
    rows: list[list[str]]


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 or not share else f"{share:.3%}" if share >= 1e-5 else "<0.001%"


def span_text(seconds: float) -> str:
    scale, unit = next((each for each in ((86400, "d"), (HOUR, "h"), (60, "min")) if seconds >= 2 * each[0]), (1, "s"))
    return f"{seconds / scale:.3g} {unit}"


def place_text(emitter: Report) -> str:
    if emitter["hops"]:
        return f"{quantity(emitter['low'], 'Hz', 5)} to {quantity(emitter['high'], 'Hz', 5)}"
    return frequency_text(emitter["frequency"])


def headline(found: Findings) -> str:
    since = "" if found.since is None else f" since {moment(found.since)} UTC"
    if found.start is None or found.end is None:
        return f"Nothing was watched{since}."
    count, new = len(found.emitters), sum(emitter["new"] for emitter in found.emitters)
    heard = f"{count} emitter{'s' * (count != 1)} from {moment(found.start)} to {moment(found.end)} UTC"
    return f"{heard}; {new} new{since}." if since else f"{heard}."


def emitter_table(found: Findings) -> Table:
    headings = ("", "emitter", "frequency", "bandwidth", "label", "SNR", "count", "duration", "period", "occupancy")
    rows = [
        [
            "new" * each["new"],
            str(each["emitter_id"]),
            place_text(each),
            quantity(each["bandwidth"], "Hz"),
            caption(each),
            f"{each['snr_db']:.0f} dB",
            str(each["count"]),
            seconds_text(each["duration"]),
            seconds_text(each["period"]),
            percent(each["occupancy"]),
            *(each[key][:19].replace("T", " ") for key in ("first_seen", "last_seen")),
        ]
        for each in found.emitters
    ]
    return Table((*headings, "first seen", "last seen"), rows)


def _figures(found: Findings, each: Occupancy) -> list[str]:
    hour, most = found.busy_hour(each)
    return [span_text(each.watched.sum()), percent(each.overall), moment(hour)[:16], percent(most)]


def band_table(found: Findings) -> Table:
    rows = [[frequency_text(each.low), frequency_text(each.high), *_figures(found, each)] for each in found.bands]
    return Table(("from", "to", "watched", "FBO", "busy hour", "FBO then"), rows)


def channel_table(found: Findings) -> Table:
    rows = [
        [frequency_text(each.frequency), quantity(each.high - each.low, "Hz"), *_figures(found, each)]
        for each in found.channels
    ]
    return Table(("channel", "bandwidth", "watched", "FCO", "busy hour", "FCO then"), rows)


def hour_columns(found: Findings, most: int = MOST_HOURS) -> tuple[str, np.ndarray, list[int]]:
    """What the columns are, which of them each of the report's hours is in, and each column's hour of the day."""
    of_day = (found.hours // HOUR % 24).astype(int)
    if len(of_day) > most:
        return "by hour of the day (UTC)", of_day, list(range(24))
    return "by hour (UTC)", np.arange(len(of_day)), of_day.tolist()
