"""Recall and precision of `amr.scan` on crowded scenes, and false alarms in noise.

./run python benchmarks/detection.py [--scenes N] [--noise-samples N] [--seed S]
"""

import argparse
from collections.abc import Iterator

import numpy as np

from gnuradio import amr
from gnuradio.amr.dsp.detector import Detector
from gnuradio.amr.training.field.draws import white_noise
from gnuradio.amr.training.field.matching import match
from gnuradio.amr.training.field.scenes import band, crowd

SAMPLE_RATE = 2.4e6
SCENE_SAMPLES = 600_000
MOST_SIGNALS = 20
SNRS_DB = (8, 30)
CHUNK = 1_000_000


def scenes(count: int, seed: int) -> None:
    sent = found = extra = right = 0
    for index in range(count):
        rng = np.random.default_rng([seed, index])
        emissions = crowd(rng, 1 + index % MOST_SIGNALS, SCENE_SAMPLES, SNRS_DB)
        results = amr.scan(band(rng, emissions, SCENE_SAMPLES), SAMPLE_RATE)
        paired, left = match(emissions, results, SAMPLE_RATE)
        labels = [
            (emission.label, result["label"]) for emission, result in zip(emissions, paired, strict=True) if result
        ]
        sent, found, extra = sent + len(emissions), found + len(labels), extra + len(left)
        right += sum(truth == label for truth, label in labels)
    print(
        f"{sent} signals: recall {found / sent:.3f}, precision {found / (found + extra):.3f}, "
        f"named right {right / found:.3f}"
    )


def false_alarms(samples: int, seed: int) -> None:
    """At the detector, before the model could drop anything as noise."""
    rng = np.random.default_rng(seed)
    noise: Iterator[np.ndarray] = (white_noise(rng, CHUNK) for _ in range(samples // CHUNK))
    alarms = sum(tag["last"] for frames in Detector(sample_rate=SAMPLE_RATE).stream(noise) for tag, _ in frames)
    print(f"{alarms} signals in {samples:.0e} samples of noise")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=200)
    parser.add_argument("--noise-samples", type=float, default=1e9)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    scenes(options.scenes, options.seed)
    false_alarms(int(options.noise_samples), options.seed)


if __name__ == "__main__":
    main()
