"""The detector over one unbroken stream: the pyramid of tiles, and what is done at each step. Times are in samples."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from ..models.runner import Runner, one_thread
from .bands import Band, find_bands, noise_floor
from .features import FEATURES, features
from .framer import FIRST_SHARE, Framer
from .history import History
from .network import read_network
from .settings import Settings, TaggedFrame
from .spectrogram import COLUMNS, WINDOW, ZOOM, Geometry
from .tile import OWN_REACH, UNDECIDED_FRAMES, Tile
from .track import Track
from .tracker import Look, Tracker

STEP_S, STEP_RANGE = 0.1, (8, 256)  # between steps, and the least and the most STFT frames in one
SETTLING_S, SETTLING_FRAMES = 0.1, 128  # of a new signal, whichever is shorter, before its band is trusted
FEWEST_ZOOMED_FRAMES = 6  # that a signal must fill on the next level, for that to see it better
DEEPEST_LEVEL, FINEST_COLUMN_HZ = 3, 2.5  # a level with narrower columns is the last too
SHORT_STREAM_FRAMES = 96  # a whole stream of fewer STFT frames is analysed with shorter ones
PLAIN_SNR = 2.0  # in the columns of a narrow signal, for its times to be trusted
PLAIN_SCORE, PLAIN_FRAMES = 0.95, 96  # of a look that a later one is unlikely to better
OFFSET_FRAMES = 2048
LOOKS_AT_ONCE = 12


@cache
def scene_network() -> Runner:
    """On the CPU, since tiles come a few at a time."""
    return Runner(read_network()[0], [(FEATURES, COLUMNS)], "cpu")


class Stream:
    """It began `origin` seconds in, and its signals take their numbers from `numbers`."""

    def __init__(self, history: History, settings: Settings, origin: float, numbers: Iterator[int]) -> None:
        history.stft.reset()
        self._history, self._rate, self._network = history, settings.sample_rate, scene_network()
        self.framer, self._tracker = Framer(history, settings, origin, numbers), Tracker(self._rate, history.length)
        self._step = int(min(max(STEP_S * self._rate / history.hop, STEP_RANGE[0]), STEP_RANGE[1]))
        # The first look has only the first step to go by, so that one is longer where frames are slow.
        self._next_step, self._least_size = 1 + max(self._step, 16), history.bins
        self._tiles: dict[Geometry, Tile] = {}

    def push(self, samples: np.ndarray) -> list[TaggedFrame]:
        stft, frames = self._history.stft, []
        while len(samples):
            samples = samples[stft.push(samples, self._next_step) :]
            if stft.end_frame == self._next_step:
                self._next_step += self._step
                frames += self._advance(has_ended=False)
        return frames

    def finish(self) -> list[TaggedFrame]:
        stft = self._history.stft
        if not self._tiles and stft.end_frame < SHORT_STREAM_FRAMES:
            self._least_size = 0
        return self._advance(has_ended=True)

    def _tile(self, level: int, index: int) -> Tile:
        place = Geometry.of(level, index, self._least_size)
        if place not in self._tiles:
            self._tiles[place] = Tile(self._history, place, self._rate)
        return self._tiles[place]

    def _advance(self, has_ended: bool) -> list[TaggedFrame]:
        stft, tracker = self._history.stft, self._tracker
        stft.update_offset(min(max(1, stft.end_frame - OFFSET_FRAMES, stft.first_frame), stft.end_frame))
        if has_ended:
            stft.finish()
        level = self._tile(0, 0).place.level
        with one_thread():
            while any(place.level >= level for place in self._tiles):
                tiles = [tile for place, tile in self._tiles.items() if place.level == level]
                due = [tile for tile in tiles if self._follow(tile, has_ended)]
                for first in range(0, len(due), LOOKS_AT_ONCE):
                    self._look(due[first : first + LOOKS_AT_ONCE], has_ended)
                for tile in tiles:
                    tracker.close_silent(tile)
                level += 1
        for track in list(tracker.open) if has_ended else []:
            tracker.close(track)
        closing, tracker.closing, frames = tracker.closing, [], []
        for track in sorted(closing + tracker.open, key=lambda track: (track.start, track.band.low)):
            frames += self.framer.serve(track, self._tiles[track.place].now, track in closing)
        in_use = {track.place for track in tracker.open}
        self._tiles = {place: tile for place, tile in self._tiles.items() if place in in_use or not tile.is_spent}
        return frames

    def _follow(self, tile: Tile, has_ended: bool) -> bool:
        """Follows the tile's signals through its newest frames, and returns whether the network should look at it."""
        spectrogram = tile.spectrogram
        is_due = self._history.end >= tile.next_look or (has_ended and not tile.is_settled)
        if not (is_due or has_ended) and spectrogram.waiting * tile.place.hop < tile.step:
            return False
        if len(frames := spectrogram.advance()):
            tracks = self._tracker.near(tile)
            is_due |= self._tracker.follow(tile, [track for track in tracks if track.place == tile.place], frames)
            is_due |= tile.has_changed(frames, [track.band for track in tracks if track.end > tile.now - track.hang])
        fewest = FEWEST_ZOOMED_FRAMES if tile.place.level else 1
        return is_due and bool(len(frames) or has_ended) and spectrogram.length >= fewest

    def _look(self, tiles: list[Tile], has_ended: bool) -> None:
        """The network takes them together, since a call costs as much as three tiles do."""
        seen = {tile: found for tile in tiles if (found := features(tile.spectrogram, self._history))}
        for tile in (tile for tile in tiles if tile not in seen):
            tile.schedule(None, has_news=False)
        if not seen:
            return
        (each,) = self._network(np.array([values for values, _ in seen.values()]))
        for (tile, (_, mean)), outputs in zip(seen.items(), each, strict=True):
            self._take_in(Look(tile, find_bands(outputs, tile.place), noise_floor(outputs, mean)), has_ended)

    def _take_in(self, look: Look, has_ended: bool) -> None:
        """Starts the signals that are new, and leaves what is narrow to the next level."""
        tile, known, due = look.tile, len(self._tracker.open), []
        zooms: list[tuple[Band, list[Track]]] = []
        finer = [track for track in self._tracker.near(tile) if track.place.level > tile.place.level]
        tile.delegated = []
        for band in filter(tile.owns, self._tracker.match(look)):
            zoom_time = self._zoom_time(tile, has_ended) if band.is_narrow else 0
            if zoom_time and any(band.overlap(track.band) and track.end > tile.now - track.hang for track in finer):
                tile.delegated.append(band)
                zooms.append((band, []))
                continue
            tracks = self._tracker.candidates(look, band)
            if zoom_time:
                # A burst too short for the next level stays here. A faint signal may show only there.
                bursts = [track for track in tracks if track.end - track.start < zoom_time and track.snr > PLAIN_SNR]
                if not tracks or len(bursts) < len(tracks) or self._is_zoomed(tile, band, tracks[0].start):
                    zooms.append((band, tracks if all(track.snr > PLAIN_SNR for track in tracks) else []))
                    continue
            for track in tracks:
                has_closed = has_ended or track is not tracks[-1] or tile.now - track.end > track.hang
                if not has_closed and (ripe := self._ripe_at(tile, track, zoom_time)) > tile.now:
                    due.append(ripe)
                    continue
                self._tracker.open.append(track)
                if has_closed:
                    self._tracker.close(track)
        is_plain = tile.spectrogram.length >= PLAIN_FRAMES and all(band.score > PLAIN_SCORE for band in look.bands)
        tile.schedule(min(due, default=None), len(self._tracker.open) > known, is_plain)
        self._zoom(look, zooms)

    def _finer(self, tile: Tile, band: Band) -> list[Tile]:
        """The tiles in use on the next level that `band` reaches into."""
        level = tile.place.level + 1
        low, high = (math.floor(2 * ZOOM**level * edge) for edge in (band.low, band.high))
        places = (Geometry.of(level, index, self._least_size) for index in range(low, high + 2))
        return [self._tiles[place] for place in places if place in self._tiles]

    def _is_zoomed(self, tile: Tile, band: Band, time: float) -> bool:
        return any(other.wanted_until(band) > time for other in self._finer(tile, band))

    def _zoom_time(self, tile: Tile, has_ended: bool) -> float:
        """How long a narrow signal must last to be left to the next level; 0 on the last level."""
        level, finer = tile.place.level, Geometry.of(tile.place.level + 1, 0, self._least_size)
        is_finest = level == DEEPEST_LEVEL or (level and tile.place.column_width * self._rate < FINEST_COLUMN_HZ)
        needed = (FEWEST_ZOOMED_FRAMES + 1) * finer.hop
        is_too_slow = 2 * needed > self._history.length or (has_ended and needed > self._history.end)
        return 0 if is_finest or is_too_slow else needed

    def _last_chance(self, tile: Tile, track: Track) -> float:
        """The last time at which a later look would still see the start of `track`."""
        hop = tile.place.hop
        return track.start + (WINDOW - WINDOW // 8) * hop - max(UNDECIDED_FRAMES * hop, self._step * self._history.hop)

    def _ripe_at(self, tile: Tile, track: Track, zoom_time: float) -> float:
        """When a signal that is still on the air has been seen for long enough to be reported, or zoomed in on."""
        if zoom_time:
            return min(max(track.start + zoom_time, tile.now + 1), self._last_chance(tile, track))
        if self.framer.has_stopped(track, tile.now):
            return tile.now
        settled = track.start + max(
            FIRST_SHARE * self.framer.frame_time(track), min(SETTLING_S * self._rate, SETTLING_FRAMES * tile.place.hop)
        )
        return min(settled, self._last_chance(tile, track), self.framer.deadline(track.start))

    def _zoom(self, look: Look, zooms: list[tuple[Band, list[Track]]]) -> None:
        """Hands the narrow bands on to the next level, and takes back those that have turned out to be parts."""
        tile, level = look.tile, look.tile.place.level + 1
        for whole in (band for band in look.bands if not band.is_narrow and tile.owns(band)):
            for finer in self._finer(tile, whole):
                before = finer.wanted.copy()
                finer.wanted[finer.columns(whole)] = -np.inf
                for band in (band for band in look.bands if band.is_narrow and band.overlap(whole)):
                    finer.wanted[finer.columns(band)] = before[finer.columns(band)]
        for band, tracks in zooms:
            start = tracks[0].start if tracks else tile.place.time(tile.spectrogram.first)
            if tile.wanted_until(band) <= start:
                continue
            has_ended = tracks and tile.now - tracks[-1].end > tracks[-1].hang
            end = tracks[-1].end if has_ended else tile.next_look + self._step * self._history.hop
            spare = min(0.9 * (OWN_REACH - 0.25) / ZOOM**level, band.width / 2)  # what a tile owns of the next
            low, high = (round(2 * ZOOM**level * edge) for edge in (band.low + spare, band.high - spare))
            for index in range(low, high + 1):
                self._tile(level, index).want(band, start, end)
