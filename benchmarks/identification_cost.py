"""What measuring and naming systems add to the CPU time of a scan.

./run python benchmarks/identification_cost.py

The scenes are those of `gr_amr bench`, at a lower sample rate, which makes the share larger. Each figure is the least
of three runs of the `scanner` flowgraph.
"""

import time

import numpy as np

from gnuradio import amr, blocks, gr
from gnuradio.amr.bench import scenes

RATE, RUNS = 5e6, 3


def cpu_seconds(samples: np.ndarray, repeats: int, identify: bool) -> float:
    graph, head = gr.top_block(), blocks.head(gr.sizeof_gr_complex, repeats * len(samples))
    graph.connect(blocks.vector_source_c(samples, True), head, amr.scanner(RATE, identify=identify))
    began = time.process_time()
    graph.run()
    return time.process_time() - began


def main() -> None:
    rng, length = np.random.default_rng(scenes.SEED), int(RATE / 2)
    wide = [(label, min(bandwidth, 400e3)) for label, bandwidth in scenes.TEN_SIGNALS]
    cases = {
        "Ten signals from 12.5 to 400 kHz, for 5 s": (scenes.steady(rng, wide, 10, RATE, length), 10),
        "Ten narrow signals, for 2 s": (scenes.steady(rng, scenes.NARROW_SIGNALS, 10, RATE, length), 4),
        "100 bursts a second, for 1 s": (
            scenes.bursts(rng, 50, 10, np.array([50e3, 300e3]) / RATE, np.array([2e-3, 10e-3]) * RATE, length),
            2,
        ),
    }
    for name, (emissions, repeats) in cases.items():
        samples = scenes.render(rng, emissions, length).astype(np.complex64)
        off, on = np.min([[cpu_seconds(samples, repeats, each) for each in (False, True)] for _ in range(RUNS)], axis=0)
        print(f"{name:44}{off:5.2f} s, and with identification {on:5.2f} s: {on / off - 1:+.0%}", flush=True)


if __name__ == "__main__":
    main()
