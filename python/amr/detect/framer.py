"""Choosing which parts of a signal become frames, and describing it in their tags. Times are in samples."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .baseband import QUIET_FRAME, Baseband, frames_of, padded
from .cues import cues
from .history import History
from .settings import BRIEF_CYCLES, OVERSAMPLING, FrameTag, Settings, TaggedFrame
from .track import Track

FIRST_FRAMES = 8  # of a signal, cut as soon as they exist
FIRST_SHARE = 0.8  # of a frame that a first result waits for; the rest of a slow signal's would come too late
NAMED_FRAMES = 4  # after these, a signal's frames are cut from its latest samples and not its earliest
CLEAR_FIRST_FRAMES, CLEAR_SNR = 5, 16.0  # a clear signal needs fewer
LONGEST_WAIT_S = 10.0  # for a narrow signal to fill a frame
# A burst is framed after the longest of these silences: in seconds, in frames of its tile, and in 1 ÷ bandwidth.
STOPPED_S, STOPPED_FRAMES, STOPPED_CYCLES = 0.02, 4, 400
MOST_BROKEN = 0.2  # of the samples; more leave a shape that is not the signal's
EDGE_FRAMES = 1.5  # of the tile: how far the true edge of a run may be from the one that it shows
WIDE, FAINT_DB, NEAR_DC, WIDEST_DC_HUMP, DOUBTFUL = 0.6, 6.0, 0.005, 0.1, 0.95  # for the tag `background`


@dataclass
class _Framing:
    """What has been cut of one signal."""

    credit: float = FIRST_FRAMES
    credited: float | None = None
    signal_id: int | None = None
    frames: float = 0.0
    frequency: float = 0.0
    bandwidth: float = 0.0
    frame_rate: float = 0.0
    start: float | None = None  # from the samples, where those have been read
    end: float = -math.inf


class Framer:
    """Of one unbroken stream. It began `origin` seconds in, and its signals take their numbers from `numbers`."""

    def __init__(self, history: History, settings: Settings, origin: float, numbers: Iterator[int]) -> None:
        self._history, self.settings, self._origin, self._numbers = history, settings, origin, numbers
        self._framings: dict[Track, _Framing] = {}

    def frame_time(self, track: Track) -> float:
        return self.settings.frame_length / (OVERSAMPLING * track.band.width)

    def deadline(self, start: float) -> float:
        """When samples from `start` on must be cut, however few they are."""
        return start + min(0.7 * self._history.length, LONGEST_WAIT_S * self.settings.sample_rate)

    def has_stopped(self, track: Track, now: float) -> bool:
        least = max(STOPPED_S * track.sample_rate, STOPPED_FRAMES * track.place.hop)
        return now - track.end > max(least, STOPPED_CYCLES / track.band.width)

    def serve(self, track: Track, now: float, has_ended: bool) -> list[TaggedFrame]:
        """The frames that are due. `now` is as far as the signal has been followed."""
        framing, frames = self._framings.setdefault(track, _Framing()), []
        self._earn(framing, track)
        recent = track.end - NAMED_FRAMES * self.frame_time(track) * max(1, framing.credit)
        oldest = max(self._history.start, recent if framing.frames >= NAMED_FRAMES else 0)
        track.unframed = [run._replace(start=max(run.start, oldest)) for run in track.unframed if run.end > oldest]
        if track.unframed and framing.credit >= 1:
            wanted = self.frame_time(track) * (1 if framing.frames else FIRST_SHARE)
            is_full = track.end - track.unframed[0].start >= wanted
            is_urgent = (
                has_ended or self.has_stopped(track, now) or self._history.end > self.deadline(track.unframed[0].start)
            )
            if is_full or is_urgent:
                frames = self._cut(track, framing)
        if has_ended:
            del self._framings[track]
        if framing.signal_id is None or not (frames or has_ended):
            return []
        if has_ended and not frames:  # a frame of no length tells the classifier that the signal has ended
            frames = [(np.zeros(0, np.complex64), framing.frame_rate)]
        tag = self._describe(track, framing, has_ended)
        return [
            (
                {
                    **tag,
                    "frame_rate": rate,
                    "length": len(samples),
                    "more": index + 1 < len(frames),
                    "last": has_ended and index + 1 == len(frames),
                },
                padded(samples, self.settings.frame_length),
            )
            for index, (samples, rate) in enumerate(frames)
        ]

    def _earn(self, framing: _Framing, track: Track) -> None:
        # All signals earn at the same moments, so that their frames reach the classifier together.
        due = math.floor(self._history.end / self.settings.sample_rate * self.settings.frames_per_second)
        earned, framing.credited = 0 if framing.credited is None else due - framing.credited, due
        framing.credit = min(CLEAR_FIRST_FRAMES if track.snr > CLEAR_SNR else FIRST_FRAMES, framing.credit + earned)

    def _spans(self, track: Track) -> list[tuple[float, float]]:
        """Its unframed runs, joined where they would share a frame, the most energetic first."""
        spans: list[list[float]] = []
        for run in track.unframed:
            if not spans or run.start - spans[-1][1] > max(self.frame_time(track) / 2, 2 * track.place.hop):
                spans.append([run.start, run.end, 0.0])
            spans[-1][1:] = run.end, spans[-1][2] + run.power * (run.end - run.start)
        spans.sort(key=lambda span: -span[2])
        return [(start, end) for start, end, energy in spans if energy >= QUIET_FRAME * spans[0][2]]

    def _cut(self, track: Track, framing: _Framing) -> list[tuple[np.ndarray, float]]:
        settings, spans, track.unframed = self.settings, self._spans(track), []
        frames: list[tuple[np.ndarray, float]] = []
        if track.energy / track.on_time < 10 ** (settings.threshold_db / 10) * track.watch.noise * track.band.width:
            return frames
        for start, end in spans[: int(framing.credit)]:
            wanted, margin = 1.1 * int(framing.credit) * self.frame_time(track), EDGE_FRAMES * track.place.hop
            start, end = (
                (max(start, end - wanted), end) if framing.frames >= NAMED_FRAMES else (start, min(end, start + wanted))
            )
            if framing.credit < 1 or self._history.broken_share(start, end) > MOST_BROKEN:
                continue
            if not (baseband := Baseband.of(self._history, track, start - margin, end + margin)):
                continue
            band = baseband.measured(track.band, track.end - track.start)
            if not settings.min_bandwidth <= band.width * settings.sample_rate <= (settings.max_bandwidth or math.inf):
                continue
            framing.start = baseband.start if start == track.start else framing.start
            framing.end = baseband.end if end == track.end else framing.end
            samples, step = baseband.resampled(band)
            cut = list(frames_of(samples, settings.frame_length, int(framing.credit)))
            framing.frames += (added := sum(map(len, cut)) / settings.frame_length)
            framing.frequency += (band.centre - framing.frequency) * added / framing.frames
            framing.bandwidth += (band.width - framing.bandwidth) * added / framing.frames
            framing.credit, framing.frame_rate = framing.credit - len(cut), settings.sample_rate / step
            frames += [(frame, framing.frame_rate) for frame in cut]
        if frames and framing.signal_id is None:
            framing.signal_id = next(self._numbers)
        return frames

    def _edges(self, track: Track, framing: _Framing, has_ended: bool) -> tuple[float, float]:
        """From the samples while those are held, and otherwise to within a frame of the tile."""
        history, hop, (start, end) = self._history, track.place.hop, (track.start, track.end)
        reach = EDGE_FRAMES * hop
        if framing.start is None:
            early = start - reach >= history.start and Baseband.of(history, track, start - reach, start + 2 * reach)
            framing.start = early.start if early else start
        if has_ended and abs(framing.end - end) > 2 * reach and history.start <= end - 2 * reach:
            late = Baseband.of(history, track, end - 2 * reach, end + reach)
            framing.end = late.end if late else end
        start, end = (
            exact if abs(exact - rough) <= 2 * reach else rough
            for exact, rough in ((framing.start, start), (framing.end, end))
        )
        # A narrow filter's own rise and fall would hide that a signal was on from the first sample, or to the last.
        if track.start <= hop and start < hop:
            start = 0
        if has_ended and track.end >= history.end - 2 * hop and end > history.end - 2 * hop:
            end = history.end
        return start, max(start + 1, min(end, history.end))

    def _describe(self, track: Track, framing: _Framing, has_ended: bool) -> FrameTag:
        assert framing.signal_id is not None
        (start, end), rate = self._edges(track, framing, has_ended), self.settings.sample_rate
        snr_db = 10 * math.log10(
            track.energy / min(track.on_time, end - start) / (track.watch.noise * framing.bandwidth)
        )
        is_at_dc = abs(framing.frequency) < max(framing.bandwidth / 4, NEAR_DC) and framing.bandwidth < WIDEST_DC_HUMP
        is_doubtful = framing.bandwidth > WIDE or snr_db < FAINT_DB or track.band.score < DOUBTFUL
        is_doubtful |= (end - start) * framing.bandwidth < BRIEF_CYCLES
        is_doubtful |= is_at_dc and track.start <= track.place.hop
        return FrameTag(
            signal_id=framing.signal_id,
            start=self._origin + start / rate,
            epoch=None,
            duration=(end - start) / rate,
            frequency=self.settings.center_freq + framing.frequency * rate,
            bandwidth=framing.bandwidth * rate,
            power_db=10 * math.log10(track.energy / (end - start)),
            snr_db=snr_db,
            frame_rate=framing.frame_rate,
            length=0,
            background=bool(is_doubtful),
            cues=cues(track, framing.frequency, framing.bandwidth) if is_doubtful else None,
            more=False,
            last=False,
        )
