"""Which of a recording's signals its label means, and which labels look wrong."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch

from ...dsp.detector import energy
from ...io.text import quantity
from ...results import CARRIER, UNKNOWN
from .signals import Signal
from .sources import Note

CANDIDATES = 8  # of a recording, strongest first
CLEAR_SNR = 5.0  # dB, for a signal to be preferred to a stronger bare carrier
LIKENESS_PER_DB = 0.02  # what a signal must gain in likeness to its class, to be chosen over a stronger one
COMMON, COMMON_WEIGHT = 0.7, 3.0  # likeness to another class's recordings above this counts against a signal
REPEAT_LIKENESS, REPEAT_WIDTH = 0.8, 1.5  # of a further burst to the chosen one: least likeness, most bandwidth ratio
ALIKE, MARGIN = 0.8, 0.2  # a label looks wrong if its signal is this like another class, and that much less its own


@dataclass(eq=False)
class Example:
    """One labelled recording or annotation: its main signal, then that signal's repeats."""

    label: str
    signals: list[Signal]
    trusted: bool = True

    @property
    def main(self) -> Signal:
        return self.signals[0]

    def __str__(self) -> str:
        tag = self.main.tag
        return f"{self.main.path} ({tag['start']:.3f} s, {quantity(round(tag['frequency']), 'Hz', 7)})"


def teaches_carriers(examples: Sequence[Example]) -> bool:
    return any(example.main.heard_as == CARRIER and example.label != UNKNOWN for example in examples)


def _is_modulated(signal: Signal) -> bool:
    return signal.heard_as != CARRIER and signal.tag["snr_db"] >= CLEAR_SNR


def _candidates(signals: list[Signal], carriers_count: bool) -> list[Signal]:
    """Spurs are in most recordings, and may well be the strongest thing there."""
    if not carriers_count or any(map(_is_modulated, signals)):
        signals = [signal for signal in signals if signal.heard_as != CARRIER]
    return [signal for signal in signals if signal.heard_as != CARRIER or not signal.tag["background"]][:CANDIDATES]


def _main(label: str, candidates: list[Signal], by_class: dict[str, list[list[Signal]]]) -> Signal:
    """The strongest, unless a weaker one is what the class's other recordings have and other classes' lack."""
    fellows = [group for group in by_class[label] if group is not candidates]
    if not fellows or len(candidates) == 1:
        return candidates[0]
    mine = torch.stack([signal.centre for signal in candidates])

    def support(groups: list[list[Signal]]) -> torch.Tensor:
        best = [(torch.stack([signal.centre for signal in group]) @ mine.T).amax(dim=0) for group in groups]
        return torch.stack(best).mean(dim=0)

    rivals = [support(groups) for name, groups in by_class.items() if name != label]
    common = (torch.stack([torch.zeros(len(mine)), *rivals]).amax(dim=0) - COMMON).clamp(min=0)
    strength_db = torch.tensor([10 * np.log10(energy(signal.tag) + 1e-30) for signal in candidates])
    return candidates[int((support(fellows) - COMMON_WEIGHT * common + LIKENESS_PER_DB * strength_db).argmax())]


def _repeats(signal: Signal, main: Signal) -> bool:
    ratio = signal.tag["bandwidth"] / main.tag["bandwidth"]
    return 1 / REPEAT_WIDTH < ratio < REPEAT_WIDTH and float(signal.centre @ main.centre) > REPEAT_LIKENESS


def choose(groups: Sequence[tuple[str, list[Signal]]], note: Note) -> tuple[list[Example], list[Signal]]:
    """From each label with the signals that it may mean, strongest first: examples, and the signals left over."""
    modulated: dict[str, list[bool]] = defaultdict(list)
    for label, signals in groups:
        modulated[label].append(any(map(_is_modulated, signals)))
    # Where most of a class's recordings hold nothing else, it is a class of carriers or of tones far apart.
    shortlists = [_candidates(signals, fmean(modulated[label]) < 0.5) for label, signals in groups]
    by_class: dict[str, list[list[Signal]]] = defaultdict(list)
    for (label, _), candidates in zip(groups, shortlists, strict=True):
        if candidates and label != UNKNOWN:
            by_class[label].append(candidates)

    examples, rest = [], []
    for (label, signals), candidates in zip(groups, shortlists, strict=True):
        if label == UNKNOWN:
            examples.append(Example(label, signals))
        elif not candidates:
            note(f"no signal in {signals[0].path} for {label!r}, only a bare carrier")
        else:
            main = _main(label, candidates, by_class)
            repeats = [signal for signal in signals if signal is not main and _repeats(signal, main)]
            examples.append(Example(label, [main, *repeats]))
            rest += [signal for signal in signals if signal not in examples[-1].signals]
            if main is not candidates[0] and candidates[0] not in repeats:
                note(f"took {examples[-1]} for {label!r}: it is more like that class than a stronger signal there")
            elif main.heard_as == CARRIER and label != CARRIER:
                note(f"took a bare carrier in {main.path} for {label!r}, so spurs may get that label")
    return examples, rest


def distrust_misfits(examples: Sequence[Example], note: Note) -> None:
    """Name, and keep out of training, examples that are plainly more like another class than like their own."""
    examples = [example for example in examples if example.label != UNKNOWN]
    labels, mains = np.array([example.label for example in examples]), [example.main.centre for example in examples]
    likeness = (torch.stack(mains) @ torch.stack(mains).T).numpy()
    for index, example in enumerate(examples):
        others = np.arange(len(examples)) != index
        to = {name: likeness[index, others & (labels == name)].mean() for name in set(labels[others].tolist())}
        nearest = max(to, key=to.__getitem__, default="")
        if example.label in to and to[nearest] > max(ALIKE, to[example.label] + MARGIN):
            example.trusted = not any(e.trusted and e.label == example.label and e is not example for e in examples)
            outcome = "" if example.trusted else "; it is left out of training"
            note(f"label looks wrong: {example} is labelled {example.label!r} but is like {nearest!r}{outcome}")
