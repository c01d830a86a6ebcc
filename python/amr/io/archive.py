"""Archives, read in place. Nothing is unpacked and no link is followed, so no member can reach outside."""

import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import AmrError, refusing
from .stored import Stored

SUFFIXES = (".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
BUNDLE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")  # of archives that are not SigMF's own
MOST_MEMBERS = 10_000
BROKEN_ARCHIVE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, struct.error, EOFError)


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and path.is_file()


def is_bundle(path: Path) -> bool:
    return path.name.lower().endswith(BUNDLE_SUFFIXES) and not is_archive(path)


def archive_of(path: Path) -> Path | None:
    """The archive that `path` is, or that it leads into, as `all.sigmf/one/one.sigmf-meta` does."""
    return next(filter(is_archive, [path, *path.parents]), None)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        is_zip = file.read(4) == b"PK\3\4"
    with (
        refusing(f"{path} is not a whole {'SigMF ' * is_archive(path)}archive", *BROKEN_ARCHIVE, OSError),
        zipfile.ZipFile(path) if is_zip else tarfile.open(path) as archive,
    ):
        yield archive


@contextmanager
def _member(path: Path, entry: tarfile.TarInfo | zipfile.ZipInfo) -> Iterator[Any]:
    with _opened(path) as archive:
        yield archive.open(entry) if isinstance(entry, zipfile.ZipInfo) else archive.extractfile(entry)


def members(path: Path) -> Mapping[Path, Stored]:
    """The plain files in an archive, under paths that continue the archive's own."""
    status = path.stat()
    return _listed(path, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=1)  # listing a compressed archive reads all of it, and each of its recordings asks
def _listed(path: Path, version: tuple[int, ...]) -> Mapping[Path, Stored]:
    with _opened(path) as archive:
        if isinstance(archive, zipfile.ZipFile):
            entries = [(entry.filename, entry.file_size, entry, not entry.is_dir()) for entry in archive.infolist()]
        else:
            listed = islice(archive, MOST_MEMBERS + 1)
            entries = [(entry.name, entry.size, entry, entry.isreg() and not entry.issparse()) for entry in listed]
    if len(entries) > MOST_MEMBERS:
        raise AmrError(f"{path} has more than {MOST_MEMBERS} members; unpack it and scan the folder")
    return {
        path / name: Stored(path / name, size, partial(_member, path, entry))
        for name, size, entry, is_plain in entries
        if is_plain and not any(part.startswith((".", "/")) for part in PurePosixPath(name).parts)
    }
