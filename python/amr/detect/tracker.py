"""Matching the bands that the scene network finds with the signals that are known. Times are in samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .activity import Run, Watch
from .bands import Band
from .tile import Tile
from .track import Track

SIGNAL_EVIDENCE = 24.0  # nats, in its band's power, for a signal to be believed
MOST_MISSES = 3  # looks in a row at which a signal's band was not found
TAKEOVER_GAIN = 2.5  # in the power of a band that the network no longer finds
FLOOR_REVISION = 10  # of the noise under a signal, from one look to the next, for it to be judged anew
DRIFTING_FRAMES = 32  # that a signal must have lasted, for its silence to be taken for drift
PLAIN_HOST = 0.75  # the score of a signal, for what is seen within it to be taken for a part of it
BETTER_SCORE = 0.35  # than that of a signal, for another reading of its band to replace it
LARGEST_GROWTH = 4  # of a signal's band; a far wider one is another signal on top of it


def is_same(one: Band, other: Band) -> bool:
    wider, narrower = (one, other) if one.width > other.width else (other, one)
    return one.similarity(other) > 0.4 or (wider.holds(narrower) and wider.width < LARGEST_GROWTH * narrower.width)


def _room(band: Band, others: Sequence[Band]) -> Band:
    """As far as halfway to its neighbours."""
    beside = [other for other in others if other.overlap(band) < 0.3 * min(other.width, band.width)]
    low = max(((other.high + band.low) / 2 for other in beside if other.centre < band.centre), default=-1.0)
    high = min(((other.low + band.high) / 2 for other in beside if other.centre > band.centre), default=1.0)
    return Band(low, high)


@dataclass
class Look:
    """What the network found in one tile."""

    tile: Tile
    bands: list[Band]
    floor: np.ndarray
    claimed: dict[Band, Track] = field(default_factory=dict)

    def others(self, band: Band) -> list[Band]:
        return [other for other in self.bands if other is not band]

    def guests(self, band: Band) -> list[Band]:
        """The narrower signals on it. What is marked narrow may be far narrower than its mark."""
        return [other for other in self.bands if band.holds(other) and (other.is_narrow or not is_same(band, other))]

    def watch(self, band: Band) -> Watch:
        others = [other for other in self.bands if not is_same(band, other)]
        return Watch.of(band, others, self.floor, self.tile.spectrogram)


class Tracker:
    def __init__(self, sample_rate: float, memory: float) -> None:
        """It remembers for `memory` samples what has ended, so that a later look does not report that again."""
        self._sample_rate, self._memory = sample_rate, memory
        self.open: list[Track] = []
        self.closing: list[Track] = []  # ended, but not yet framed for the last time
        self._ended: list[Track] = []

    def _recent(self) -> list[Track]:
        return self.open + self._ended

    def near(self, tile: Tile) -> list[Track]:
        centre, reach = tile.place.centre, tile.place.span / 2
        return [track for track in self.open if track.band.low < centre + reach and track.band.high > centre - reach]

    def close(self, track: Track) -> None:
        self.open.remove(track)
        self.closing.append(track)
        self._ended = [
            other
            for other in self._ended
            if other.end > track.end - self._memory
            and not (other.end <= track.end and other.band.similarity(track.band) > 0.7)
        ] + [track]

    def follow(self, tile: Tile, tracks: Sequence[Track], frames: np.ndarray) -> bool:
        """Extends the tile's own `tracks` by its newest `frames`. Returns whether the network should look at them."""
        is_due = False
        for track in tracks:
            steady = track.watch.stays_on(tile.spectrogram, frames, track.snr)
            if track.extend([steady] if steady else track.watch.runs(tile.spectrogram, track.snr)):
                self.close(track)  # another signal follows it
                is_due = True
            elif tile.now - track.end > track.hang and track.end - track.start > DRIFTING_FRAMES * tile.place.hop:
                is_due = True  # it may only have drifted out of its band
        return is_due

    def close_silent(self, tile: Tile) -> None:
        for track in [track for track in self.open if track.place == tile.place and tile.now - track.end > track.hang]:
            self.close(track)

    def match(self, look: Look) -> list[Band]:
        """Brings the known signals up to date, and returns the bands that are none of them."""
        tracks, unmatched = self.near(look.tile), []
        pairs = [
            (band.similarity(track.band), band, track)
            for band in look.bands
            for track in tracks
            if band.low < track.band.high and band.high > track.band.low and self._may_be(look, band, track)
        ]
        for _, band, track in sorted(pairs, key=lambda pair: -pair[0]):
            if band not in look.claimed and track in tracks:
                tracks.remove(track)
                if self._was_mistaken(look, band, track):  # it is not remembered, so that what is there is found
                    track.band = replace(track.band, score=0.0)
                    self.open.remove(track)
                    self.closing.append(track)
                else:
                    self._confirm(look, band, track)
        for track in tracks:
            if track.place == look.tile.place:
                self._miss(look, track)
        level = look.tile.place.level
        hosts = [
            track.band
            for track in self.near(look.tile)
            if (track.place.level >= level or not track.guests)
            and not track.band.is_narrow
            and track.band.score > PLAIN_HOST
        ]
        for band in (band for band in look.bands if band not in look.claimed):
            # A pause leaves only a part of a signal, such as its carrier. A guest is seen together with its host.
            is_guest = any(band in look.guests(other) for other in look.bands if other.holds(band))
            holders = [host for host in hosts if host.holds(band)]
            if not holders or (is_guest and (band.is_narrow or not any(is_same(host, band) for host in holders))):
                unmatched.append(band)
        return unmatched

    @staticmethod
    def _may_be(look: Look, band: Band, track: Track) -> bool:
        if band.is_narrow and track.place.level > look.tile.place.level:
            return False  # it may hold others too, so it goes on to the next level
        inside = [other for other in look.bands if track.band.holds(other) and other.width > track.band.width / 8]
        return is_same(band, track.band) and (len(inside) < 2 or band.similarity(track.band) > 0.6)

    @staticmethod
    def _was_mistaken(look: Look, band: Band, track: Track) -> bool:
        """Whether the network is now far surer of another band, or bursts show that this one was the noise's."""
        if track.place != look.tile.place:
            return False
        if band.score > track.band.score + BETTER_SCORE and band.similarity(track.band) < 0.7:
            return True
        spectrogram, watch = look.tile.spectrogram, look.watch(band)
        if watch.noise < FLOOR_REVISION * track.watch.noise:
            return False
        seen = min(track.on_time, track.end - track.place.time(spectrogram.first))
        return 0 < sum(run.end - run.start for run in watch.runs(spectrogram)) < seen / 2

    def _confirm(self, look: Look, band: Band, track: Track) -> None:
        look.claimed[band], tile = track, look.tile
        is_better = not band.is_narrow and (track.band.is_narrow or track.misses or band.width > 1.5 * track.band.width)
        if tile.place != track.place and not (is_better and tile.owns(band)):
            return
        for piece in [other for other in self.open if other is not track and other.place == tile.place]:
            if band.holds(piece.band) and not any(is_same(piece.band, other) for other in look.others(band)):
                piece.misses = MOST_MISSES
        # It widens and drifts at once, but narrows slowly, since speech and data do not always fill their band.
        low, high, has_moved = track.band.low, track.band.high, band.overlap(track.band) < 0.9 * band.width
        share = 1 if has_moved else 1 / 3
        low, high = min(band.low, low + (band.low - low) * share), max(band.high, high + (band.high - high) * share)
        track.band = Band(low, high, (band.score + track.band.score) / 2, band.is_narrow and track.band.is_narrow)
        track.guests = look.guests(band)
        track.place, track.room, track.misses = tile.place, _room(band, look.others(band)), 0
        track.watch = look.watch(track.band)
        if has_moved:
            track.extend(track.watch.runs(tile.spectrogram, track.snr))
        track.confirmed_power = track.power

    def _miss(self, look: Look, track: Track) -> None:
        inside = [band for band in look.bands if track.band.holds(band)]
        track.watch, track.misses = look.watch(track.band), track.misses + (len(inside) != 1)
        # A pause leaves a part of a signal, but no more power than it had. A stronger part is another signal.
        if track.misses > MOST_MISSES or (inside and track.power > TAKEOVER_GAIN * track.confirmed_power):
            self.close(track)

    def candidates(self, look: Look, band: Band) -> list[Track]:
        """The signals in an unmatched band that have not been reported, earliest first."""
        is_guest, guests = any(other.holds(band) for other in look.bands), look.guests(band)
        ended = [
            other.end
            for other in self._ended
            if other.band.low < band.high and other.band.high > band.low
            if is_same(other.band, band) or (other.band.holds(band) and not is_guest and not other.guests)
        ]
        watch, place, since = look.watch(band), look.tile.place, max(ended, default=-np.inf)
        runs: list[Run] = [
            run._replace(start=max(run.start, since))
            for run in watch.runs(look.tile.spectrogram)
            if run.end > since + 2 * place.hop
        ]
        found, room = [], _room(band, look.others(band))
        while runs:
            start = runs[0].start
            found.append(Track(band, place, watch, room, self._sample_rate, start, start, self._recent))
            runs = found[-1].extend(runs)
            found[-1].confirmed_power, found[-1].guests = found[-1].power, guests
        wanted = look.tile.wanted_until(band)
        found = [track for track in found if track.evidence > SIGNAL_EVIDENCE and track.start < wanted]
        if not guests:
            return [track for track in found if not self._is_splatter(track)]
        return found

    def _is_splatter(self, track: Track) -> bool:
        """Whether a narrower signal that is already known has most of its power."""
        return any(
            track.band.holds(known.band)
            and known.start < track.end
            and known.end > track.start - known.place.hop - known.hang
            and known.power > track.power / 2
            for known in self.open + self.closing
        )
