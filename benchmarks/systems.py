"""How often generated transmissions get their system, and how often random data get any.

./run python benchmarks/systems.py named [--each N] [--snr DB] [NAME ...]
./run python benchmarks/systems.py random [--count N]

Each has its sample clock up to 100 ppm off, and half have I and Q swapped. `named` goes through the whole detector.
`random` is told each signal's band, to save time, and is looked at as often as the detector would.
"""

import argparse
from collections import Counter

import numpy as np
from scipy import signal
from system_waveforms import Rng, Sent, transmission

from gnuradio.amr.detect.occupancy import occupied, spectrum
from gnuradio.amr.dsp.cutter import Piece
from gnuradio.amr.dsp.parameters import findings_of
from gnuradio.amr.inference.examiner import Examiner
from gnuradio.amr.inference.measuring import MeasuringDetector
from gnuradio.amr.systems.catalogue import catalogue
from gnuradio.amr.systems.system import System
from gnuradio.amr.training.synth.draws import tone, white_noise

FIRST_RESULT_CYCLES = 1640


def received(rng: Rng, sent: Sent, snr_db: float, width: float) -> tuple[np.ndarray, float]:
    """With noise, for a signal that is `width` of its rate wide; and the rate that the receiver believes it has."""
    samples = sent.samples.conj() if rng.random() < 0.5 else sent.samples
    samples = samples * (width * 10 ** (snr_db / 10) / np.mean(np.abs(samples) ** 2)) ** 0.5
    return (samples + white_noise(rng, len(samples))).astype(np.complex64), sent.rate * (1 + rng.uniform(-1e-4, 1e-4))


def width_of(sent: Sent) -> float:
    return max(occupied(spectrum(sent.samples.astype(np.complex64), 0.2)).width, 24 / len(sent.samples))


def systems_found(rng: Rng, sent: Sent, snr_db: float) -> set[str]:
    """Among all that the detector finds, once the signal is off centre and has noise before and after it."""
    width = width_of(sent)
    factor = int(3 * width) + 1
    samples, margin = signal.resample_poly(sent.samples, factor, 1), int(200 * factor / width) + 2000
    samples = samples * tone(len(samples), rng.uniform(0.08, 0.12))
    samples, rate = received(rng, Sent(samples, sent.rate * factor), snr_db, width / factor)
    samples = np.concatenate([white_noise(rng, margin), samples, white_noise(rng, margin)])
    frames = MeasuringDetector(sample_rate=rate).frames(samples)
    return {system for tag, _ in frames if tag["last"] and (system := findings_of(tag)["system"])}


def system_of(rng: Rng, sent: Sent, snr_db: float, systems: list[System]) -> str | None:
    width = width_of(sent)
    samples, rate = received(rng, sent, snr_db, width)
    result = {"start": 0, "duration": len(samples) / rate, "frequency": 0, "bandwidth": width * rate}
    probe = Piece(result | {"power_db": 0, "snr_db": snr_db}, samples, rate, 0, 0, True).probe()
    examiner, step = Examiner(0, systems), FIRST_RESULT_CYCLES / probe.bandwidth
    for end in [*np.arange(step, probe.end, step), probe.end]:
        if examiner.is_due(end, has_ended=end == probe.end):
            with np.errstate(all="ignore"):
                examiner.look(probe._replace(end=end))
    return findings["system"] if (findings := examiner.findings()) else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["named", "random"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--each", type=int, default=10, help="transmissions of each system, over its forms in turn")
    parser.add_argument("--snr", type=float, default=10.0)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_intermixed_args()
    rng, systems = np.random.default_rng(options.seed), catalogue()
    names = options.names or list(dict.fromkeys(system.name for system in systems))
    forms = {name: [system for system in systems if system.name == name] for name in names}
    totals = Counter[str]()
    if options.what == "random":
        for number in range(options.count):
            own = forms[names[number % len(names)]]
            sent = transmission(rng, own[number // len(names) % len(own)], is_genuine=False)
            if mistaken := system_of(rng, sent, rng.uniform(10, 30), systems):
                totals[f"{mistaken} for {own[0].name}"] += 1
        print(f"{totals.total()} of {options.count} got a system", dict(totals))
        return
    for name, own in forms.items():
        found = [systems_found(rng, transmission(rng, own[n % len(own)]), options.snr) for n in range(options.each)]
        totals.update(named=sum(name in each for each in found), wrong=sum(bool(each - {name}) for each in found))
        marks = "".join("!" if each - {name} else "+" if each else "." for each in found)
        print(f"{name:14}{marks}", *set().union(*found) - {name}, flush=True)
    print(f"{totals['named']} of {options.each * len(forms)} named, {totals['wrong']} wrongly")


if __name__ == "__main__":
    main()
