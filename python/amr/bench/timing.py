"""Measuring CPU time, and the stock flowgraph that costs are compared with."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FFT_SIZE = 1024

Run = Callable[[], Any]


@dataclass(frozen=True)
class Row:
    """One figure. Where there is a baseline, in the same unit, the ratio is value ÷ baseline."""

    name: str
    value: float
    unit: str
    baseline: float | None = None


def cpu_seconds(run: Run) -> float:
    """Of every thread in the process."""
    start = time.process_time()
    run()
    return time.process_time() - start


def least(*runs: Run, repeats: int = 3) -> list[float]:
    """Each run's least CPU time. They take turns, so that a busy spell slows them all alike."""
    rounds = [[cpu_seconds(run) for run in runs] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def play(path: Path, *chain: Any, results: bool = True) -> None:
    """Run a cf32 file through `chain`. With `results`, a message block receives those of its last block."""
    from gnuradio import blocks, gr

    graph = gr.top_block()
    graph.connect(blocks.file_source(gr.sizeof_gr_complex, str(path)), *chain)
    if results:
        graph.msg_connect(chain[-1], "result", blocks.message_debug(), "store")
    graph.run()


def stock_chain(path: Path) -> Run:
    """One FFT of a cf32 file by GNU Radio's own blocks."""
    from gnuradio import blocks, fft, gr

    return lambda: play(
        path,
        blocks.stream_to_vector(gr.sizeof_gr_complex, FFT_SIZE),
        fft.fft_vcc(FFT_SIZE, True, fft.window.hann(FFT_SIZE)),
        blocks.complex_to_mag_squared(FFT_SIZE),
        blocks.null_sink(gr.sizeof_float * FFT_SIZE),
        results=False,
    )
