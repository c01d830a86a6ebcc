"""The time that each way of scanning takes on a 2.4 MS/s recording with five signals, beside a stock FFT chain.

./run python benchmarks/scan_speed.py [--seconds S]
"""

import argparse
import contextlib
import io
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gnuradio import amr, blocks, fft, gr
from gnuradio.amr.cli.main import main as gr_amr
from gnuradio.amr.cli.scanning import use_one_thread
from gnuradio.amr.training.field.scenes import Emission, band

SAMPLE_RATE = 2.4e6
SIGNALS = {"FM": (-0.35, 0.075), "QPSK": (-0.15, 0.1), "4FSK": (0.05, 0.005), "MSK": (0.2, 0.02), "OFDM": (0.37, 0.12)}
FFT_SIZE = 1024


def timed(work: Callable[[], Any]) -> np.ndarray:
    """Wall-clock and CPU seconds."""
    start = np.array([time.perf_counter(), time.process_time()])
    with contextlib.redirect_stdout(io.StringIO()):
        work()
    return np.array([time.perf_counter(), time.process_time()]) - start


def timed_flowgraph(path: Path, *chain: Any) -> np.ndarray:
    graph = gr.top_block()
    graph.connect(blocks.file_source(gr.sizeof_gr_complex, str(path)), *chain)
    return timed(graph.run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20)
    seconds = parser.parse_args().seconds
    use_one_thread()
    length = int(SAMPLE_RATE)
    emissions = [Emission(label, *place, snr_db=20, length=length) for label, place in SIGNALS.items()]
    samples = np.tile(band(np.random.default_rng(0), emissions, length, impaired=False) / 100, seconds)
    with tempfile.TemporaryDirectory() as folder:
        path, tiny = Path(folder, "band.cf32"), Path(folder, "tiny.cf32")
        samples.tofile(path)
        samples[:1000].tofile(tiny)

        def command(name: str) -> np.ndarray:
            """Less the same command on a tiny file, which is its start-up."""
            on_band, on_tiny = (partial(gr_amr, [name, str(file), "--rate", "2.4e6"]) for file in (path, tiny))
            timed(on_tiny)
            return timed(on_band) - timed(on_tiny)

        amr.scan(samples[:1000], SAMPLE_RATE)
        stock = [
            blocks.stream_to_vector(gr.sizeof_gr_complex, FFT_SIZE),
            fft.fft_vcc(FFT_SIZE, True, fft.window.hann(FFT_SIZE)),
            blocks.complex_to_mag_squared(FFT_SIZE),
            blocks.null_sink(gr.sizeof_float * FFT_SIZE),
        ]
        times = {
            "Stock FFT chain": timed_flowgraph(path, *stock),
            "`gr_amr scan`": command("scan"),
            "`gr_amr live`": command("live"),
            "`scanner` block": timed_flowgraph(path, amr.scanner(SAMPLE_RATE)),
            "`amr.scan`": timed(lambda: amr.scan(samples, SAMPLE_RATE)),
        }
    print("| Interface | Wall time ÷ recording's length | CPU time ÷ stock chain's |\n| --- | --- | --- |")
    for name, (wall, cpu) in times.items():
        print(f"| {name} | {wall / seconds:.3f} | {cpu / times['Stock FFT chain'][1]:.1f} |")


if __name__ == "__main__":
    main()
