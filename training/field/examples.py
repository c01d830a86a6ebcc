"""The `field` dataset: generated recordings as the detector frames them."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from ...detect.settings import FrameTag, TaggedFrame
from ...dsp.detector import Detector
from ...results import CARRIER, NOISE, OFDM, UNKNOWN
from ..dataset import Dataset
from ..generation import Recipe
from ..synth.air import STRANGE, Emission, at_antenna, transmit
from ..synth.draws import Rng, chance, log_uniform, pick
from ..synth.interference import unsteady_noise
from ..synth.matching import covers, match
from ..synth.modulations import MODULATIONS
from ..synth.plans import random_plan
from ..synth.receiver import receive
from ..synth.scenes import lone_signal
from ..synth.waveform import Modulator

LABELS = [*MODULATIONS, NOISE, UNKNOWN]
SCENES = "scenes"  # in place of a label: whole scenes, with every label
SCENE_SAMPLES = (20_000, 130_000)
FRAME_LENGTH = 4096
FRAME_CYCLES = 1700  # a little more than fills a frame
MOST_FRAMES = 4  # of one signal
SAMPLE_RATE = 1.5e6  # only the detector's steps and hang times depend on it
EXAMPLES = {
    **{label: modulation.examples for label, modulation in MODULATIONS.items()},
    NOISE: 1.3,
    UNKNOWN: 1.2,
    SCENES: 2.5,
}
HIGHEST_SNR_DB = 45
BARE_CARRIER = 0.1  # of the bandwidth sent
LONG_SYMBOL = 700  # subcarriers; fully loaded, more are Gaussian noise within one frame

Example = tuple[str, float, list[TaggedFrame]]  # label, SNR and frames


@cache
def _detector() -> Detector:
    return Detector(sample_rate=SAMPLE_RATE, frame_length=FRAME_LENGTH)


def _would_mislead(emission: Emission, signal: FrameTag) -> bool:
    """Whether the frames of `signal` show nothing of what makes the emission what it is."""
    assert emission.sent
    details = emission.sent.details
    if emission.label == OFDM and details["sent"].shape[1] > LONG_SYMBOL and details["load"] > 0.7:
        return True
    return (
        emission.label in ("AM", "FM", "PM") and signal["bandwidth"] < BARE_CARRIER * emission.bandwidth * SAMPLE_RATE
    )


def _frames_of(signal: FrameTag, frames: list[TaggedFrame]) -> list[TaggedFrame]:
    return [(tag, frame) for tag, frame in frames if tag["signal_id"] == signal["signal_id"] and tag["length"]][
        :MOST_FRAMES
    ]


def example(rng: Rng, label: str, snr_db: float, modulator: Modulator | None = None) -> list[TaggedFrame]:
    """The frames of the strongest signal that the detector finds where one was sent; none if it finds none."""
    if label == NOISE and chance(rng, 0.6):
        modulator = unsteady_noise
    short = log_uniform(rng, MODULATIONS.get(label, STRANGE).least_cycles, FRAME_CYCLES)
    cycles = pick(rng, {short: 3, FRAME_CYCLES * rng.uniform(1, 1.35): 3.5, FRAME_CYCLES * rng.uniform(2, 4): 3})
    samples, emission = lone_signal(rng, label, snr_db, cycles, chance(rng, 0.85), modulator)
    frames = _detector().frames(samples)
    (main,), _ = match([emission], [tag for tag, _ in frames if tag["last"]], SAMPLE_RATE)
    return _frames_of(main, frames) if main and not _would_mislead(emission, main) else []


def _lone_examples(rng: Rng, label: str, snr_db: float) -> Iterator[Example]:
    if snr_db < (least := MODULATIONS.get(label, STRANGE).least_snr_db):
        snr_db = round(rng.uniform(least, HIGHEST_SNR_DB))
    yield label, snr_db, example(rng, label, snr_db)


def _scene_examples(rng: Rng) -> Iterator[Example]:
    """Signals among their neighbours; and, from scenes that hold only spurs, whatever else the detector reports."""
    length = int(log_uniform(rng, *SCENE_SAMPLES))
    emissions, tuned = random_plan(rng, length)
    for emission in emissions:
        transmit(rng, emission)
    frames = _detector().frames(receive(rng, at_antenna(emissions, length), tuned).samples)
    paired, left = match(emissions, [tag for tag, _ in frames if tag["last"]], SAMPLE_RATE, tolerance=2.5)
    for emission, signal in zip(emissions, paired, strict=True):
        modulation = emission.modulation
        is_plain = modulation.ruggedness == 1 and emission.length * emission.bandwidth > modulation.least_cycles / 2
        is_alone = (
            signal
            and sum(covers(signal, other, SAMPLE_RATE, None) and other.label != emission.label for other in emissions)
            == 0
        )
        if signal and is_plain and is_alone and not _would_mislead(emission, signal):
            yield emission.label, round(emission.snr_db), _frames_of(signal, frames)
    if all(emission.label == CARRIER for emission in emissions):
        yield from (
            (NOISE, 0, _frames_of(signal, frames)) for signal in left if signal["bandwidth"] > 0.02 * SAMPLE_RATE
        )


def make(kind: str, snr_db: float, count: int, rng: Rng) -> Dataset:
    """`kind` is a label, or SCENES."""
    draw = partial(_scene_examples, rng) if kind == SCENES else partial(_lone_examples, rng, kind, snr_db)
    signals = [signal for _ in range(max(1, round(count * EXAMPLES[kind]))) for signal in draw()]
    frames = np.reshape([frame for _, _, own in signals for _, frame in own], (-1, FRAME_LENGTH))
    owners = np.repeat(np.arange(len(signals)), [len(own) for _, _, own in signals])
    return Dataset(
        np.stack([frames.real, frames.imag], axis=1).astype(np.float16),
        np.array([LABELS.index(label) for label, _, _ in signals], int)[owners],
        np.array([snr_db for _, snr_db, _ in signals], np.float32)[owners],
        LABELS,
        {"signal": owners},
    )


RECIPE = Recipe(
    "field", [*LABELS, SCENES], [2, 4, 6, 8, 10, 12, 15, 18, 22, 27, 33, 42], per_cell=280, per_job=20, make=make
)
