"""The report's charts of time against frequency, one for each band that was watched. They need matplotlib."""

import io
import sqlite3
import warnings
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ..io.text import frequency_text, moment, printable
from ..units import unix_time
from .hours import SIGNALS_BETWEEN
from .report import Findings, Occupancy
from .schema import HOUR

MOST_SIGNALS = 30_000  # that are each drawn; for more, the chart shows occupancy by the hour
MOST_LABELS, MOST_TICKS, MOST_SEAMS = 9, 10, 60
LONGEST_LABEL = 16  # characters, in the legend
COLUMNS, ROWS = 700, 300  # the smallest box, as a part of the chart, is one of these
LEAST_GAP = 0.02  # of the time that is shown; a shorter break in the watch is not cut out
FAINTEST = 0.001  # per cent, of the colour scale
NEW_COLOUR, UNWATCHED = "#d62728", "#d9d9d9"
_STEPS = np.array(
    [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, *(HOUR * each for each in (1, 2, 3, 6, 12, 24, 48, 168, 720))]
)


class _TimeAxis:
    """Seconds, with the long breaks between the watches cut out."""

    def __init__(self, starts: np.ndarray, ends: np.ndarray) -> None:
        order = np.argsort(starts)
        starts, reached = starts[order], np.maximum.accumulate(ends[order])
        gaps = starts[1:] - reached[:-1]
        watched = reached[-1] - starts[0] - gaps.clip(0).sum()
        is_cut = gaps > LEAST_GAP * watched
        self.starts, self.ends = starts[np.r_[True, is_cut]], reached[np.r_[is_cut, True]]
        self.offsets = np.r_[0, np.cumsum(self.ends - self.starts)]
        self.length = float(self.offsets[-1])

    def place(self, times: np.ndarray) -> np.ndarray:
        return np.interp(
            times, np.c_[self.starts, self.ends].ravel(), np.c_[self.offsets[:-1], self.offsets[1:]].ravel()
        )

    def label(self, axes: Any) -> None:
        step = _STEPS[min(np.searchsorted(_STEPS, self.length / MOST_TICKS), len(_STEPS) - 1)]
        pieces = zip(self.starts, self.ends, strict=True)
        times = [each for start, end in pieces for each in (start, *np.arange(np.ceil(start / step) * step, end, step))]
        ticks: list[tuple[float, str]] = []
        for time, place in zip(times, self.place(np.array(times)), strict=True):
            if not ticks or place - ticks[-1][0] > 0.8 * self.length / MOST_TICKS:
                ticks.append((place, moment(time)[: 19 if step < 60 else 16]))
        texts = [text for _, text in ticks]
        texts = [
            text[11:] if text[:10] == before[:10] else text.replace(" ", "\n")
            for before, text in pairwise(["", *texts])
        ]
        axes.set_yticks([place for place, _ in ticks], texts)
        axes.set(ylim=(self.length, 0), ylabel="UTC" + ", without the breaks in the watch" * (len(self.starts) > 1))
        for offset in self.offsets[1:-1] if len(self.starts) <= MOST_SEAMS else []:
            axes.axhline(offset, color="#999999", linewidth=0.5, linestyle=":")


def _boxes(left: np.ndarray, right: np.ndarray, top: np.ndarray, bottom: np.ndarray, **style: Any) -> PolyCollection:
    corners = np.stack([left, top, right, top, right, bottom, left, bottom], axis=1).reshape(-1, 4, 2)
    return PolyCollection(corners, linewidths=0, **style)


