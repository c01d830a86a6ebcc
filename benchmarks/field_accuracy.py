"""Accuracy, calibration and novelty of a model through `amr.scan`, on freshly generated recordings.

./run python benchmarks/field_accuracy.py [--model NAME_OR_PATH] [--per-cell N] [--seed S] [--clean]

A dense constellation counts from the SNR at which a link would use it.
"""

import argparse
from collections import Counter
from itertools import product
from typing import NamedTuple

import numpy as np

from gnuradio import amr
from gnuradio.amr.results import UNKNOWN
from gnuradio.amr.training.evaluation.metrics import expected_calibration_error
from gnuradio.amr.training.synth.draws import log_uniform
from gnuradio.amr.training.synth.matching import match
from gnuradio.amr.training.synth.modulations import MODULATIONS
from gnuradio.amr.training.synth.scenes import lone_signal
from gnuradio.amr.training.synth.strangers import HELD_OUT

SAMPLE_RATE = 250e3
SNRS = [2, 5, 10, 15, 20, 25, 30]
CLEAR_SNR = 10
CYCLES = (1000, 16000)  # duration × bandwidth: from under one frame to the eight that a verdict starts from
MISSED = "missed"
RARER = {"MFSK", "16APSK", "32APSK", "32QAM", "128QAM", "256QAM", "8VSB", "PM", "pulse"}


class Trial(NamedTuple):
    sent: str
    snr: float
    found: str
    confidence: float
    expert: bool
    rate_error: float | None  # relative; None where no symbol rate was sent, infinite where none was reported


def trial(model: str, label: str, snr: float, seed: list[int], impaired: bool) -> Trial:
    rng = np.random.default_rng(seed)
    samples, emission = lone_signal(rng, label, snr, log_uniform(rng, *CYCLES), impaired)
    (result,), _ = match([emission], amr.scan(samples, SAMPLE_RATE, model), SAMPLE_RATE)
    if result is None:
        return Trial(label, snr, MISSED, 0, False, None)
    error = emission.symbol_rate and abs((result["symbol_rate"] or np.inf) / SAMPLE_RATE / emission.symbol_rate - 1)
    return Trial(label, snr, result["label"], result["confidence"], result["path"] == "expert", error)


def share(trials: list[Trial], found: str | None = None) -> str:
    """Of trials that came out as `found`, or else as what was sent."""
    return f"{np.mean([trial.found == (found or trial.sent) for trial in trials]):.1%}"


def report(known: list[Trial], strangers: list[Trial]) -> None:
    print(
        "| SNR, dB | " + " | ".join(map(str, SNRS)) + f" | {CLEAR_SNR} and above |\n" + "| --- " * (len(SNRS) + 2) + "|"
    )
    clear = [trial for trial in known if trial.snr >= CLEAR_SNR]
    groups = [*([trial for trial in known if trial.snr == snr] for snr in SNRS), clear]
    for name, found in {"Right": None, "`unknown`": UNKNOWN, "Not found": MISSED}.items():
        print(f"| {name} | " + " | ".join(share(group, found) for group in groups) + " |")
    common = [[trial for trial in group if trial.sent not in RARER] for group in groups]
    print(
        f"| Right, of the {len(MODULATIONS) - len(RARER)} commonest labels | " + " | ".join(map(share, common)) + " |"
    )

    print("\n| Sent | Right | Otherwise, most often |\n| --- | --- | --- |")
    for sent in MODULATIONS:
        own = [trial for trial in clear if trial.sent == sent]
        others = Counter(trial.found for trial in own if trial.found != sent).most_common(3)
        print(f"| {sent} | {share(own)} | " + ", ".join(f"{found} {count}" for found, count in others) + " |")

    print(f"\nLeft out of training, called unknown: {share(strangers, UNKNOWN)}")
    for label in HELD_OUT:
        own = [trial for trial in strangers if trial.sent == label]
        print(f"  {label}: {share(own, UNKNOWN)}", Counter(trial.found for trial in own).most_common(4))
    seen = [trial for trial in known if trial.found != MISSED]
    confidence, right = np.array([(trial.confidence, trial.found == trial.sent) for trial in seen]).T
    print(f"Expected calibration error, 15 bins, every SNR: {expected_calibration_error(confidence, right):.3f}")
    print(f"Signals that needed the expert: {np.mean([trial.expert for trial in clear]):.1%}")
    errors = np.array([trial.rate_error for trial in clear if trial.rate_error is not None])
    print(f"Symbol rate within 2%: {np.mean(errors <= 0.02):.1%}, null: {np.mean(np.isinf(errors)):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="field")
    parser.add_argument("--per-cell", type=int, default=40)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--clean", action="store_true", help="white noise and a frequency offset, and no other fault")
    options = parser.parse_args()
    usable = [(label, snr) for label, snr in product(MODULATIONS, SNRS) if snr >= MODULATIONS[label].least_snr_db]
    cells = [*usable, *product(HELD_OUT, [snr for snr in SNRS if snr >= CLEAR_SNR])]
    trials = [
        trial(options.model, label, snr, [options.seed, cell, index], not options.clean)
        for cell, (label, snr) in enumerate(cells)
        for index in range(options.per_cell)
    ]
    report(
        [trial for trial in trials if trial.sent in MODULATIONS], [trial for trial in trials if trial.sent in HELD_OUT]
    )


if __name__ == "__main__":
    main()
