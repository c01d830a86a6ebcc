"""Finding the recordings among files and folders."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import AmrError
from .archive import is_archive, members
from .recording import says_its_format
from .sample_formats import UNTYPED_SUFFIXES
from .sigmf_meta import DATA, META, archived_metadata, find_metadata, sidecar_paths


def _files_under(folder: Path, untyped: bool) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        unreadable.append(Path(error.filename))

    unreadable: list[Path] = []  # listed, so that opening them reports it
    walked = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        walked.add(Path(parent).resolve())
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(parent, name).resolve() not in walked)
        for path in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            if path.is_file() and (says_its_format(path) or (untyped and path.suffix.lower() in UNTYPED_SUFFIXES)):
                yield path
    yield from unreadable


def find_recordings(paths: Iterable[Path], untyped: bool = False) -> list[Path]:
    """One path for each recording among these files and anywhere under these folders, to give to `open_recording`.

    In folders, hidden files and files of other kinds are left out, as are `.raw`, `.iq`, `.bin` and `.dat` files of
    unknown sample type unless `untyped`. What is broken is listed, so that opening it reports the cause.
    """
    found: dict[Path, Path] = {}  # by the file that holds the samples
    for given in map(Path, paths):
        for path in _files_under(given, untyped) if given.is_dir() else [given]:
            data, entries = path, [path]
            with suppress(AmrError, OSError):
                if is_archive(path) and len(inside := archived_metadata(members(path))) > 1:
                    entries = inside
                elif path.suffix.lower() in (META, DATA) and (metadata := find_metadata(path)):
                    data = metadata.data_path
                    is_raw = data.suffix.lower() != DATA and metadata.path in sidecar_paths(data) and data.is_file()
                    entries = [data if is_raw else metadata.path]
            for entry in entries:
                key = data if len(entries) == 1 else entry
                key = key.parent.resolve() / key.name
                if key not in found or entry.suffix.lower() == META:
                    found[key] = entry
    return list(found.values())
