"""How often the measurements of generated signals are right, absent or wrong.

./run python benchmarks/measurements.py [--each N] [--impaired] [LABEL ...]

The signals are the training generator's, with its preambles, line codes and idle patterns. They have 15 to 30 dB of SNR
and last 4,000 to 20,000 ÷ bandwidth; OFDM five times that. `--impaired` adds its echoes, fading, drift and distortion.
"""

import argparse
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from system_waveforms import Rng, transmission

from gnuradio.amr.dsp.detector import energy
from gnuradio.amr.dsp.parameters import findings_of
from gnuradio.amr.inference.measuring import MeasuringDetector
from gnuradio.amr.systems.catalogue import catalogue
from gnuradio.amr.training.synth.air import Emission, band
from gnuradio.amr.training.synth.draws import log_uniform
from gnuradio.amr.training.synth.modulations import MODULATIONS
from gnuradio.amr.training.synth.waveform import Waveform

BANDWIDTHS = {"SSB": 2700, "AM": 6000, "FM": 12_000}  # Hz; 10 kHz for the rest
TOLERANCES = {"symbol_rate": 1e-3, "deviation": 0.03, "FM deviation": 0.03, "subcarrier_spacing": 0.01}  # shares
ROLL_OFF_TOLERANCE = 0.05
ROOT_PULSES = (49, 97)  # the numbers of taps in the generator's raised cosines


def _lora(rng: Rng, cycles: float) -> Waveform:
    samples, _ = transmission(rng, next(system for system in catalogue() if system.name == "LoRa"))
    return Waveform(samples, 1 / 3, None, {"spreading_factor": round(np.log2(len(samples) / 90))})


def _truth(emission: Emission, rate: float) -> dict[str, Any]:
    """A symbol rate of None means that there is none to find."""
    assert emission.sent
    label, known, own_rate = emission.label, emission.sent.details, rate / emission.step
    truth: dict[str, Any] = {"symbol_rate": emission.symbol_rate and emission.symbol_rate * rate}
    if "index" in known:
        order = int(np.abs(known["sent"]).max()) + 1
        truth |= {"tones": order, "deviation": known["index"] * (order - 1) / 2 * truth["symbol_rate"]}
    elif label == "FM":
        samples = emission.sent.samples[50:-50]
        truth["FM deviation"] = np.ptp(np.angle(samples[1:] * samples[:-1].conj())) / (4 * np.pi) * own_rate
    elif label == "OFDM":
        truth["subcarrier_spacing"] = own_rate / known["size"]
    elif label == "SSB":
        truth["sideband"] = "lower" if known["lower"] else "upper"
    elif label == "chirp":
        truth["spreading_factor"] = known["spreading_factor"]
    elif label not in ("OOK", "PM", "8VSB") and len(known.get("taps", ())) in ROOT_PULSES:
        truth["roll_off"] = 4 * emission.sent.bandwidth - 1
    return truth


def _mark(key: str, found: Any, truth: Any) -> str:
    if found is None or truth is None:
        return "absent" if found is None else "wrong"
    if key == "roll_off":
        return "right" if abs(found - truth) <= ROLL_OFF_TOLERANCE else "wrong"
    return "right" if found == truth or abs(found / truth - 1) <= TOLERANCES.get(key, 0) else "wrong"


def marks_of(rng: Rng, label: str, is_impaired: bool) -> dict[str, str]:
    share, cycles = rng.uniform(0.08, 0.15), log_uniform(rng, 4000, 20_000) * (5 if label in ("OFDM", "chirp") else 1)
    emission = Emission(label, rng.choice([-1, 1]) * rng.uniform(0.15, 0.3), share, rng.uniform(15, 30), 4000)
    emission.length, emission.modulator = int(cycles / share), _lora if label == "chirp" else None
    samples = band(rng, [emission], emission.length + 8000, is_impaired)
    rate = BANDWIDTHS.get(label, 1e4) / emission.bandwidth
    tags = [tag for tag, _ in MeasuringDetector(False, sample_rate=rate).frames(samples) if tag["last"]]
    findings = findings_of(max(tags, key=energy)) if tags else None
    found = {"symbol_rate": findings["symbol_rate"], **findings["details"]} if findings else {}
    marks = {}
    for key, truth in _truth(emission, rate).items():
        value = found.get(key.removeprefix("FM "))
        name = "no symbol rate" if truth is None else "PM symbol rate" if label == "PM" else key
        marks[name] = (
            ("right" if value == truth else "wrong") if isinstance(truth, str) and value else _mark(key, value, truth)
        )
    return marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", nargs="*", default=list(MODULATIONS))
    parser.add_argument("--each", type=int, default=40)
    parser.add_argument("--impaired", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    totals, faults = (defaultdict[str, Counter[str]](Counter) for _ in range(2))
    for label in options.labels:
        for _ in range(options.each):
            for key, mark in marks_of(rng, label, options.impaired).items():
                totals[key][mark] += 1
                faults[key][f"{label} {mark}"] += mark == "wrong" or (mark == "absent" and key != "no symbol rate")
    for key, counts in totals.items():
        shares = ", ".join(f"{counts[mark] / counts.total():.1%} {mark}" for mark in ("right", "absent", "wrong"))
        print(f"{key:20}{counts.total():5}  {shares}  {dict(+faults[key])}")


if __name__ == "__main__":
    main()
