"""Cutting frames from runs of a transmitter and the channel, as the original does."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from gnuradio import blocks, gr

from ..dataset import Dataset
from ..generation import Recipe
from .channel import connect_channel
from .transmitters import TRANSMITTERS

LABELS = list(TRANSMITTERS)
FRAME_LENGTH = 128
EARLIEST_START, LATEST_START = 50, 500  # samples into a run, for its first frame
LONGEST_STEP = 0.05  # of a run
RUN_ROUNDING = 512  # samples


def run_flowgraph(label: str, snr: float, rng: np.random.Generator) -> np.ndarray:
    """The complex samples of one run."""
    graph, chain, sink = gr.top_block(), TRANSMITTERS[label](rng), blocks.vector_sink_c()
    graph.connect(*chain)
    graph.connect(connect_channel(graph, chain[-1], snr, rng), sink)
    graph.run()
    return np.array(sink.data(), np.complex64)


def _frames(label: str, snr: float, rng: np.random.Generator) -> Iterator[np.ndarray]:
    while True:
        samples = run_flowgraph(label, snr, rng)
        length = len(samples) // RUN_ROUNDING * RUN_ROUNDING  # the scheduler may move a run's end by a few samples
        start = int(rng.integers(EARLIEST_START, LATEST_START, endpoint=True))
        while start + FRAME_LENGTH < length:
            frame = samples[start : start + FRAME_LENGTH]
            yield np.stack([frame.real, frame.imag]) / np.abs(frame).sum()
            start += int(rng.integers(FRAME_LENGTH, round(LONGEST_STEP * length), endpoint=True))


def make_cell(label: str, snr: float, count: int, rng: np.random.Generator) -> Dataset:
    frames = np.stack(list(islice(_frames(label, snr, rng), count)))
    return Dataset(frames, np.full(count, LABELS.index(label), np.int16), np.full(count, snr, np.float32), LABELS)


RECIPE = Recipe("rml2016", LABELS, range(-20, 20, 2), per_cell=1000, per_job=1000, make=make_cell)
