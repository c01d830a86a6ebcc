"""From the user's recordings to a model."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.progress import track

from ...detect.settings import FrameTag
from ...dsp.detector import energy
from ...errors import AmrError
from ...inference.pooling import Judge
from ...models.adapted import Adapted, Head
from ...models.model_file import ModelInfo
from ...results import CARRIER, NOISE, UNKNOWN, Verdict
from .annotated import annotated_signals
from .choice import Example, choose, distrust_misfits, teaches_carriers
from .foundation import Foundation, read_foundation
from .holdout import best_temperature, cross_validate, judged
from .reach import MEMBER_OF_NONE
from .signals import Finder, Signal
from .sources import Note, Source
from .teaching import Teacher

MOST_UNLABELLED = 4000  # signals; sorting them takes the cube of this
FEWEST_PER_RECORDING = 16  # signals kept of an unlabelled recording that has as many, however many recordings there are
MOST_PER_LABELLED = 100
FAINTEST_DB = 3.0  # below this SNR, unlabelled scraps of every class look alike


@dataclass(frozen=True)
class Outcome:
    network: Adapted
    info: ModelInfo
    names: list[str]  # the user's classes
    examples: list[Example]
    held_out: list[tuple[Example, Verdict]]
    members: list[int]  # the unlabelled signals that joined each class
    strangers: int  # those that are like none
    unlabelled: int


def _gather(sources: Sequence[Source], finder: Finder, note: Note) -> tuple[list[Example], list[Signal]]:
    groups: list[tuple[str, list[Signal]]] = []
    unlabelled: list[Signal] = []
    share = max(FEWEST_PER_RECORDING, MOST_UNLABELLED // (sum(not source.labels for source in sources) or 1))

    def at_random(tag: FrameTag) -> float:
        return finder.rng.random() + (tag["snr_db"] >= FAINTEST_DB)

    for source in track(sources, "finding signals", console=Console(stderr=True)):
        if source.annotations:
            boxes, rest = annotated_signals(source, finder, MOST_PER_LABELLED, note)
            groups += boxes
            unlabelled += rest
            continue
        most, rank = (MOST_PER_LABELLED, energy) if source.label else (share, at_random)
        recording = source.recording
        settings = {"sample_rate": recording.sample_rate, "center_freq": recording.center_freq}
        found = finder.find(source.path, recording.stream(), settings, most, rank, bool(source.label))
        if not found and source.label != UNKNOWN:
            note(f"no signal in {source.path}")
        elif found and source.label:
            groups.append((source.label, found))
        else:
            unlabelled += found
    examples, rest = choose(groups, note)
    unlabelled = [signal for signal in rest + unlabelled if signal.tag["snr_db"] >= FAINTEST_DB]
    if not teaches_carriers(examples):
        unlabelled = [signal for signal in unlabelled if signal.heard_as != CARRIER]  # spurs, and spectral lines
    return examples, [unlabelled[index] for index in finder.rng.permutation(len(unlabelled))[:MOST_UNLABELLED]]


def _assemble(
    foundation: Foundation, head: Head, names: list[str], keep_builtin: bool, seed: int
) -> tuple[Adapted, ModelInfo]:
    base = foundation.info
    # Without the built-in classes, a carrier is noise: both are pauses in a signal, and neither is a label.
    targets = base.labels if keep_builtin else [NOISE if name in (NOISE, CARRIER) else UNKNOWN for name in base.labels]
    labels = list(dict.fromkeys([*names, *targets]))
    routes = [labels.index(target) for target in targets]
    network = Adapted(len(labels), len(names), routes, foundation.field.revision)
    network.field, network.signature, network.head = foundation.field, foundation.signature, head
    wanted = ["temperature", "independence", "reject", *(["novelty"] if keep_builtin else [])]
    thresholds = {name: base.thresholds[name] for name in wanted}
    config = {"taught": len(names), "routes": routes, "revision": foundation.field.revision}
    return network.eval(), ModelInfo(
        "adapted", labels, base.frame_length, base.oversampling, config, thresholds, "", seed
    )


def adapt(sources: Sequence[Source], keep_builtin: bool, seed: int, note: Note) -> Outcome:
    foundation = read_foundation()
    examples, unlabelled = _gather(sources, Finder(foundation, seed), note)
    names = sorted({example.label for example in examples} - {UNKNOWN})
    if not names:
        raise AmrError("no labelled recording holds a signal; see what `gr_amr scan` finds in one, and check --format")
    for name in sorted({name for source in sources for name in source.labels} - {*names, UNKNOWN}):
        note(f"class {name!r} is left out of the model: none of its recordings holds a signal")
    distrust_misfits(examples, note)

    teacher = Teacher(foundation, keep_builtin, seed)
    head, sorting = teacher.teach(names, [example for example in examples if example.trusted], unlabelled)
    network, info = _assemble(foundation, head, names, keep_builtin, seed)
    trials, judge = cross_validate(teacher, names, examples, unlabelled), Judge(info.labels, info.thresholds)
    head.temperature.fill_(best_temperature(network, judge, trials))
    held_out = [(trial.example, judged(network, judge, trial, float(head.temperature))[0]) for trial in trials]
    members = sorting[sorting >= 0].bincount(minlength=len(names)).tolist()
    strangers = int((sorting == MEMBER_OF_NONE).sum())
    return Outcome(network, info, names, examples, held_out, members, strangers, len(unlabelled))
