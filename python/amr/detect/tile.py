"""A tile of the pyramid while it is in use, and when the scene network should look at it. Times are in samples."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from .. import amr_python
from .bands import Band
from .history import History
from .spectrogram import COLUMNS, Geometry, Spectrogram

# A zoomed tile follows its signals in steps, and rests between looks. Of each pair, the longer holds.
STEP_S, STEP_FRAMES = 0.09, 24
SHORTEST_REST_S, SHORTEST_REST_FRAMES = 0.4, 128
LONGEST_REST_S, LONGEST_REST_FRAMES = 4.0, 256
UNDECIDED_FRAMES = 64  # the most until the next look, while a signal is undecided; on level 0, also STEP_S
OWN_REACH = 0.31  # of a zoomed tile's span, from its centre; tiles are half a span apart
CHANGE_EVIDENCE = 18.0  # nats, for the CFAR test to call for a look
REFERENCE_STEPS = 5
# A clutter map: the peak of each column at looks that came early and found nothing, as at a signal's key clicks.
CLUTTERED_LOOKS, CLUTTER_DECAY = 2, 0.8  # such looks in a row before the map is used; and what each leaves of it
CLUTTER_POOL = 8  # bins in a column; with fewer, the map hides weak speech, and looks are rare enough without it
CLUTTER_PEAK = 12.0  # deviations of the noise, for a column to be cluttered
FLASH_RISE, FLASH_MARGIN, MOST_FLASHES = 1.8, 3.0, 0.25  # over the reference; over the peak; of a step's frames
TESTED_GROUP = 64  # columns; the test leaves out the groups at either end in which nothing is wanted


class Tile:
    def __init__(self, history: History, place: Geometry, sample_rate: float) -> None:
        self.place, self.spectrogram = place, Spectrogram(history, place)
        # For each column, until when the level above saw something narrow there.
        self.wanted = np.full(COLUMNS, -np.inf if place.level else np.inf)
        self.delegated: list[Band] = []  # narrow bands whose signals a finer level follows
        self._clutter, self._false_alarms = np.zeros(COLUMNS, np.float32), 0  # each column's peak; looks in a row
        self.next_look = 0.0
        self.is_undecided, self._has_news = False, True
        self._means: deque[tuple[np.ndarray, int]] = deque(maxlen=REFERENCE_STEPS)
        self.step = max(STEP_S * sample_rate, STEP_FRAMES * place.hop) if place.level else place.hop
        self._rest, self._shortest_rest = 0.0, max(SHORTEST_REST_S * sample_rate, SHORTEST_REST_FRAMES * place.hop)
        self._longest_rest = max(LONGEST_REST_S * sample_rate, LONGEST_REST_FRAMES * place.hop)
        self._looked = -np.inf
        self._longest_doubt = min(UNDECIDED_FRAMES * place.hop, np.inf if place.level else STEP_S * sample_rate)

    @property
    def now(self) -> float:
        return self.place.time(self.spectrogram.end)

    @property
    def is_settled(self) -> bool:
        return not (self.is_undecided or self._has_news)

    @property
    def is_spent(self) -> bool:
        return not self.is_undecided and self.wanted.max() + 2 * self.place.hop < self._looked

    def columns(self, band: Band, margin: float = 0.0) -> slice:
        """Those that `band` touches, with a `margin` as a share of its width."""
        low, high = (
            self.place.column(edge) for edge in (band.low - margin * band.width, band.high + margin * band.width)
        )
        return slice(max(0, int(low)), max(0, int(high) + 1))

    def owns(self, band: Band) -> bool:
        """Tiles overlap, and each answers for the signals that are centred in its middle."""
        reach = OWN_REACH * self.place.span + band.is_narrow * band.width / 2
        return not self.place.level or abs(band.centre - self.place.centre) < reach

    def wanted_until(self, band: Band) -> float:
        return float(self.wanted[self.columns(band, -0.25)].max(initial=-np.inf))

    def want(self, band: Band, start: float, end: float) -> None:
        """The level above has seen something narrow in `band`, from `start` until `end` or later."""
        columns = self.columns(band)
        if self.wanted[columns].max(initial=-np.inf) < start:
            self.next_look, self._rest, self._has_news = 0, 0, True
        self.wanted[columns] = np.maximum(self.wanted[columns], end)

    def has_changed(self, frames: np.ndarray, known: Sequence[Band]) -> bool:
        """A CFAR test of the newest frames against the median of the steps before, outside the `known` signals."""
        earlier = list(self._means)
        self._means.append((frames.sum(axis=0) / len(frames), len(frames)))
        if not earlier:
            return True
        reference = np.sort([mean for mean, _ in earlier], axis=0)[(len(earlier) - 1) // 2] * np.float32(1.05)
        reference = np.maximum(reference, reference.max() * 1e-10 + 1e-35)
        reference[self.wanted < self.now - len(frames) * self.place.hop] = np.inf
        # The finer level tests the surroundings of its own signals.
        for band in [*known, *(band for band in self.delegated if any(map(band.overlap, known)))]:
            columns = self.columns(band, 0.2)
            reference[max(0, columns.start - 1) : columns.stop + bool(columns.stop)] = np.inf
        if self._false_alarms >= CLUTTERED_LOOKS:
            frames = self._without_flashes(frames, reference)
        if not len(groups := np.flatnonzero(np.isfinite(reference)) // TESTED_GROUP):
            return False
        tested = slice(groups[0] * TESTED_GROUP, (groups[-1] + 1) * TESTED_GROUP)
        looks, reference_frames = self.place.pool / 2, sum(count for _, count in earlier) / 2
        return (
            amr_python.strongest_rise(frames[:, tested], reference[tested], looks, reference_frames) > CHANGE_EVIDENCE
        )

    def _without_flashes(self, frames: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """A flash lifts most of the cluttered columns at once, and none of them far above its peak."""
        if not (cluttered := self._clutter > (1 + CLUTTER_PEAK / self.place.pool**0.5) * reference).any():
            return frames
        cells = frames[:, cluttered]
        is_flash = (cells > FLASH_RISE * reference[cluttered]).mean(axis=1) > 0.5
        is_flash &= (cells < FLASH_MARGIN * self._clutter[cluttered]).all(axis=1)
        frames = frames[~is_flash] if is_flash.mean() < MOST_FLASHES else frames
        # A fainter one reaches only a few. Cut down, it passes, while a rise that lasts still shows.
        is_clutter = cluttered & (frames < FLASH_MARGIN * self._clutter)
        return np.where(is_clutter, np.minimum(frames, FLASH_RISE * reference), frames)

    def schedule(self, due: float | None, has_news: bool, is_plain: bool = False) -> None:
        """After a look. An undecided signal is `due` another; while there is no news, looks come ever more seldom.

        Where all that the network saw `is_plain`, news needs no early second look.
        """
        is_early = self.now < self.next_look - self.step
        self._false_alarms = 0 if has_news or due is not None else self._false_alarms + is_early
        self._false_alarms *= self.place.pool >= CLUTTER_POOL
        if self._false_alarms:
            self._clutter = np.maximum(self._clutter * CLUTTER_DECAY, self.spectrogram.power().max(axis=0))
        longer = min(4 * max(self._rest * (not has_news), self._shortest_rest), self._longest_rest)
        self._rest = self._shortest_rest if (has_news or not self._rest) and not is_plain else longer
        self._looked, self.is_undecided, self._has_news = self.now, due is not None, has_news
        self.next_look = self.now + self._rest if due is None else min(due, self.now + self._longest_doubt)
