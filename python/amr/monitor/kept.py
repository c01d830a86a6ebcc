"""A folder of signals' IQ that never outgrows its limit."""

import os
import re
import tempfile
from collections import deque
from itertools import count
from pathlib import Path

from ..dsp.cutter import Piece
from ..errors import AmrError
from ..io.sigmf_meta import DATA, META

NAME = re.compile(rf"alert_[\dTZ.]+_\d+\.\d+M(-\d+)?{re.escape(META)}")
META_BYTES = 4096  # that a signal's metadata is allowed for
EDIT_SECONDS = 2.0  # metadata that is so much younger than its samples has been changed by its user


def _is_untouched(meta: Path) -> bool:
    data = meta.with_suffix(DATA)
    return data.is_file() and meta.is_file() and meta.stat().st_mtime < data.stat().st_mtime + EDIT_SECONDS


class KeptSignals:
    """The oldest make room for the newest. A file that was renamed or annotated is the user's, and stays."""

    def __init__(self, folder: Path, limit: float) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise AmrError(f"cannot keep IQ in {folder}: it is read-only")
        self.folder, self._limit, self.deleted = folder, limit, 0
        earlier = [path for path in folder.iterdir() if NAME.fullmatch(path.name) and _is_untouched(path)]
        earlier.sort(key=lambda path: path.stat().st_mtime)
        self._kept = deque((path, path.with_suffix(DATA).stat().st_size + META_BYTES) for path in earlier)
        self._size = sum(size for _, size in self._kept)

    def keep(self, cut: Piece) -> Path:
        """Returns the path of its SigMF metadata."""
        from ..io.signal_files import write_sigmf  # it is slow to import, and most scans keep nothing

        cut = cut._replace(samples=cut.samples[: int(self._limit - META_BYTES) // cut.samples.itemsize])
        size = cut.samples.nbytes + META_BYTES
        while self._size + size > self._limit:
            oldest, freed = self._kept.popleft()
            self._size -= freed
            if _is_untouched(oldest):
                oldest.with_suffix(DATA).unlink()
                oldest.unlink()
                self.deleted += 1
        path = self._name(cut)
        with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=self.folder) as scratch:
            written = write_sigmf(cut, Path(scratch))
            written.with_suffix(DATA).rename(path.with_suffix(DATA))
            os.utime(path.with_suffix(DATA))
            written.rename(path)
        self._kept.append((path, size))
        self._size += size
        return path

    def _name(self, cut: Piece) -> Path:
        """By its time, so that a listing is in order."""
        when = re.sub("[-:]", "", cut.signal["time"] or f"{cut.signal['start']:012.6f}")
        stem = f"alert_{when}_{max(cut.center_freq, 0) / 1e6:.6f}M"
        paths = (self.folder / f"{stem}{f'-{number}' * (number > 1)}{META}" for number in count(1))
        return next(path for path in paths if not (path.exists() or path.with_suffix(DATA).exists()))
