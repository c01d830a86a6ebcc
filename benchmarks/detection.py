"""Recall and precision of `amr.scan` on crowded, touching and overlapping signals, and false alarms in noise.

./run python benchmarks/detection.py [--scenes N] [--noise-samples N] [--seed S]
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np

from gnuradio import amr
from gnuradio.amr.dsp.detector import Detector
from gnuradio.amr.models.constellations import psk, qam
from gnuradio.amr.training.synth.air import Emission, band
from gnuradio.amr.training.synth.draws import Rng, chance, log_uniform, white_noise
from gnuradio.amr.training.synth.matching import match
from gnuradio.amr.training.synth.scenes import crowd
from gnuradio.amr.training.synth.waveform import Waveform

SAMPLE_RATE = 2.4e6
SCENE_SAMPLES = 600_000
MOST_SIGNALS = 20
SNRS_DB, SQUARE_SNRS_DB = (8, 30), (12, 40)
CONSTELLATIONS = {"BPSK": psk(2), "QPSK": psk(4), "16QAM": qam(16)}
RASTER_LABELS = ["FM", "MSK", "4FSK", "QPSK", "16QAM"]
WIDE_LABELS = ["OFDM", "QPSK", "16QAM"]
TOLERANCE = 1.5  # the factor that a bandwidth must be within
CHUNK = 1_000_000

Scene = tuple[list[Emission], np.ndarray]


def crowded(rng: Rng, index: int) -> Scene:
    emissions = crowd(rng, 1 + index % MOST_SIGNALS, SCENE_SAMPLES, SNRS_DB)
    return emissions, band(rng, emissions, SCENE_SAMPLES)


def square_pulses(rng: Rng, index: int) -> Scene:
    """One strong signal with no filter, whose side lobes fill the band. Every other one is a burst."""
    label, sps = list(CONSTELLATIONS)[index % len(CONSTELLATIONS)], int(log_uniform(rng, 8, 128))
    length = int(log_uniform(rng, 200 * sps, SCENE_SAMPLES / 2)) if index % 2 else SCENE_SAMPLES
    start = int(rng.integers(SCENE_SAMPLES - length + 1))
    sent = Emission(label, rng.uniform(0.03, 0.35), 2 / sps, rng.uniform(*SQUARE_SNRS_DB), start, length)

    def unfiltered(rng: Rng, cycles: float) -> Waveform:
        return Waveform(np.repeat(rng.choice(CONSTELLATIONS[label], length // sps + 1), sps), 2 / sps)

    sent.modulator = unfiltered
    return [sent], band(rng, [sent], SCENE_SAMPLES, impaired=False)


def near_and_far(rng: Rng, index: int) -> Scene:
    """Weak signals on a raster of channels round a strong one. Every other strong one is a burst."""
    width, centre = log_uniform(rng, 0.01, 0.04), rng.uniform(0.05, 0.1)

    def on_channel(channel: int, snr_db: float, is_burst: bool) -> Emission:
        length = int(log_uniform(rng, 500 / width, SCENE_SAMPLES / 2)) if is_burst else SCENE_SAMPLES
        start, label = int(rng.integers(SCENE_SAMPLES - length + 1)), str(rng.choice(RASTER_LABELS))
        return Emission(label, centre + 1.6 * width * channel, width, snr_db, start, length)

    channels = rng.choice([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5], 6, replace=False)
    emissions = [on_channel(channel, rng.uniform(10, 16), chance(rng, 0.5)) for channel in channels]
    emissions.append(on_channel(0, rng.uniform(30, 40), index % 2 == 1))
    return emissions, band(rng, emissions, SCENE_SAMPLES, impaired=False)


def touching(rng: Rng, index: int) -> Scene:
    """Three to eight neighbouring channels, each from 1 to 1.15 nominal bandwidths from the next."""
    width, count, snr_db = log_uniform(rng, 0.002, 0.05), 3 + index % 6, rng.uniform(14, 28)
    places = rng.uniform(-0.42, 0) + width * rng.uniform(1, 1.15) * np.arange(count)
    emissions = [
        Emission(str(rng.choice(RASTER_LABELS)), place, width, snr_db + rng.uniform(-4, 4), 0, SCENE_SAMPLES)
        for place in places
    ]
    return emissions, band(rng, emissions, SCENE_SAMPLES, impaired=False)


def overlapping(rng: Rng, index: int) -> Scene:
    """A narrow signal within a wide one's band, 10 to 20 dB above it in density. Every other narrow one is a burst."""
    width, label = log_uniform(rng, 0.05, 0.5), str(rng.choice(WIDE_LABELS))
    wide = Emission(label, rng.uniform(-0.2, 0.2), width, rng.uniform(8, 20), 0, SCENE_SAMPLES)
    place, own_width = wide.frequency + rng.uniform(-0.3, 0.3) * width, width * log_uniform(rng, 0.01, 0.08)
    length = int(log_uniform(rng, min(500 / own_width, SCENE_SAMPLES), SCENE_SAMPLES)) if index % 2 else SCENE_SAMPLES
    start, snr_db = int(rng.integers(SCENE_SAMPLES - length + 1)), wide.snr_db + rng.uniform(10, 20)
    emissions = [Emission(str(rng.choice(RASTER_LABELS)), place, own_width, snr_db, start, length), wide]
    return emissions, band(rng, emissions, SCENE_SAMPLES, impaired=False)


SCENES = (crowded, square_pulses, near_and_far, touching, overlapping)


def score(make: Callable[[Rng, int], Scene], count: int, seed: int) -> np.ndarray:
    """The signals that were sent and found, and the results for none."""
    sent = found = extra = right = 0
    for index in range(count):
        emissions, samples = make(np.random.default_rng([seed, index]), index)
        paired, left = match(emissions, amr.scan(samples, SAMPLE_RATE), SAMPLE_RATE, TOLERANCE)
        labels = [
            (emission.label, result["label"]) for emission, result in zip(emissions, paired, strict=True) if result
        ]
        sent, found, extra = sent + len(emissions), found + len(labels), extra + len(left)
        right += sum(truth == label for truth, label in labels)
    print(
        f"{make.__name__}, {sent} signals: recall {found / sent:.3f}, precision {found / (found + extra):.3f}, "
        f"named right {right / found:.3f}"
    )
    return np.array([sent, found, extra])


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
    sent, found, extra = np.sum([score(make, options.scenes, options.seed) for make in SCENES], axis=0)
    print(f"all, {sent} signals: recall {found / sent:.3f}, precision {found / (found + extra):.3f}")
    false_alarms(int(options.noise_samples), options.seed)


if __name__ == "__main__":
    main()
