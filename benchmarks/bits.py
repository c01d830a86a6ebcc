"""The Eb/N0 at which blind bits reach an error rate of 10⁻³, beside theory.

./run python benchmarks/bits.py [NAME ...]

The detector finds each signal, and `amr.extract` is told nothing of it. The bits are compared up to polarity, rotation
and a shift. A signal that gives no bits, or loses or gains one, counts with all the errors that follow.
"""

import sys
from collections.abc import Callable
from itertools import permutations, product

import numpy as np
from scipy import signal

from gnuradio import amr
from gnuradio.amr.inference.measuring import MeasuringDetector
from gnuradio.amr.training.synth.draws import tone, white_noise
from gnuradio.amr.training.synth.shaping import frequency_modulated, pulse_shaped, root_raised_cosine

SPS, BITS, RUNS, TARGET = 16, 20_000, 3, 1e-3
GRAY = np.array([-3, -1, 3, 1])


def _shaped(points: np.ndarray) -> np.ndarray:
    return pulse_shaped(points.astype(np.complex64), root_raised_cosine(SPS, 0.35), SPS)


def _fsk(bits: np.ndarray, index: float) -> np.ndarray:
    return frequency_modulated(np.repeat(bits[:, 0] - 0.5, SPS) * index / SPS)


# Bits a symbol, the modulator, and theory's Eb/N0 in dB: coherent, but for OOK and 2FSK, whose receivers never are.
MODULATIONS: dict[str, tuple[int, Callable[[np.ndarray], np.ndarray], float]] = {
    "OOK": (1, lambda bits: np.repeat(bits[:, 0], SPS) + 0j, 10.9),
    "2FSK": (1, lambda bits: _fsk(bits, 1.0), 10.9),
    "MSK": (1, lambda bits: _fsk(bits, 0.5), 6.8),
    "BPSK": (1, lambda bits: _shaped(2 * bits[:, 0] - 1), 6.8),
    "QPSK": (2, lambda bits: _shaped((2 * bits - 1) @ [1, 1j]), 6.8),
    "16QAM": (4, lambda bits: _shaped(GRAY[bits.reshape(-1, 2, 2) @ [2, 1]] @ [1, 1j]), 10.5),
}


def error_rate(sent: np.ndarray, got: np.ndarray) -> float:
    """`sent` is symbols × bits. A rotation swaps the two halves of a symbol, and inverts the first bit of either."""
    width = sent.shape[1]
    got, best = 2.0 * got[: len(got) // width * width].reshape(-1, width) - 1, 0.5
    halves = np.split(np.arange(width), min(width, 2))
    for order, signs in product(permutations(halves), product([1, -1], repeat=len(halves))) if len(got) else ():
        turned = got[:, np.concatenate(order)]
        turned[:, :: len(halves[0])] *= signs
        agreement = sum(signal.correlate(turned[:, bit], 2.0 * sent[:, bit] - 1) for bit in range(width))
        shift = int(np.argmax(agreement)) - len(sent) + 1
        inside = np.arange(8, len(sent) - 8)  # a burst's very ends are lost in its filter
        best = min(best, np.mean((turned.take(inside + shift, 0, mode="clip") > 0) != sent[inside]))
    return float(best)


def measured(rng: np.random.Generator, name: str, ebn0_db: float, count: int = BITS) -> float:
    width, modulator, _ = MODULATIONS[name]
    sent = rng.integers(2, size=(count // width, width))
    samples = signal.resample(modulator(sent), round(len(sent) * SPS * rng.uniform(1, 1.1)))
    samples *= (10 ** (ebn0_db / 10) * sent.size / np.sum(np.abs(samples) ** 2)) ** 0.5
    samples = np.pad(samples * tone(len(samples), rng.uniform(0.1, 0.2)), 5000)
    samples = samples + white_noise(rng, len(samples))
    tags = [tag for tag, _ in MeasuringDetector(False, sample_rate=1e6).frames(samples) if tag["last"]]
    found = amr.extract(samples, 1e6, kind="bits", results=sorted(tags, key=lambda tag: -tag["duration"])[:1])
    return error_rate(sent, np.concatenate([np.zeros(0), *(burst for each in found for burst in each.data)]))


def main() -> None:
    rng = np.random.default_rng(0)
    for name in sys.argv[1:] or MODULATIONS:
        theory, rates = MODULATIONS[name][2], []
        for loss in np.arange(0, 4.1, 0.5):
            rates.append(np.mean([measured(rng, name, theory + loss) for _ in range(RUNS)]) + 1e-6)
            if rates[-1] < TARGET:
                break
        last = np.log(rates[-2:])
        loss -= 0.5 * (np.log(TARGET) - last[-1]) / (last[0] - last[-1]) if len(rates) > 1 and rates[-1] < TARGET else 0
        print(
            f"{name:6} {theory + loss:4.1f} dB, theory {theory:4.1f}, loss {loss:.1f}",
            *(f"{rate:.1e}" for rate in rates),
        )


if __name__ == "__main__":
    main()
