"""A recording's spectrogram with a labelled box round each signal. It needs matplotlib."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..atomic import replacing
from ..dsp.detector import energy
from .recording import Recording
from .spectra import BINS, colour_range, decibels, power_rows
from .text import PREFIXES, Report, printable

COLUMNS = 1200  # spectra across the picture, however long the recording
MOST_BOXES, MOST_LABELS = 2000, 60  # for the most energetic signals; more could not be read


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


def plot(recording: Recording, results: Sequence[Report], path: Path, title: str) -> None:
    """In the format that the suffix of `path` names."""
    rate = recording.sample_rate
    rows_each = int(recording.duration * rate) // (BINS * COLUMNS) + 1
    captures = [(center, _columns(chunks, rows_each)) for center, chunks in recording.captures()]
    times = [*(tuning.first / recording.true_rate for tuning in recording.span.tunings), recording.duration]
    low, high = min(center for center, _ in captures) - rate / 2, max(center for center, _ in captures) + rate / 2
    scale, prefix = next((entry for entry in PREFIXES[1:] if max(-low, high) >= entry[0]), PREFIXES[-1])
    floor, peak = colour_range(np.concatenate([columns for _, columns in captures]))

    figure = Figure(figsize=(12, 7), layout="constrained")
    axes = figure.add_subplot()
    for (center, columns), start, end in zip(captures, times, times[1:], strict=False):
        extent = (start, end, (center - rate / 2) / scale, (center + rate / 2) / scale)
        image = axes.imshow(columns.T, extent=extent, origin="lower", aspect="auto", vmin=floor, vmax=peak)
    figure.colorbar(image, label="dB of full scale in a bin", pad=0.01)
    for rank, result in enumerate(sorted(results, key=energy, reverse=True)[:MOST_BOXES]):
        height = result["bandwidth"] / scale
        corner = (result["start"], result["frequency"] / scale - height / 2)
        axes.add_patch(Rectangle(corner, result["duration"], height, fill=False, edgecolor="white", linewidth=0.8))
        if rank < MOST_LABELS:
            at_top, at_end = corner[1] + height > (high - 0.04 * (high - low)) / scale, corner[0] > 0.9 * times[-1]
            label = axes.text(
                corner[0] + at_end * result["duration"],
                min(corner[1] + height, high / scale),
                f"{printable(result['label'])} {result['confidence']:.0%}",
                bbox={"facecolor": "black", "alpha": 0.6, "pad": 1, "linewidth": 0},
                color="white",
                fontsize=9,
                horizontalalignment="right" if at_end else "left",
                verticalalignment="top" if at_top else "bottom",
                parse_math=False,
            )
            label.set_in_layout(False)
    axes.set(xlim=(0, times[-1]), ylim=(low / scale, high / scale), xlabel="time, s", ylabel=f"frequency, {prefix}Hz")
    axes.ticklabel_format(useOffset=False)
    axes.set_title(printable(title), parse_math=False)
    with replacing(path) as partial, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the picture shows that itself
        figure.savefig(partial, format=path.suffix[1:].lower())
