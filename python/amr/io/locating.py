"""From a path to its samples: through SigMF metadata, compression, a container's header, or none of those."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import AmrError
from .archive import archive_of, is_bundle, members
from .compression import decompressed, plain_name
from .containers import WAV, by_content, by_suffix
from .containers.file_meta import DETACHED, detached_header, read_detached
from .containers.raw import read_raw
from .names import read_name
from .sample_formats import ASK_FOR_FORMAT, FORMATS, UNTYPED_SUFFIXES
from .sigmf_meta import DATA, META, find_metadata
from .span import Layout, Span
from .stored import Stored, on_disk


def _name_says_format(path: Path) -> bool:
    container = by_suffix(path)
    return bool(read_name(path).format_name or (container and container.reader))


def _bundled(path: Path) -> list[Stored]:
    """The recordings in a ZIP or tar file."""
    found = [stored for name, stored in members(path).items() if _name_says_format(name)]
    return [stored._replace(path=path, decoded_as=stored.path) for stored in found]


def says_its_format(path: Path) -> bool:
    """Whether a file in a folder is a recording that needs no --format."""
    suffix = plain_name(path).suffix.lower()
    if _name_says_format(path) or suffix in (META, DATA) or archive_of(path):
        return True
    with suppress(AmrError, OSError):
        if is_bundle(path):
            return bool(_bundled(path))
        container = by_content(on_disk(path).start()) if suffix in ("", *UNTYPED_SUFFIXES) else None
        return bool((container and container.reader) or detached_header(path))
    return False


def _without_metadata(path: Path, format_name: str | None, overriding: bool) -> tuple[Span, bool]:
    stored = on_disk(path)
    if is_bundle(path):
        if len(found := _bundled(path)) != 1:
            raise AmrError(f"{path} is an archive of {len(found) or 'no known'} recordings; unpack it and scan those")
        stored = found[0]
    stored = decompressed(stored)
    if header := detached_header(path):
        return read_detached(stored, header), False
    recognised = by_content(stored.start())
    container = recognised or by_suffix(stored.name)
    if container is WAV and not recognised and format_name and overriding:  # raw samples under a WAV file's name
        container = None
    if container:
        span = container.read(stored)
        may_be_pairs = overriding and span.layout is not Layout.STATED and span.format.channels % 2 == 0
        return span, bool(format_name) and (may_be_pairs or span.layout is Layout.ROW)
    if not overriding and read_name(stored.name).format_name:
        format_name = None
    if format_name is None and plain_name(path).suffix.lower() == DATA:
        raise AmrError(f"{path} has no {META} file that describes it; {ASK_FOR_FORMAT} and --rate")
    return read_raw(stored, format_name), bool(format_name)


def locate(path: Path, format_name: str | None, overriding: bool) -> tuple[Span, bool]:
    """The samples, and whether `format_name` applies to them. It never overrides a container's header."""
    if path.suffix == DETACHED and detached_header(path.with_suffix("")):
        path = path.with_suffix("")
    metadata = find_metadata(path)
    if metadata is None or metadata.is_stale():
        return _without_metadata(metadata.data_path if metadata else path, format_name, overriding)
    span = metadata.span()
    if not (format_name and overriding):
        return span, False
    channels = span.format.channels if span.format.is_complex else 1
    return replace(span, format=replace(FORMATS[format_name], channels=channels), layout=Layout.STATED), True
