"""The `field` dataset: generated recordings as the detector frames them."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ...detect.bands import Band
from ...detect.settings import FrameTag, TaggedFrame
from ...dsp.detector import Detector
from ...results import CARRIER, NOISE, UNKNOWN
from ..dataset import Dataset
from ..generation import Recipe
from ..synth.air import STRANGE, Emission, at_antenna, transmit
from ..synth.draws import Rng, chance, log_uniform, pick
from ..synth.interference import unsteady_noise
from ..synth.keyed import slow_keying
from ..synth.matching import covers, match
from ..synth.modulations import MODULATIONS
from ..synth.plans import random_plan, spur
from ..synth.receiver import receive
from ..synth.scenes import channel_signal, lone_signal
from ..synth.waveform import Modulator
from .framing import cut, guessed

LABELS = [*MODULATIONS, NOISE, UNKNOWN]
SCENES = "scenes"  # in place of a label: whole scenes, with every label
SCENE_SAMPLES = (20_000, 130_000)
FRAME_LENGTH = 4096
FRAME_CYCLES = 1700  # a little more than fills a frame
MOST_FRAMES = 4  # of one signal that the detector finds
SAMPLE_RATE = 1.5e6  # only the detector's steps and hang times depend on it
EXAMPLES = {
    **{label: modulation.examples for label, modulation in MODULATIONS.items()},
    NOISE: 1.9,
    UNKNOWN: 2.0,
    SCENES: 1.1,
}
# The share of lone signals that the scene network has to find. For the others the generator gives the band.
DETECTED, DETECTED_SHARES = 0.1, {CARRIER: 0.3, "OOK": 0.2, "pulse": 0.2, "AM": 0.15}
# The share that fill several frames, from which the context network learns: more where one frame shows too little.
LONG, LONG_SHARES = 0.04, {"OFDM": 0.22, NOISE: 0.22, "OOK": 0.08, "2FSK": 0.07, "pulse": 0.1}
HIGHEST_SNR_DB = 45
BELOW_LINK_SNR = 0.3  # of the examples of a dense constellation there: enough for the confidence to show the doubt
BARE_CARRIER = 0.1  # of the bandwidth sent


class Example(NamedTuple):
    label: str
    snr_db: float
    frames: list[np.ndarray]
    cuts: list[int]  # the same for frames that were cut together


@cache
def _detector() -> Detector:
    return Detector(sample_rate=SAMPLE_RATE, frame_length=FRAME_LENGTH)


def _would_mislead(emission: Emission, bandwidth: float) -> bool:
    """Whether frames of this bandwidth show only the emission's carrier, or only one of its tones."""
    return emission.label not in (CARRIER, NOISE, "OOK") and bandwidth < BARE_CARRIER * emission.bandwidth


def _found(label: str, snr_db: float, signal: FrameTag, frames: list[TaggedFrame]) -> Example:
    own = [(tag, frame) for tag, frame in frames if tag["signal_id"] == signal["signal_id"] and tag["length"]]
    cuts = np.cumsum([False, *(not tag["more"] for tag, _ in own)])[: min(len(own), MOST_FRAMES)]
    return Example(label, snr_db, [frame for _, frame in own[:MOST_FRAMES]], cuts.tolist())


def _cycles(rng: Rng, label: str) -> float:
    short = log_uniform(rng, MODULATIONS.get(label, STRANGE).least_cycles, FRAME_CYCLES)
    return pick(rng, {short: 4, FRAME_CYCLES * rng.uniform(1, 1.35): 5, FRAME_CYCLES * rng.uniform(1.6, 3): 0.6})


def detected(rng: Rng, label: str, snr_db: float, modulator: Modulator | None = None) -> Example:
    """The strongest signal that the detector finds where one was sent. It has no frames if there is none."""
    samples, emission = lone_signal(rng, label, snr_db, _cycles(rng, label), chance(rng, 0.85), modulator)
    frames = _detector().frames(samples)
    (main,), _ = match([emission], [tag for tag, _ in frames if tag["last"]], SAMPLE_RATE)
    if not main or _would_mislead(emission, main["bandwidth"] / SAMPLE_RATE):
        return Example(label, snr_db, [], [])
    return _found(label, snr_db, main, frames)


def given(rng: Rng, label: str, snr_db: float, modulator: Modulator | None = None, is_long: bool = False) -> Example:
    """A signal whose band the generator gives."""
    cycles = FRAME_CYCLES * rng.uniform(2, 8) if is_long else _cycles(rng, label)
    reception, emission = channel_signal(rng, label, snr_db, cycles, chance(rng, 0.85), modulator)
    band = emission.occupied_band()
    frames, bandwidth = cut(rng, reception, guessed(rng, band.low, band.high), FRAME_LENGTH) if band.width else ([], 0)
    frames = [] if _would_mislead(emission, bandwidth) else frames
    return Example(label, snr_db, frames, [0] * len(frames))


