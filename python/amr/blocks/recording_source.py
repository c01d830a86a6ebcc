"""The `recording_source` block."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pmt

from ..errors import AmrError
from ..io.recording import Recording, open_recording
from ..io.sample_formats import FORMATS
from ..io.streams import Tags
from ..limits import plausible_time
from .chunk_source import ChunkSource


def _tagged(recording: Recording, repeat: bool) -> Iterator[np.ndarray | Tags]:
    while True:
        for (center_freq, chunks), dwell in zip(recording.captures(), recording.dwells(), strict=True):
            yield {"rx_rate": pmt.from_double(recording.sample_rate), "rx_freq": pmt.from_double(center_freq)}
            if dwell.epoch is not None:  # rx_time would add the gaps to `start`, which counts the file's samples
                yield {"amr_time": pmt.from_double(dwell.epoch + dwell.start)}
            yield from chunks
        if not repeat:
            return


class recording_source(ChunkSource):
    """Plays any recording that `gr_amr scan` reads: raw IQ, WAV, SigMF, audio, or another program's format.

    Output: complex samples, tagged rx_rate and rx_freq as a radio's are, so the AMR blocks need neither value.
    Where the recording says when it was made, amr_time gives that in seconds since 1970. Audio comes out as complex
    samples at half its rate.

    path: the file
    sample_rate, center_freq: Hz; None takes them from the file's metadata or name
    sample_format: cf32, cf64, cs32, cs16, cs8, cu8 or cu16, for a raw file whose name does not say
    repeat: start again at the end
    realtime: play at the recording's own speed
    channel: which of several to play, counted from 0
    swap_iq: mirror the spectrum; audio is then taken as a lower sideband
    ppm: how fast the receiver's oscillator ran, in parts per million
    time: when it began, in seconds since 1970; None takes that from the file too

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
        time: float | None = None,
    ) -> None:
        if not path:
            raise AmrError("path is empty; give the recording to play")
        if sample_format not in (None, *FORMATS):
            raise AmrError(f"sample_format is {sample_format!r}, but must be None or one of {', '.join(FORMATS)}")
        if time is not None and not plausible_time(time):
            raise AmrError(f"time is {time!r}, but must be None or seconds since 1970, in the years 2000 to 2199")
        given = Path(path).expanduser(), sample_rate, center_freq, sample_format
        recording = open_recording(*given, channel=channel, swap_iq=swap_iq, ppm=ppm, time=time)
        super().__init__("recording_source", _tagged(recording, repeat), recording.sample_rate if realtime else None)
        self.recording, self.sample_rate, self.center_freq = recording, recording.sample_rate, recording.center_freq
