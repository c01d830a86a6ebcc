"""The user's recordings, and what their folders and annotations say of them."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import AmrError
from ...io.annotations import LABEL_CHARACTERS, Annotation, user_labels
from ...io.finding import find_recordings
from ...io.recording import Recording, only_unstated, open_recording
from ...io.text import printable
from ...results import NOISE, UNKNOWN

Note = Callable[[str], None]  # tells the user
EMPTY = "holds no recordings; raw files of unknown sample type need --format"
LAYOUT = "put each class's recordings in a sub-folder named after it, or correct or confirm their SigMF annotations"


@dataclass(frozen=True)
class Source:
    """A recording with a label for its main signal, or annotations, or neither."""

    path: Path
    recording: Recording
    label: str | None = None
    annotations: list[Annotation] = field(default_factory=list)

    @property
    def labels(self) -> set[str]:
        return {self.label} if self.label else {annotation.label for annotation in self.annotations}


def class_name(text: str) -> str:
    """One spelling for a name however it was typed or stored. `noise` and `unknown` both mean none of the classes."""
    name = printable(unicodedata.normalize("NFC", text).strip())
    return UNKNOWN if name.casefold() in (NOISE, UNKNOWN) else name


@dataclass(frozen=True)
class Opener:
    """The rate and the format are for the recordings that do not state their own."""

    note: Note
    sample_rate: float | None = None
    format_name: str | None = None

    def _find(self, path: Path) -> list[Path]:
        if not path.exists():
            raise AmrError(f"{path} does not exist")
        return find_recordings([path], untyped=self.format_name is not None)

    def _open(self, paths: Sequence[Path], label: str | None = None, annotated: bool = True) -> list[Source]:
        """Broken recordings are named and passed over, unless all are broken."""
        sources, faults = [], []
        for found in paths:
            try:
                given = only_unstated(found, self.sample_rate, None, self.format_name)
                recording, boxes = open_recording(found, *given), user_labels(found, *given) if annotated else []
            except (AmrError, OSError) as error:
                faults.append(error)
                continue
            if recording.span.damage:
                self.note(f"{found}: {recording.span.damage}")
            sources.append(
                Source(found, recording, label, [box._replace(label=class_name(box.label)) for box in boxes])
            )
        if faults and not sources:
            raise faults[0]
        for fault in faults:
            self.note(f"passed over: {fault}")
        return sources

    def labelled(self, paths: Sequence[Path], unlabelled: Sequence[Path] = ()) -> list[Source]:
        """Recordings in class folders and annotated ones. Those that are neither come back without labels."""
        sources: list[Source] = []
        not_classes = {path.resolve() for path in unlabelled}
        for path in paths:
            everything, filed = self._find(path), []
            folders = sorted(entry for entry in path.glob("[!.]*") if entry.is_dir()) if path.is_dir() else []
            for folder in (folder for folder in folders if folder.resolve() not in not_classes):
                inside = [found for found in everything if folder in found.parents]
                filed += self._open(inside, class_name(folder.name))
                if not inside:
                    self.note(f"{folder} {EMPTY}")
                elif class_name(folder.name) == UNKNOWN:
                    self.note(f"{folder} is no class: its signals are examples of what to call {UNKNOWN!r}")
            loose = [found for found in everything if set(folders).isdisjoint(found.parents)]
            sources += _by_folder_or_annotation(filed) + self._open(loose)
        if not any(source.labels - {UNKNOWN} for source in sources):
            raise AmrError(f"{', '.join(map(str, paths))} holds no labelled recordings; {LAYOUT}")
        if bare := [source.path for source in sources if not source.labels]:
            self.note(f"recordings with no label of yours count as unlabelled: {len(bare)}, such as {bare[0]}")
        return _with_whole_names(sources)

    def unlabelled(self, paths: Sequence[Path], labelled: Sequence[Source]) -> list[Source]:
        """The recordings under `paths` that are not among `labelled`."""
        sources = {}
        for path in paths:
            if not (found := self._open(self._find(path), annotated=False)):
                raise AmrError(f"{path} {EMPTY}")
            sources.update({source.path.resolve(): source for source in found})
        known = {source.path.resolve() for source in labelled}
        return [source for path, source in sources.items() if path not in known]


def _by_folder_or_annotation(filed: list[Source]) -> list[Source]:
    """A folder names the class, whatever a recording's author wrote, unless the annotations are plainly the labels."""
    names, all_annotated = {source.label for source in filed}, all(source.annotations for source in filed)
    return [
        replace(source, label=None)
        if all_annotated or names & {box.label for box in source.annotations}
        else replace(source, annotations=[])
        for source in filed
    ]


def _with_whole_names(sources: list[Source]) -> list[Source]:
    """`scan` cuts a label short in an annotation, and the user may have confirmed that."""
    names = {name for source in sources for name in source.labels}

    def whole(name: str) -> str:
        longer = [other for other in names if other != name and other[:LABEL_CHARACTERS].strip() == name]
        return longer[0] if len(longer) == 1 else name

    return [
        replace(source, annotations=[box._replace(label=whole(box.label)) for box in source.annotations])
        for source in sources
    ]
