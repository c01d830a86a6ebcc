"""The `recording_source` block."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pmt

from ..errors import AmrError
from ..io.recording import Recording, open_recording
from ..io.sample_formats import FORMATS
from ..io.streams import Tags
from .chunk_source import ChunkSource


def _tagged(recording: Recording, repeat: bool) -> Iterator[np.ndarray | Tags]:
    while True:
        for center_freq, chunks in recording.captures():
            yield {"rx_rate": pmt.from_double(recording.sample_rate), "rx_freq": pmt.from_double(center_freq)}
            yield from chunks
        if not repeat:
            return


class recording_source(ChunkSource):
    """Plays any recording that `gr_amr scan` reads: raw IQ, WAV, SigMF, audio, or another program's format.

    Output: complex samples, tagged rx_rate and rx_freq as a radio's are, so the AMR blocks need neither value.
    Audio comes out as complex samples at half its rate.

    path: the file
    sample_rate, center_freq: Hz; None takes them from the file's metadata or name
    sample_format: cf32, cf64, cs32, cs16, cs8, cu8 or cu16, for a raw file whose name does not say
    repeat: start again at the end
    realtime: play at the recording's own speed
    channel: which of several to play, counted from 0
    swap_iq: mirror the spectrum; audio is then taken as a lower sideband
    ppm: how fast the receiver's oscillator ran, in parts per million

        graph.connect(amr.recording_source("g001_433.92M_250k.cu8"), amr.scanner())
    """

    def __init__(
        self,
        path: str | Path = "",
        sample_rate: float | None = None,
        center_freq: float | None = None,
        sample_format: str | None = None,
        repeat: bool = False,
        realtime: bool = False,
        channel: int | None = None,
        swap_iq: bool = False,
        ppm: float = 0.0,
    ) -> None:
        if not path:
            raise AmrError("path is empty; give the recording to play")
        if sample_format not in (None, *FORMATS):
            raise AmrError(f"sample_format is {sample_format!r}, but must be None or one of {', '.join(FORMATS)}")
        given = Path(path).expanduser(), sample_rate, center_freq, sample_format
        recording = open_recording(*given, channel=channel, swap_iq=swap_iq, ppm=ppm)
        super().__init__("recording_source", _tagged(recording, repeat), recording.sample_rate if realtime else None)
        self.recording, self.sample_rate, self.center_freq = recording, recording.sample_rate, recording.center_freq
