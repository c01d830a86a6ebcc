"""Which signals a recording's annotations mean."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...detect.settings import FrameTag
from ...dsp.detector import energy
from ...io.annotations import Annotation
from ...io.recording import Recording
from ...results import UNKNOWN
from .signals import Finder, Signal
from .sources import Note, Source

INSIDE = 0.7  # the share of a signal's time that a box must cover
NARROWEST = 0.25  # a box's width ÷ its signal's
LONGEST_EXCERPT = 1 << 23  # samples
MOST_IN_EXCERPT = 8


def _in_band(tag: FrameTag, box: Annotation) -> bool:
    if box.low is None or box.high is None:
        return True
    return box.low <= tag["frequency"] <= box.high and box.high - box.low >= NARROWEST * tag["bandwidth"]


def _covered(box: Annotation, tag: FrameTag) -> float:
    """The share of a signal that a box covers."""
    shared = min(box.start + box.duration, tag["start"] + tag["duration"]) - max(box.start, tag["start"])
    return max(shared, 0) / (tag["duration"] + 1e-12) * _in_band(tag, box)


def _holds(box: Annotation, tag: FrameTag) -> bool:
    return _covered(box, tag) >= INSIDE


def _excerpts(recording: Recording, boxes: Sequence[Annotation]) -> Iterator[tuple[Annotation, float, np.ndarray]]:
    """Each box with the centre frequency and the samples of its time, in one pass over the recording."""
    waiting: dict[Annotation, list[np.ndarray]] = {box: [] for box in boxes}
    place, rate = 0, recording.sample_rate
    for center_freq, chunks in recording.captures():
        for chunk in chunks:
            for box, parts in list(waiting.items()):
                first = round(box.start * rate) - place
                end = first + min(round(box.duration * rate), LONGEST_EXCERPT)
                if first < len(chunk):
                    parts.append(chunk[max(first, 0) : max(end, 0)].copy())
                    if end <= len(chunk):
                        yield box, center_freq, np.concatenate(waiting.pop(box))
            if not waiting:
                return
            place += len(chunk)
        for box in [box for box, parts in waiting.items() if parts]:
            yield box, center_freq, np.concatenate(waiting.pop(box))


def _rank(boxes: Sequence[Annotation], tag: FrameTag) -> float:
    """Every signal in a box comes before any other."""
    strength = float(np.log(energy(tag) + 1e-30))
    return strength + 1000 * any(_holds(box, tag) for box in boxes)


def annotated_signals(
    source: Source, finder: Finder, most: int, note: Note
) -> tuple[list[tuple[str, list[Signal]]], list[Signal]]:
    """Each box's label with the signals that it may mean, strongest first; and the signals in no box.

    A box round a part of a longer signal gets a search of its own, in its own time.
    """
    recording, boxes = source.recording, source.annotations
    settings = {"sample_rate": recording.sample_rate, "center_freq": recording.center_freq}
    found = finder.find(source.path, recording.stream(), settings, most + len(boxes), partial(_rank, boxes), True)
    inside = {box: [signal for signal in found if _holds(box, signal.tag)] for box in boxes}
    rest = [signal for signal in found if not any(_covered(box, signal.tag) for box in boxes)]

    def cuts(box: Annotation) -> bool:
        """A spur or a scrap may fit in a box that was drawn for a part of a longer signal."""
        shares = [energy(signal.tag) * _covered(box, signal.tag) for signal in found]
        return not inside[box] or found[int(np.argmax(shares))] not in inside[box]

    for box, center_freq, samples in _excerpts(recording, list(filter(cuts, boxes))):

        def rank(tag: FrameTag, box: Annotation = box) -> float:
            return energy(tag) * _in_band(tag, box)

        again = finder.find(
            source.path, [samples], {**settings, "center_freq": center_freq}, MOST_IN_EXCERPT, rank, True
        )
        inside[box] = [
            replace(signal, tag={**signal.tag, "start": signal.tag["start"] + box.start})
            for signal in again
            if _in_band(signal.tag, box)
        ]
    for box in boxes:
        if not inside[box] and box.label != UNKNOWN:
            note(f"no signal in {source.path} where it is labelled {box.label!r}, at {box.start:.3f} s")
    return [(box.label, inside[box]) for box in boxes if inside[box]], rest
