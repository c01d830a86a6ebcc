"""`amr.scan` on transmitters that other people wrote. They are for testing only: no model is trained on them.

./run python benchmarks/outside_transmitters.py [--model NAME_OR_PATH] [--repeats N] [--seed S] [--only WORD]

Each transmission gets a frequency offset and white noise, and is right if its most energetic line has its label.
"""

import argparse
from collections import Counter

import gnuradio_transmitters
import numpy as np
import program_transmitters
from scipy import signal

from gnuradio import amr, gr
from gnuradio.amr.dsp.detector import energy
from gnuradio.amr.training.synth.modulations import MODULATIONS

TRANSMITTERS = gnuradio_transmitters.TRANSMITTERS | program_transmitters.TRANSMITTERS
SNRS_DB = (15, 20, 30, np.inf)  # in the nominal bandwidth; a dense constellation from the SNR that a link needs
SAMPLE_RATE = 1e6


def received(rng: np.random.Generator, samples: np.ndarray, bandwidth: float, snr_db: float) -> np.ndarray:
    if rng.random() < 0.5:  # a receiver with room to spare
        samples, bandwidth = signal.resample_poly(samples, 2, 1), bandwidth / 2
    offset = rng.uniform(-0.4, 0.4) * (1 - bandwidth)
    noise = np.mean(np.abs(samples) ** 2) / bandwidth / 10 ** (snr_db / 10)
    samples = samples * np.exp(2j * np.pi * offset * np.arange(len(samples)))
    return (samples + rng.normal(0, (noise / 2) ** 0.5, (len(samples), 2)) @ [1, 1j]).astype(np.complex64)


def main() -> None:
    epilog = f"It needs Debian's {program_transmitters.PACKAGES}."
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="field")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", default="", help="transmitters whose name contains this")
    options = parser.parse_args()
    gr.logging().set_default_level(gr.log_levels.err)  # gr-dtv remarks on every buffer
    total = Counter[str]()
    for number, (name, (transmitter, right)) in enumerate(TRANSMITTERS.items()):
        if options.only not in name:
            continue
        labels, wrong = right.split("|"), Counter[str]()
        snrs_db = [snr_db for snr_db in SNRS_DB if snr_db >= MODULATIONS[labels[0]].least_snr_db]
        for repeat in range(options.repeats):
            rng = np.random.default_rng([options.seed, number, repeat])
            samples, bandwidth = transmitter(rng)
            for snr_db in snrs_db:
                results = amr.scan(received(rng, samples, bandwidth, snr_db), SAMPLE_RATE, options.model)
                label = max(results, key=energy)["label"] if results else "nothing"
                wrong.update([f"{label} at {snr_db:g} dB"] * (label not in labels))
                total.update(lines=len(results), right_lines=sum(result["label"] in labels for result in results))
        count = options.repeats * len(snrs_db)
        total.update(sent=count, right=count - wrong.total())
        print(f"{name:28} {count - wrong.total()}/{count}", dict(wrong) or "", flush=True)
    shares = total["right"] / total["sent"], total["right_lines"] / total["lines"]
    print(f"{total['sent']} transmissions, {shares[0]:.1%} right; {total['lines']} lines, {shares[1]:.1%} right")


if __name__ == "__main__":
    main()
