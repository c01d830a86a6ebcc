"""Charts as Markdown tables and as pictures."""

from pathlib import Path

import numpy as np

from ....atomic import replacing
from .setting import Chart


def as_tables(chart: Chart) -> str:
    """One table for the curves that share their x values."""
    rows: dict[tuple[str | float, ...], list[str]] = {}
    for name, curve in chart.curves.items():
        rows.setdefault(tuple(curve), []).append(" | ".join([name, *(f"{y:.2f}" for y in curve.values())]))
    lines = [f"{chart.title}: {chart.y}"]
    for places, texts in rows.items():
        header = [chart.x, *(x if isinstance(x, str) else f"{x:.3g}" for x in places)]
        lines += ["", *(f"| {text} |" for text in [" | ".join(header), " | ".join(["---"] * len(header)), *texts])]
    return "\n".join(lines) + "\n"


def draw(chart: Chart, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    for index, (name, curve) in enumerate(chart.curves.items()):
        try:
            points = np.array([(float(x), y) for x, y in curve.items() if x != "all"])
        except ValueError:  # x is a name
            width = 0.8 / len(chart.curves)
            axes.bar(np.arange(len(curve)) + (index + 0.5) * width - 0.4, list(curve.values()), width, label=name)
            axes.set_xticks(range(len(curve)), list(map(str, curve)), rotation=30, ha="right")
        else:
            axes.plot(*points.T, marker="o", label=name)
    axes.set(title=chart.title, xlabel=chart.x, ylabel=chart.y)
    if chart.logarithmic:
        axes.set_xscale("log")
    axes.grid(alpha=0.4)
    figure.legend(loc="outside right upper")
    with replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=110)
