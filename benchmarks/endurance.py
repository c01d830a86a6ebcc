"""Flowgraphs under rough handling: ./run python benchmarks/endurance.py [--cycles N] [--runs N]

A hang prints every thread's traceback and fails.
"""

import argparse
import faulthandler
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np

from gnuradio import amr, blocks, gr
from gnuradio.amr.blocks.result_sink import ResultSink
from gnuradio.amr.inference.scan import in_order
from gnuradio.amr.training.synth.air import Emission, band

RATE, LENGTH = 1e6, 600_000
SIGNALS = [
    Emission("QPSK", -0.3, 0.08, 20, 0, LENGTH),
    Emission("2FSK", 0.1, 0.05, 20, 50_000, 40_000),
    Emission("OOK", 0.35, 0.02, 20, LENGTH - 60_000, 60_000),
]
HANG_SECONDS = 120
RENEWALS = 20  # a second, so that each signal has several results
TUNED_SAMPLES = 4096  # for the tuned classifiers in each pass over the file


def write_band(path: Path) -> Path:
    band(np.random.default_rng(0), SIGNALS, LENGTH, impaired=False).astype(np.complex64).tofile(path)
    return path


def _check(*each: Any) -> None:
    for block in each:
        if block.error:
            raise block.error


def cycles(path: Path, count: int, rng: np.random.Generator) -> list[int]:
    """Start, lock, unlock and stop four classifiers, while a thread calls their setters. Gives each one's results."""
    graph, source, scanner = gr.top_block(), blocks.file_source(gr.sizeof_gr_complex, str(path), True), amr.scanner()
    detector, behind = amr.signal_detector(), amr.hybrid_classifier()
    tuned = [amr.hybrid_classifier(), amr.dualbranch_classifier()]
    graph.connect(source, scanner)
    graph.connect(source, detector, behind)
    thinned = blocks.keep_m_in_n(gr.sizeof_gr_complex, TUNED_SAMPLES, 4 * TUNED_SAMPLES, 0)
    graph.connect(source, thinned)
    for block in tuned:
        graph.connect(thinned, blocks.stream_to_vector(gr.sizeof_gr_complex, block.frame_length), block)
    classifiers, heard = [scanner, behind, *tuned], [0, 0, 0, 0]

    def counter(index: int) -> ResultSink:
        return ResultSink("counter", lambda _: heard.__setitem__(index, heard[index] + 1))

    sinks = [counter(index) for index in range(len(classifiers))]
    for block, sink in zip(classifiers, sinks, strict=True):
        graph.msg_connect(block, "result", sink, "result")
    is_done = threading.Event()

    def meddle(rng: np.random.Generator) -> None:
        while not is_done.wait(0.005):
            classifiers[rng.integers(4)].set_reject_threshold([None, 0.5][rng.integers(2)])
            [scanner, detector][rng.integers(2)].set_threshold_db(rng.uniform(-3, 3))
            if rng.random() < 0.1:
                [*classifiers, detector][rng.integers(5)].set_center_freq(rng.uniform(0, 1e9))
                [*classifiers, detector][rng.integers(5)].set_sample_rate(RATE * rng.integers(1, 3))

    meddler = threading.Thread(target=meddle, args=[np.random.default_rng(rng.integers(1 << 30))], daemon=True)
    meddler.start()
    for cycle in range(count):
        before = heard.copy()
        graph.start()
        time.sleep(rng.uniform(0, 0.005))
        graph.lock()
        graph.unlock()
        time.sleep(rng.uniform(0, 0.005))
        while cycle == count - 1 and not np.greater(heard, before).all():  # all four must still work
            _check(scanner, behind, *tuned, *sinks)
            time.sleep(0.01)
        graph.stop()
        graph.wait()
        _check(scanner, behind, *tuned, *sinks)
    assert meddler.is_alive(), "a setter failed"
    is_done.set()
    meddler.join()  # it holds the blocks, and freeing them while Python exits would abort
    return heard


def _moved(results: list[Any], expected: list[Any]) -> float:
    """The most that a confidence or an uncertainty differs. Everything else must be equal."""
    most = 0.0
    for found, wanted in zip(results, expected, strict=True):
        scores = {key: wanted[key] for key in ("confidence", "uncertainty")}
        assert {**found, **scores} == wanted, (found, wanted)
        most = max(most, *(abs(found[key] - score) for key, score in scores.items()))
    return most


def repeats(path: Path, count: int, rng: np.random.Generator) -> float:
    """Scan one file in chunks of random sizes. Gives the most that a confidence or an uncertainty moved."""
    results: list[Any] = []
    graph, source = gr.top_block(), blocks.file_source(gr.sizeof_gr_complex, str(path))
    scanner, sink = amr.scanner(RATE, frames_per_second=RENEWALS), ResultSink("store", results.append)
    graph.connect(source, scanner)
    graph.msg_connect(scanner, "result", sink, "result")

    def run() -> list[Any]:
        results.clear()
        source.seek(0, 0)
        graph.run(int(10 ** rng.uniform(2, 5)))
        _check(scanner, sink)
        return results.copy()

    first = run()
    finals = in_order(result for result in first if result["final"])
    assert {result["label"] for result in finals} >= {signal.label for signal in SIGNALS} and len(first) > len(finals)
    without_flowgraph = amr.scan(np.fromfile(path, np.complex64), RATE, frames_per_second=RENEWALS)
    return max([_moved(finals, without_flowgraph), *(_moved(run(), first) for _ in range(count - 1))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=100)
    options, rng = parser.parse_args(), np.random.default_rng(0)
    faulthandler.dump_traceback_later(HANG_SECONDS + options.cycles + options.runs, exit=True)
    with tempfile.TemporaryDirectory() as folder:
        path = write_band(Path(folder, "band.cf32"))
        moved = repeats(path, options.runs, rng)
        print(f"{options.runs} runs gave the same results; scores moved by at most {moved:.1g}", flush=True)
        print(f"{options.cycles} cycles ended; the four classifiers gave {cycles(path, options.cycles, rng)} results")


if __name__ == "__main__":
    main()
