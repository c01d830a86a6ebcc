"""`scanner` over a very long stream at 20 MS/s, with signals coming and going: its memory, and its clock.

./run python benchmarks/soak.py [--samples N]

It fails if memory grows by 5% after the first tenth, or if a burst's start is ever wrong.
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from gnuradio import amr, blocks, gr
from gnuradio.amr.bench.footprint import memory_mb
from gnuradio.amr.bench.scenes import SEED, SNR_DB, bursts, render
from gnuradio.amr.results import Result
from gnuradio.amr.training.synth.air import Emission

RATE = 20e6  # Hz
LOOP = 30_000_017  # samples; no multiple of a window, so that each pass meets the windows differently
BURSTS, CHANNELS = 24, 8
BANDWIDTHS, DURATIONS = (100e3, 400e3), (2e-3, 20e-3)  # Hz, s
OTHERS = [  # between the bursts' channels: one that never stops, and two that close before they come again
    Emission("QPSK", 0.115, 100e3 / RATE, SNR_DB, 0, LOOP),
    Emission("FM", -0.115, 16e3 / RATE, SNR_DB, 1_000_000, 8_000_000),
    Emission("4FSK", 0.23, 12.5e3 / RATE, SNR_DB, 15_000_000, 6_000_000),
]
MOST_GROWTH, MOST_ERROR_S = 0.05, 1e-3
STEPS = 10


class Tally:
    def __init__(self, sent: list[Emission]) -> None:
        self._sent, self.finals, self.worst_error, self.latest = sent, 0, 0.0, 0.0

    def note(self, result: Result) -> None:
        if not result["final"]:
            return
        self.finals += 1
        starts = [
            one.start for one in self._sent if abs(result["frequency"] / RATE - one.frequency) < one.bandwidth / 4
        ]
        if starts and result["snr_db"] > SNR_DB - 6:  # a burst, and not a scrap of its skirts
            errors = (result["start"] * RATE - np.array(starts) + LOOP / 2) % LOOP - LOOP / 2
            error = np.abs(errors).min() / RATE
            if error > MOST_ERROR_S:
                print(f"{error * 1e3:.1f} ms from any burst's start: {result}", file=sys.stderr)
            self.worst_error, self.latest = max(self.worst_error, error), result["start"]


def write(path: Path, emissions: list[Emission]) -> None:
    render(np.random.default_rng(SEED), emissions, LOOP).tofile(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=float, default=1e11)
    count, rng = int(parser.parse_args().samples), np.random.default_rng(SEED)
    sent = bursts(rng, BURSTS, CHANNELS, np.divide(BANDWIDTHS, RATE), np.multiply(DURATIONS, RATE), LOOP)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "loop.cf32")
        # Elsewhere, because what the generator leaves in memory would hide growth.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write, path, sent + OTHERS).result()
        graph, scanner, tally = gr.top_block(), amr.scanner(RATE), Tally(sent)
        source = blocks.file_source(gr.sizeof_gr_complex, str(path), True)
        source.set_min_output_buffer(1 << 18)
        head = blocks.head(gr.sizeof_gr_complex, count)
        scanner.classifier.listeners.append(tally.note)
        graph.connect(source, head, scanner)
        graph.start()
        sizes = []
        print("| Samples | Signals ended | Resident memory, MB |\n| --- | --- | --- |")
        for step in range(1, STEPS + 1):
            while head.nitems_written(0) < count * step // STEPS and not scanner.error:
                time.sleep(0.05)
            sizes.append(memory_mb("VmRSS"))
            print(f"| {count * step / STEPS:.1e} | {tally.finals} | {sizes[-1]:.1f} |", flush=True)
        graph.wait()
    growth = max(sizes) / sizes[0] - 1
    print(f"Growth after the first tenth: {growth:.1%}")
    print(f"Worst error in a burst's start: {tally.worst_error * 1e6:.0f} µs, to sample {tally.latest * RATE:.3e}")
    if scanner.error or growth >= MOST_GROWTH or tally.worst_error > MOST_ERROR_S or not tally.latest:
        raise SystemExit(scanner.error or "the soak failed")


if __name__ == "__main__":
    main()
