"""Files that appear whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import AmrError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NAME_CHARACTERS = 50  # of the target's name that the temporary one repeats; names are limited to 255 bytes


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` if the block ends without an error."""
    if path.exists() and not path.is_file():
        raise AmrError(f"cannot write {path}: it is a folder, a device or a pipe; name an ordinary file")
    partial = path.with_name(f".{path.name[-NAME_CHARACTERS:]}.{os.getpid()}.partial")
    try:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        # Such errors name no file, or one that the user never gave.
        if error.errno and (error.filename == str(partial) or (error.errno in NO_ROOM and not error.filename)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise
    finally:
        with suppress(OSError):  # it may never have been made
            partial.unlink()