def _receiver_noise(rng: Rng, is_long: bool) -> Example:
    """Some band of a recording that holds no signal, as if the scene network had been mistaken."""
    width = pick(rng, {log_uniform(rng, 0.1, 0.5): 1, rng.uniform(0.5, 1): 1})
    cycles = FRAME_CYCLES * (rng.uniform(2, 8) if is_long else pick(rng, {log_uniform(rng, 0.015, 1): 1, 1.2: 1}))
    reception = receive(rng, np.zeros(max(int(cycles / width), 128), np.complex64), is_whole=chance(rng, 0.5))
    low = rng.uniform(-0.5, 0.5 - width)
    reception.noise = reception.noise * log_uniform(rng, 0.01, 1)
    frames, _ = cut(rng, reception, Band(low, low + width), FRAME_LENGTH)
    return Example(NOISE, 0, frames, [0] * len(frames))


def _lone_examples(rng: Rng, label: str, snr_db: float) -> Iterator[Example]:
    least, modulator = MODULATIONS.get(label, STRANGE).least_snr_db, None
    if snr_db < least and not chance(rng, BELOW_LINK_SNR):
        snr_db = round(rng.uniform(least, min(least + 15, HIGHEST_SNR_DB)))
    is_long = chance(rng, LONG_SHARES.get(label, LONG))
    if label == NOISE and chance(rng, 0.45):
        yield _receiver_noise(rng, is_long)
        return
    if label == NOISE and chance(rng, 0.55):
        modulator = unsteady_noise
    if label == "OOK" and chance(rng, 0.05):
        modulator = slow_keying
    if chance(rng, DETECTED_SHARES.get(label, DETECTED)):
        yield detected(rng, label, snr_db, modulator)
    else:
        yield given(rng, label, snr_db, spur if label == CARRIER and chance(rng, 0.6) else modulator, is_long)


def _scene_examples(rng: Rng) -> Iterator[Example]:
    """Signals among their neighbours; and, from scenes that hold only spurs, whatever else the detector reports."""
    length = int(log_uniform(rng, *SCENE_SAMPLES))
    emissions, tuned = random_plan(rng, length)
    for emission in emissions:
        transmit(rng, emission)
    frames = _detector().frames(receive(rng, at_antenna(emissions, length), tuned).samples)
    paired, left = match(emissions, [tag for tag, _ in frames if tag["last"]], SAMPLE_RATE, tolerance=2.5)
    for emission, signal in zip(emissions, paired, strict=True):
        modulation, rivals = emission.modulation, [other for other in emissions if other.label != emission.label]
        is_plain = modulation.ruggedness == 1 and emission.length * emission.bandwidth > modulation.least_cycles / 2
        if not (signal and is_plain) or any(covers(signal, other, SAMPLE_RATE, None) for other in rivals):
            continue
        if not _would_mislead(emission, signal["bandwidth"] / SAMPLE_RATE):
            yield _found(emission.label, round(emission.snr_db), signal, frames)
    if all(emission.label == CARRIER for emission in emissions):
        yield from (_found(NOISE, 0, signal, frames) for signal in left if signal["bandwidth"] > 0.02 * SAMPLE_RATE)


def make(kind: str, snr_db: float, count: int, rng: Rng) -> Dataset:
    """`kind` is a label, or SCENES."""
    draw = partial(_scene_examples, rng) if kind == SCENES else partial(_lone_examples, rng, kind, snr_db)
    signals = [signal for _ in range(max(1, round(count * EXAMPLES[kind]))) for signal in draw()]
    frames = np.reshape([frame for signal in signals for frame in signal.frames], (-1, FRAME_LENGTH))
    owners = np.repeat(np.arange(len(signals)), [len(signal.frames) for signal in signals])
    return Dataset(
        np.stack([frames.real, frames.imag], axis=1).astype(np.float16),
        np.array([LABELS.index(signal.label) for signal in signals], int)[owners],
        np.array([signal.snr_db for signal in signals], np.float32)[owners],
        LABELS,
        {"signal": owners, "cut": np.array([number for signal in signals for number in signal.cuts], int)},
    )


RECIPE = Recipe(
    "field", [*LABELS, SCENES], [2, 4, 6, 8, 10, 12, 15, 18, 22, 27, 33, 42], per_cell=440, per_job=40, make=make
)
