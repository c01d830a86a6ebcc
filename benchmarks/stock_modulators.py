"""Each shipped model behind `stream_to_vector`, on GNU Radio's own modulators at many rates and offsets.

./run python benchmarks/stock_modulators.py [--models NAME ...] [--repeats N] [--seed S] [--misses]
"""

import argparse
from collections import Counter
from collections.abc import Callable
from itertools import product

import numpy as np

from gnuradio import amr, analog, blocks, digital, gr
from gnuradio.amr.results import UNKNOWN, Result

SAMPLES = 1 << 16
SAMPLES_PER_SYMBOL = (2, 3, 4, 8, 13, 20, 40)
LARGEST_OFFSET = 0.1  # of the sample rate
SNR_DB = 20  # in one symbol rate, where there is noise
BLOCKS = {"field": amr.hybrid_classifier, "hybrid14": amr.hybrid_classifier, "rml2016": amr.dualbranch_classifier}

Chain = Callable[[int], list[gr.basic_block]]  # from packed bytes, at so many samples a symbol


def _constellation(points: Callable[[], digital.constellation]) -> Chain:
    return lambda sps: [digital.generic_mod(points(), differential=False, samples_per_symbol=sps)]


# Each modulator, and the labels that are right for it. A model that has none of them is not asked.
MODULATORS: dict[str, tuple[Chain, set[str]]] = {
    "BPSK": (_constellation(lambda: digital.constellation_bpsk().base()), {"BPSK"}),
    "QPSK": (_constellation(lambda: digital.constellation_qpsk().base()), {"QPSK"}),
    "8PSK": (_constellation(lambda: digital.constellation_8psk().base()), {"8PSK"}),
    "16QAM": (_constellation(lambda: digital.constellation_16qam().base()), {"16QAM", "QAM16"}),
    "64QAM": (_constellation(lambda: digital.qam_constellation(64, False).base()), {"64QAM", "QAM64"}),
    "GMSK": (lambda sps: [digital.gmsk_mod(sps)], {"MSK", "2FSK", "GFSK", "CPFSK"}),
    "GFSK": (lambda sps: [digital.gfsk_mod(sps, 0.32 * np.pi / sps, 0.5)], {"2FSK", "GFSK", "CPFSK"}),
    "CPFSK": (lambda sps: [blocks.unpack_k_bits_bb(8), analog.cpfsk_bc(0.5, 1, sps)], {"MSK", "2FSK", "CPFSK"}),
}


def sent(rng: np.random.Generator, chain: Chain, sps: int, is_noisy: bool) -> tuple[np.ndarray, int]:
    """The samples, and the first of them that is not the silence in which a modulator's filter fills."""
    graph, sink = gr.top_block(), blocks.vector_sink_c()
    source = blocks.vector_source_b(rng.integers(256, size=SAMPLES // sps + 100).tolist())
    graph.connect(source, *chain(sps), blocks.head(gr.sizeof_gr_complex, SAMPLES), sink)
    graph.run()
    offset = rng.choice([0, 0.02, 1], p=[0.2, 0.2, 0.6]) * rng.uniform(-LARGEST_OFFSET, LARGEST_OFFSET)
    samples = np.array(sink.data()) * np.exp(2j * np.pi * offset * np.arange(SAMPLES))
    noise = is_noisy * np.mean(np.abs(samples) ** 2) * sps / 10 ** (SNR_DB / 10)
    start = int(np.argmax(np.abs(samples) > np.abs(samples).max() / 10))
    return (samples + rng.normal(0, (noise / 2) ** 0.5, (SAMPLES, 2)) @ [1, 1j]).astype(np.complex64), start


def results_of(block: gr.basic_block, samples: np.ndarray) -> list[Result]:
    graph, results = gr.top_block(), list[Result]()
    block.listeners[:] = [results.append]
    framer = blocks.stream_to_vector(gr.sizeof_gr_complex, block.frame_length)
    graph.connect(blocks.vector_source_c(samples), framer, block)
    graph.run()
    graph.disconnect_all()
    if block.error:
        raise block.error
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--models", nargs="+", default=list(BLOCKS))
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--misses", action="store_true", help="list the streams that have wrong results")
    options = parser.parse_args()
    for model in options.models:
        block, rng = BLOCKS.get(model, amr.hybrid_classifier)(model), np.random.default_rng(options.seed)
        counts = Counter[str]()
        for name, sps, is_noisy, _ in product(MODULATORS, SAMPLES_PER_SYMBOL, (False, True), range(options.repeats)):
            chain, right = MODULATORS[name]
            if right.isdisjoint(block.labels):
                continue
            samples, start = sent(rng, chain, sps, is_noisy)
            results = [result for result in results_of(block, samples) if result["start"] * block.sample_rate >= start]
            wrong = [result for result in results if result["label"] not in right]
            confident = sum(result["label"] != UNKNOWN and result["confidence"] >= 0.9 for result in wrong)
            counts.update(results=len(results), wrong=len(wrong), confident=confident)
            if wrong and options.misses:
                print(" ", name, sps, "noisy" * is_noisy, confident, dict(Counter(result["label"] for result in wrong)))
        right_share, confident_share = 1 - counts["wrong"] / counts["results"], counts["confident"] / counts["results"]
        print(
            f"{model}: {counts['results']} results, {right_share:.1%} right, {confident_share:.2%} wrong at 0.9 or more"
        )


if __name__ == "__main__":
    main()
