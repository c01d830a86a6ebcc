"""The kinds of file that hold samples. A new one is an entry in CONTAINERS."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ...errors import AmrError, refusing
from ..archive import BROKEN_ARCHIVE
from ..compression import plain_name
from ..span import Span
from ..stored import Stored
from . import arrays, audio, file_meta, sdr_headers, wav


class Container(NamedTuple):
    description: str
    suffixes: tuple[str, ...]
    magic: bytes | Callable[[bytes], bool]  # a regular expression for the first bytes, or a test of them
    reader: Callable[[Stored], Span] | None
    remedy: str = ""  # for one that has no reader

    def begins(self, start: bytes) -> bool:
        return self.magic(start) if callable(self.magic) else bool(re.match(self.magic, start, re.DOTALL))

    def read(self, stored: Stored) -> Span:
        if self.reader is None:
            raise AmrError(f"{stored.path} is {self.description}, which cannot be scanned; {self.remedy}")
        with refusing(f"{stored.path} cannot be read as {self.description}", OSError, *BROKEN_ARCHIVE):
            return self.reader(stored)


_UNPACK, _CONVERT = "unpack it and scan what it holds", "convert it to WAV or FLAC"
_SAVE = "save the samples as .npy or SigMF"
WAV = Container("a WAV file", (".wav", ".rf64", ".bwf"), wav.MAGIC, wav.read_wav)
CONTAINERS = [
    WAV,
    Container("audio", audio.SUFFIXES, audio.MAGIC, audio.read_audio),
    Container("an SDRangel recording", (".sdriq",), sdr_headers.has_sdriq_header, sdr_headers.read_sdriq),
    Container("a SatDump recording", (".ziq",), rb"ZIQ_", sdr_headers.read_ziq),
    Container("a File Meta Sink's file", (), file_meta.MAGIC, file_meta.read_file_meta),
    Container("a NumPy array", (".npy",), rb"\x93NUMPY", arrays.read_npy),
    Container("NumPy's arrays", (".npz",), rb"PK\x03\x04.{26}[^/\0]{1,64}\.npy", arrays.read_npz),
    Container("a MATLAB 7.3 file", (), rb"MATLAB 7\.3", None, "save it with -v7"),
    Container("a MATLAB file", (".mat",), rb"MATLAB 5\.0", arrays.read_mat),
    Container("an HDF5 file", (), rb"\x89HDF\r\n", None, f"{_SAVE}, or give a dataset to `gr_amr eval`"),
    Container("a ZIQ2 file", (), rb"ZIQ2", None, "have SatDump convert it to cs16"),
    Container("a Midas BLUE file", (), rb"BLUE(?:EEEI|IEEE)", None, _SAVE),
    Container("a Python pickle", (".pkl", ".pickle"), rb"\x80[\x04\x05]\x95.{4}\0{4}", None, _SAVE),
    Container("an archive", (), rb"PK\x03\x04|7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|.{257}ustar[\0 ]", None, _UNPACK),
    Container("compressed with LZ4", (), rb"\x04\x22\x4d\x18", None, _UNPACK),
    Container("MP4, WebM or WavPack", (), rb"\0\0\0.ftyp|\x1a\x45\xdf\xa3|wvpk", None, _CONVERT),
    Container(
        "a picture", (), rb"\x89PNG\r\n|\xff\xd8\xff[\xe0\xe1]..(?:JFIF|Exif)", None, "give the recording itself"
    ),
    Container("text", (), rb"(?:\xef\xbb\xbf)?(?=.*\n)[\t\n\r -~]{256,}\Z", None, _SAVE),
]


def by_content(start: bytes) -> Container | None:
    return next((each for each in CONTAINERS if each.begins(start)), None)


def by_suffix(path: Path) -> Container | None:
    return next((each for each in CONTAINERS if plain_name(path).suffix.lower() in each.suffixes), None)
