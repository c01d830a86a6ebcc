"""`gr_amr adapt` on generated recordings of four classes that neither `field` nor the signature was trained on."""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gnuradio import amr
from gnuradio.amr.dsp.detector import energy
from gnuradio.amr.results import UNKNOWN
from gnuradio.amr.training.adapt.protocols import FAMILIES
from gnuradio.amr.training.evaluation.metrics import expected_calibration_error
from gnuradio.amr.training.synth.air import Emission, band
from gnuradio.amr.training.synth.draws import Rng, log_uniform
from gnuradio.amr.training.synth.modulations import MODULATIONS
from gnuradio.amr.training.synth.scenes import lone_signal
from gnuradio.amr.training.synth.strangers import HELD_OUT

RATE = 250e3
SNRS_DB = (8, 28)
LABELLED, UNLABELLED, TESTED, TESTED_OTHERS = 3, 200, 100, 40  # recordings of each class
MIXED_IN = ["16QAM", "6 phases", "hopper"]  # put among the unlabelled recordings, and labelled by nobody
NEVER_SEEN = ["3 tones", "2 by 4", "turning BPSK", "spread"]

Recordings = list[tuple[str, np.ndarray]]


def recordings(rng: Rng, names: list[str], count: int, harsh: bool) -> Iterator[tuple[str, np.ndarray]]:
    for name in names:
        label, modulator = (name, None) if name in MODULATIONS else (UNKNOWN, (FAMILIES | HELD_OUT)[name])
        for _ in range(count):
            snr_db, cycles = rng.uniform(*SNRS_DB), log_uniform(rng, 2000, 8000)
            if harsh:
                yield name, lone_signal(rng, label, snr_db, cycles, modulator=modulator)[0].astype(np.complex64)
                continue
            width, start = log_uniform(rng, 0.03, 0.3), int(rng.integers(8000))
            offset, length = rng.uniform(-1, 1) * (0.9 - width) / 2, int(cycles / width)
            emission = Emission(label, offset, width, snr_db, start, length, modulator=modulator)
            yield name, band(rng, [emission], start + length + int(rng.integers(8000))) / np.float32(100)


def save(folder: Path, made: Iterator[tuple[str, np.ndarray]], filed: bool = False) -> Path:
    for number, (name, samples) in enumerate(made):
        path = (folder / name if filed else folder) / f"{number}.cf32"
        path.parent.mkdir(parents=True, exist_ok=True)
        samples.tofile(path)
    return folder


def adapt(*arguments: object) -> float:
    """The command's CPU seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "gnuradio.amr", "adapt", "--rate", str(RATE), *map(str, arguments)]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def verdicts(model: Path | str, tests: Recordings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What was sent; the label and the confidence of each recording's strongest signal."""
    nothing = {"label": UNKNOWN, "confidence": 0.0}
    found = [max(amr.scan(samples, RATE, model), key=energy, default=nothing) for _, samples in tests]
    labels, confidence = (np.array([each[key] for each in found]) for key in nothing)
    return np.array([name for name, _ in tests]), labels, confidence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--harsh", action="store_true", help="add the receiver's faults, and widths up to the whole band"
    )
    parser.add_argument(
        "--classes", nargs="+", default=list(HELD_OUT), choices=list(FAMILIES | HELD_OUT), metavar="NAME"
    )
    parser.add_argument("--quick", action="store_true", help="only the first two runs, and only on the four classes")
    options = parser.parse_args()
    rng, classes = np.random.default_rng(options.seed), options.classes

    def make(names: list[str], count: int) -> Iterator[tuple[str, np.ndarray]]:
        return recordings(rng, names, count, options.harsh)

    tests, builtin = list(make(classes, TESTED)), list(make(list(MODULATIONS), TESTED_OTHERS))
    others = [list(make(MIXED_IN, TESTED_OTHERS)), list(make(NEVER_SEEN, TESTED_OTHERS)), builtin]
    if not options.quick:
        sent, labels, _ = verdicts("field", builtin)
        print(f"`field` names {np.mean(sent == labels):.1%} of the built-in recordings rightly.\n")
    print(
        f"| Run | Right | {' | '.join(classes)} | ECE | Forced: mixed in, never seen, built-in | Built-in right | CPU |"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        labelled = save(folder / "labelled", make(classes, LABELLED), filed=True)
        unlabelled = ["--unlabelled", save(folder / "unlabelled", make(classes, UNLABELLED))]
        mixed = [*unlabelled, "--unlabelled", save(folder / "mixed", make(MIXED_IN, UNLABELLED // 2))]
        runs = {"unlabelled": unlabelled, "labels only": [], "mixed": mixed, "kept": [*unlabelled, "--keep-builtin"]}
        for title, arguments in list(runs.items())[: 2 if options.quick else None]:
            seconds = adapt(labelled, *arguments, "-o", model := folder / f"{title}.safetensors")
            sent, labels, confidence = verdicts(model, tests)
            right, named = sent == labels, labels != UNKNOWN
            cells = [f"{right.mean():.1%}", *(f"{right[sent == name].mean():.0%}" for name in classes)]
            cells.append(f"{expected_calibration_error(confidence[named], right[named]):.3f}")
            heard = [verdicts(model, group) for group in others if not options.quick]
            cells.append(", ".join(f"{np.isin(labels, classes).mean():.1%}" for _, labels, _ in heard))
            cells += [f"{np.mean(heard[-1][0] == heard[-1][1]):.1%}" if title == "kept" else "", f"{seconds:.0f} s"]
            print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
