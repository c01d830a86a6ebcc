"""A recording's spectrogram with a labelled box round each signal. It needs matplotlib."""

import math
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import Affine2D

from ..atomic import replacing
from ..dsp.detector import energy
from .captions import Box, place
from .recording import Recording
from .spectra import BINS, colour_range, decibels, power_rows
from .text import PREFIXES, Report, caption, confidence_text, printable

COLUMNS = 1200  # spectra across the picture, however long the recording
MOST_BOXES, MOST_LABELS = 2000, 60  # for the most energetic signals; more could not be read
FONT_SIZE, LABEL_HEIGHT = 8, 13  # points and pixels
NARROW, BRACKET = 14, 10  # pixels: the height of a narrow signal's outline, and the length of its brackets


def _columns(chunks: Iterable[np.ndarray], rows_each: int) -> np.ndarray:
    """In dB, each the mean of `rows_each` spectra."""
    sums, counts = np.zeros((COLUMNS + 1, BINS)), np.zeros(COLUMNS + 1)
    waiting, row = np.zeros(0, np.complex64), 0
    for chunk in chunks:
        waiting = np.concatenate([waiting, chunk])
        if len(rows := power_rows(waiting)):
            columns, firsts, sizes = np.unique((row + np.arange(len(rows))) // rows_each, True, return_counts=True)
            sums[columns] += np.add.reduceat(rows, firsts, dtype=float)
            counts[columns] += sizes
            waiting, row = waiting[len(rows) * BINS :], row + len(rows)
    if not row:
        return decibels(power_rows(np.pad(waiting, (0, BINS))))
    return decibels(sums[counts > 0] / counts[counts > 0, None]).astype(np.float32)


def _outline(box: Box) -> list[list[tuple[float, float]]]:
    """A narrow signal has only a bracket at each end, since long lines would hide it or its neighbours."""
    left, top, right, bottom = box
    arm = min(BRACKET if bottom - top < NARROW else math.inf, (right - left) / 2)
    return [
        [(end + inward, top), (end, top), (end, bottom), (end + inward, bottom)]
        for end, inward in ((left, arm), (right, -arm))
    ]


def _draw_signals(figure: Figure, axes: Axes, results: Sequence[Report], scale: float) -> None:
    """One box of each emitter gets a label. Frequencies are drawn in units of `scale`."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # so that the axes stay where they were measured
    # Pixels, counted down from the top.
    to_pixels = axes.transData + Affine2D().scale(1, -1)
    to_data, font, boxes, wanted = to_pixels.inverted(), FontProperties(size=FONT_SIZE), [], []
    for result in results:
        low, high = ((result["frequency"] + side * result["bandwidth"] / 2) / scale for side in (-1, 1))
        corners = [(result["start"], high), (result["start"] + result["duration"], low)]
        boxes.append(Box(*to_pixels.transform(corners).ravel()).outline())
        width = renderer.get_text_width_height_descent(_words(result), font, ismath=False)[0]
        wanted.append(((result["emitter_id"], caption(result)), width + 4, LABEL_HEIGHT))
    lines = [to_data.transform(line) for box in boxes for line in _outline(box)]
    axes.add_collection(LineCollection(lines, colors="white", linewidths=0.7), autolim=False)
    canvas = Box(axes.bbox.x0, -axes.bbox.y1, axes.bbox.x1, -axes.bbox.y0)
    for each in place(boxes, wanted, canvas, MOST_LABELS):
        x, y = to_data.transform((each.x, each.y))
        axes.text(
            x,
            y,
            _words(results[each.box]),
            bbox={"facecolor": "black", "alpha": 0.6, "pad": 0.5, "linewidth": 0},
            color="white",
            fontproperties=font,
            horizontalalignment="center",
            verticalalignment="center",
            rotation=90 * each.is_upright,
            parse_math=False,
        )


def _words(result: Report) -> str:
    return f"{caption(result)} {confidence_text(result)}"


def plot(recording: Recording, results: Sequence[Report], path: Path, title: str) -> None:
    """In the format that the suffix of `path` names."""
    rate = recording.sample_rate
    rows_each = int(recording.duration * rate) // (BINS * COLUMNS) + 1
    captures = [(center, _columns(chunks, rows_each)) for center, chunks in recording.captures()]
    times = [*(dwell.start for dwell in recording.dwells()), recording.duration]
    low, high = min(center for center, _ in captures) - rate / 2, max(center for center, _ in captures) + rate / 2
    scale, prefix = next((entry for entry in PREFIXES[1:] if max(-low, high) >= entry[0]), PREFIXES[-1])
    floor, peak = colour_range(np.concatenate([columns for _, columns in captures]))

    figure = Figure(figsize=(12, 7), layout="constrained")
    axes = figure.add_subplot()
    for (center, columns), start, end in zip(captures, times, times[1:], strict=False):
        extent = (start, end, (center - rate / 2) / scale, (center + rate / 2) / scale)
        image = axes.imshow(columns.T, extent=extent, origin="lower", aspect="auto", vmin=floor, vmax=peak)
    figure.colorbar(image, label="dB of full scale in a bin", pad=0.01)
    axes.set(xlim=(0, times[-1]), ylim=(low / scale, high / scale), xlabel="time, s", ylabel=f"frequency, {prefix}Hz")
    axes.ticklabel_format(useOffset=False)
    axes.set_title(printable(title), parse_math=False)
    with replacing(path) as partial, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the picture shows that itself
        _draw_signals(figure, axes, sorted(results, key=energy, reverse=True)[:MOST_BOXES], scale)
        figure.savefig(partial, format=path.suffix[1:].lower())
