"""Pictures of an evaluation."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...atomic import replacing

SMALLEST_SHOWN = 0.5  # %: smaller entries of the confusion matrix get no number


def _accuracy(axes: Axes, by_snr: dict[str, float]) -> None:
    axes.plot([int(snr) for snr in by_snr], 100 * np.array(list(by_snr.values())), marker="o")
    axes.set(xlabel="SNR (dB)", ylabel="accuracy (%)", ylim=(0, 101))
    axes.grid()


def _confusion(axes: Axes, confusion: dict[str, Any]) -> None:
    counts = np.array(confusion["counts"])
    shares = 100 * counts / counts.sum(1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    for (row, column), share in np.ndenumerate(shares):
        if share > SMALLEST_SHOWN:
            colour = "white" if share > 50 else "black"
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(range(shares.shape[1]), confusion["predicted"], rotation=90)
    axes.set_yticks(range(shares.shape[0]), confusion["true"])
    axes.set(xlabel="predicted", ylabel="true", title="% of each true label")


def _tsne(axes: Axes, points: dict[str, Any]) -> None:
    x, y, labels = (np.array(points[key]) for key in ("x", "y", "label"))
    for index, label in enumerate(np.unique(labels)):
        colour = colormaps["tab20"]((2 * index + index // 10) % 20)  # the ten dark shades, then the ten light
        axes.scatter(x[labels == label], y[labels == label], s=8, color=colour, label=label)
    axes.set(xticks=[], yticks=[], title="t-SNE")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), markerscale=2)


def _pseudo_labels(axes: Axes, history: list[dict[str, Any]]) -> None:
    epochs, counts, accuracy = (
        np.array([record[key] for record in history], float)
        for key in ("epoch", "pseudo_labels", "pseudo_label_accuracy")
    )
    axes.plot(epochs, counts, color="C0", marker=".")
    axes.set(xlabel="epoch", ylim=(0, None))
    axes.set_ylabel("pseudo-labels from each student", color="C0")
    right = axes.twinx()
    right.plot(epochs, 100 * accuracy, color="C1", marker=".")
    right.set_ylabel("pseudo-label accuracy (%)", color="C1")


# The key of the evaluation that each plot shows, which is also its file's name.
PLOTS: dict[str, Callable[[Axes, Any], None]] = {
    "by_snr": _accuracy,
    "confusion": _confusion,
    "tsne": _tsne,
    "pseudo_labels": _pseudo_labels,
}


def plot_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.png"


@rc_context({"text.parse_math": False})  # labels are text, even with $ in them
def write_plots(evaluation: dict[str, Any], folder: Path) -> None:
    """Draw every plot that `evaluation` has the data for."""
    for name, draw in PLOTS.items():
        if evaluation.get(name):
            figure = Figure(figsize=(8, 6), layout="constrained")
            draw(figure.subplots(), evaluation[name])
            with replacing(plot_path(folder, name)) as partial:
                figure.savefig(partial, format="png", dpi=120)
