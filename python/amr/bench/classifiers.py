"""The blocks that take every frame of a tuned stream, against the papers' networks and the stock chain."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from gnuradio import blocks, gr

from ..blocks.dualbranch_classifier import dualbranch_classifier
from ..blocks.hybrid_classifier import hybrid_classifier
from ..blocks.param_extract import param_extract
from ..models.mcldnn import Mcldnn
from ..models.paper_cascade import PaperCascade
from ..models.runner import Runner, one_thread
from .streams import RATE, hybrid14_frames, rml2016_frames, write_stream
from .timing import Row, Run, least, play, stock_chain

SAMPLES = 1 << 26  # at scale 1
BASELINE_BATCHES = (16, 64, 256)  # frames
LSTM_BATCHES = (32,)
LSTM_SHARE = 0.1


def through(path: Path, block: Any) -> Run:
    return lambda: play(path, blocks.stream_to_vector(gr.sizeof_gr_complex, block.frame_length), block)


def _seconds_a_frame(module: nn.Module, shapes: list[tuple[int, ...]], batches: Sequence[int]) -> float:
    """As frozen TorchScript, at its best batch size, and on one thread, which costs the least CPU time."""
    times = []
    for batch in batches:
        inputs = [np.random.default_rng(0).standard_normal((batch, *shape), np.float32) for shape in shapes]
        with one_thread():
            times.append(least(partial(Runner(module, shapes, "cpu", batch), *inputs))[0] / batch)
    return min(times)


def _compare(name: str, block: Any, path: Path, frames: np.ndarray, paper: float) -> Iterator[Row]:
    flowgraph, arrays = least(through(path, block), partial(block.classifier.classify, frames))
    yield Row(name, len(frames) / flowgraph, "frames a CPU second", 1 / paper)
    costs = [seconds / frames.size * 1e9 for seconds in (arrays, flowgraph)]
    yield Row("its model through `classify`, against that flowgraph", costs[0], "CPU ns a sample", costs[1])


def dualbranch(folder: Path, scale: float) -> Iterator[Row]:
    path, frames = write_stream(folder / "rml2016.cf32", rml2016_frames(), scale * SAMPLES / 4)
    block = dualbranch_classifier(sample_rate=RATE, device="cpu")
    mcldnn = Mcldnn(len(block.labels))
    paper = _seconds_a_frame(nn.Sequential(mcldnn, mcldnn.head), [(2, block.frame_length)], BASELINE_BATCHES)
    yield from _compare("`dualbranch_classifier`, against one MCLDNN", block, path, frames, paper)


def hybrid(folder: Path, scale: float) -> Iterator[Row]:
    path, frames = write_stream(folder / "hybrid14.cf32", hybrid14_frames(), scale * SAMPLES)
    block = hybrid_classifier("hybrid14", RATE, device="cpu")
    network, frame = PaperCascade(len(block.labels) - 1), (2, block.frame_length)
    paper = _seconds_a_frame(network.fast, [frame], BASELINE_BATCHES)
    paper += LSTM_SHARE * _seconds_a_frame(network.expert, [frame, (1,)], LSTM_BATCHES)
    yield from _compare("`hybrid_classifier`, against the paper's cascade", block, path, frames, paper)


def parameters(folder: Path, scale: float) -> Iterator[Row]:
    mix = hybrid14_frames()
    noise = np.random.default_rng(0).standard_normal((256, 2 * mix.shape[1]), np.float32).view(np.complex64)
    for name, source in {"the hybrid14 mix": mix, "noise": noise}.items():
        path, frames = write_stream(folder / "parameters.cf32", source, scale * SAMPLES)
        ours, stock = least(through(path, param_extract(RATE)), stock_chain(path))
        label = f"`param_extract` on {name}, against the stock chain"
        yield Row(label, ours / frames.size * 1e9, "CPU ns a sample", stock / frames.size * 1e9)