def _draw_signals(axes: Any, database: sqlite3.Connection, found: Findings, band: Occupancy) -> _TimeAxis:
    limits = {"start": found.start, "end": found.end, "low": band.low, "high": band.high}
    query = f"""SELECT max(start, :start), end FROM watches
        WHERE start > :start - {HOUR} AND end > :start AND low < :high AND high > :low"""
    axis = _TimeAxis(*np.array(database.execute(query, limits).fetchall()).T)
    query = SIGNALS_BETWEEN.format(columns="emitter_id, time, duration, frequency, bandwidth")
    rows = np.array(database.execute(query, limits).fetchall(), float).reshape(-1, 5)
    rows = rows[(rows[:, 3] >= band.low) & (rows[:, 3] <= band.high)]
    ids, times, durations, frequencies, bandwidths = rows[np.argsort(-rows[:, 4])].T  # the narrow over the wide
    by_label: dict[str, list[int]] = {}
    for emitter in found.emitters:
        if emitter["high"] >= band.low and emitter["low"] <= band.high:
            by_label.setdefault(printable(emitter["label"]), []).append(emitter["emitter_id"])
    groups = sorted(by_label.items(), key=lambda group: -len(group[1]))
    if len(groups) > MOST_LABELS:
        groups[MOST_LABELS - 1 :] = [("others", [number for _, each in groups[MOST_LABELS - 1 :] for number in each])]
    colours, legend = np.zeros((len(ids), 4)), []
    for (label, numbers), colour in zip(groups, colormaps["tab10"]([0, 1, 2, 4, 5, 6, 8, 9, 7]), strict=False):
        colours[np.isin(ids, numbers)] = colour
        legend.append(Patch(color=colour, label=label[:LONGEST_LABEL].replace("$", r"\$")))
    reach, top = np.maximum(bandwidths, 2 * (band.high - band.low) / COLUMNS) / 2, axis.place(times)
    bottom = np.maximum(axis.place(times + durations), top + axis.length / ROWS)
    axes.add_collection(_boxes(frequencies - reach, frequencies + reach, top, bottom, facecolors=colours))
    if legend:
        axes.legend(handles=legend, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return axis


def _draw_hours(axes: Any, found: Findings, band: Occupancy) -> _TimeAxis:
    axis, width = _TimeAxis(found.hours, found.hours + HOUR), (band.high - band.low) / COLUMNS
    picture = np.zeros((COLUMNS, len(found.hours)))
    for channel in found.channels:
        if band.low <= channel.frequency <= band.high:
            first = int(np.clip((channel.low - band.low) / width, 0, COLUMNS - 2))
            columns = picture[first : max(first + 2, round((channel.high - band.low) / width))]
            np.fmax(columns, channel.hourly, out=columns)
    rows = np.full((round(axis.length / HOUR), COLUMNS), np.nan)
    rows[(axis.place(found.hours + HOUR / 2) // HOUR).astype(int)] = np.where(band.watched > 0, 100 * picture, np.nan).T
    colours = ListedColormap(colormaps["Blues"](np.linspace(0.2, 1, 64))).with_extremes(bad=UNWATCHED, under="white")
    shown, extent = np.where(rows == 0, FAINTEST / 2, rows.clip(FAINTEST)), (band.low, band.high, axis.length, 0)
    image = axes.imshow(shown, colours, LogNorm(FAINTEST, 100), aspect="auto", extent=extent, interpolation="nearest")
    axes.figure.colorbar(image, label="FCO, %; white was idle, and grey not watched", format="%g", pad=0.01)
    return axis


def chart(database: sqlite3.Connection, found: Findings, band: Occupancy) -> bytes:
    """As PNG. Each new emitter is ringed where it was first heard."""
    figure = Figure(figsize=(12, 6), layout="constrained")
    axes = figure.add_subplot()
    is_sparse = found.signals <= MOST_SIGNALS
    axis = _draw_signals(axes, database, found, band) if is_sparse else _draw_hours(axes, found, band)
    new = [each for each in found.emitters if each["new"] and band.low <= each["frequency"] <= band.high]
    places = axis.place(np.array([unix_time(each["first_seen"]) for each in new]))
    axes.scatter(
        [each["frequency"] for each in new], places, 150, "none", edgecolors=NEW_COLOUR, clip_on=False, zorder=3
    )
    axis.label(axes)
    axes.set_xlim(band.low, band.high)
    axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: frequency_text(value)))
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the picture shows that itself
        figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
