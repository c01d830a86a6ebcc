"""Finding the recordings among files and folders."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import AmrError
from .archive import is_archive, members
from .compression import plain_name
from .containers.file_meta import detached_header
from .containers.raw import portapack_text
from .locating import says_its_format
from .sample_formats import UNTYPED_SUFFIXES
from .sigmf_meta import DATA, META, archived_metadata, find_metadata, sidecar_paths


class Found(NamedTuple):
    recordings: list[Path]  # one path for each, to give to `open_recording`
    named: set[Path]  # those of them that were given as files, and not only found in a folder
    passed_over: list[Path]  # the files in folders that belong to no recording


def _files_under(folder: Path) -> Iterator[Path]:
    """Those that are not hidden, then the folders that cannot be listed."""

    def refuse(error: OSError) -> None:
        unreadable.append(Path(error.filename))

    unreadable: list[Path] = []
    walked = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        walked.add(Path(parent).resolve())
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(parent, name).resolve() not in walked)
        yield from filter(Path.is_file, (Path(parent, name) for name in sorted(names) if name[0] != "."))
    yield from unreadable


def is_untyped(path: Path) -> bool:
    """Whether its suffix is one for samples of any type."""
    return plain_name(path).suffix.lower() in UNTYPED_SUFFIXES


def _recordings_in(path: Path) -> dict[Path, Path]:
    """The path to open for each, by the file that holds its samples."""
    with suppress(AmrError, OSError):  # opening it reports the cause
        if is_archive(path) and len(inside := archived_metadata(members(path))) > 1:
            return {entry: entry for entry in inside}
        if plain_name(path).suffix.lower() in (META, DATA) and (metadata := find_metadata(path)):
            data = metadata.data_path
            is_raw = plain_name(data).suffix.lower() != DATA and metadata.path in sidecar_paths(data)
            return {data: data if is_raw and data.is_file() else metadata.path}
        if detached_header(data := path.with_suffix("")) == path:
            return {data: data}
    return {path: path}


def search(paths: Iterable[Path], untyped: bool = False) -> Found:
    """The recordings among these files and anywhere under these folders.

    In folders, files of other kinds are passed over, as are those of unknown sample type unless `untyped`. What is
    broken is listed, so that opening it reports the cause.
    """
    found: dict[Path, Path] = {}  # by the file that holds the samples
    named, others = set(), []
    for given in map(Path, paths):
        for path in _files_under(given) if given.is_dir() else [given]:
            if not (path == given or path.is_dir() or says_its_format(path) or (untyped and is_untyped(path))):
                others.append(path)
                continue
            for data, entry in _recordings_in(path).items():
                key = data.parent.resolve() / data.name
                if key not in found or entry.suffix.lower() == META:
                    found[key] = entry
                if path == given:
                    named.add(key)
    used = {*found, *map(detached_header, found), *map(portapack_text, found)} if others else set()
    passed_over = [path for path in dict.fromkeys(others) if path.parent.resolve() / path.name not in used]
    return Found(list(found.values()), {found[key] for key in named}, passed_over)


def find_recordings(paths: Iterable[Path], untyped: bool = False) -> list[Path]:
    return search(paths, untyped).recordings
