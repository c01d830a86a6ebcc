"""How often an alert on `unknown` fires: in an hour of an ordinary band, and then for strange bursts in that band.

./run python benchmarks/alerts.py [--minutes N] [--seed N] [--keep LOG.db]

The band has 16 beacons and 4 FM stations from 0 to 32 dB, all replaced every 10 minutes.
The receiver adds 5 spurs, a DC offset and clicks.
"""

import argparse
import contextlib
import io
import tempfile
import time
from pathlib import Path

import numpy as np
import simulated_band as band
from simulated_band import RATE, Transmitter
from two_days import printed

from gnuradio.amr.training.synth.air import Emission, at_antenna, transmit
from gnuradio.amr.training.synth.draws import tone
from gnuradio.amr.training.synth.interference import impulses
from gnuradio.amr.training.synth.strangers import HELD_OUT

SECONDS, MINUTES_ON_AIR, STRANGERS_EACH, FREE_OFFSET = 60, 10, 5, 150e3


def ordinary_plan(rng: np.random.Generator) -> list[Transmitter]:
    offsets = rng.permutation(np.arange(-185e3, 110e3, 12.5e3)).tolist()
    drawn = [
        (str(rng.choice(band.LABELS)), rng.uniform(0, 32), rng.uniform(0.05, 0.5), rng.uniform(20, 70))
        for _ in range(16)
    ]
    beacons = [Transmitter(label, (offsets.pop(),), 5.5e3, *rest) for label, *rest in drawn]
    return beacons + [Transmitter("FM", (offsets.pop(),), 6e3, rng.uniform(5, 32), 4.0, None, 60) for _ in range(4)]


def add_clicks(rng: np.random.Generator, samples: np.ndarray) -> None:
    for second in samples.reshape(SECONDS, -1)[:: SECONDS // 10]:
        second += impulses(rng, len(second), 10 ** rng.uniform(-2, 0))


def add_strangers(rng: np.random.Generator, samples: np.ndarray) -> list[tuple[str, float]]:
    """Kinds that no model has been taught, at 20 dB. Returns each one's kind and start."""
    sent = [(kind, 1.3 + 2.5 * number) for number, kind in enumerate([*HELD_OUT] * STRANGERS_EACH)]
    for kind, start in sent:
        emission = Emission(kind, FREE_OFFSET / RATE, 25e3 / RATE, 20, 0, round(0.3 * RATE))
        transmit(rng, emission, impaired=False)
        burst = at_antenna([emission], emission.length)
        samples[round(start * RATE) :][: len(burst)] += burst
    return sent


def alerts(path: Path, log: Path) -> list[str]:
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        printed("scan", path, "--alert", "label=unknown", "-o", log)
    return errors.getvalue().splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    rng, count, false, signals = np.random.default_rng(options.seed), round(SECONDS * RATE), list[str](), 0
    spurs = 0.5 + sum(
        tone(count, rng.uniform(-0.45, 0.3)) * np.float32(10 ** rng.uniform(-1.7, -0.5)) for _ in range(5)
    )
    with tempfile.TemporaryDirectory() as folder:
        log = options.keep or Path(folder, "log.db")
        for minute in range(options.minutes + 1):
            if minute % MINUTES_ON_AIR == 0:
                plan = ordinary_plan(rng)
            sent = band.transmissions(rng, plan, start := minute * SECONDS, start + SECONDS)
            samples = band.samples(rng, sent, start, SECONDS) + spurs
            add_clicks(rng, samples)
            strangers = add_strangers(rng, samples) if minute == options.minutes else []
            fired = alerts(band.write_sigmf(Path(folder, "a"), samples, start), log)
            false, signals = (false, signals) if strangers else (false + fired, signals + len(sent))
    print(f"{len(false)} alerts in {options.minutes} minutes of {signals} transmissions", *false, sep="\n    ")
    for kind in HELD_OUT:
        times = [f":{int(start):02}Z" for each, start in strangers if each == kind]
        print(
            f"{kind}: {sum(any(when in line and '434.0' in line for line in fired) for when in times)} of {len(times)}"
        )
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
