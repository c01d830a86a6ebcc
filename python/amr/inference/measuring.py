"""The detector, with each signal measured and its system confirmed from the samples that the detector still holds.

Frames are too short and too far apart for sync words. Nothing here depends on a model.
"""

from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np

from ..detect.baseband import with_carrier
from ..detect.framer import Framer
from ..detect.history import History
from ..detect.settings import FrameTag, Settings, TaggedFrame
from ..detect.track import Track
from ..dsp.detector import Detector
from ..dsp.excerpt import Excerpt, Probe
from ..errors import AmrError
from ..models.runner import one_blas_thread
from ..systems.catalogue import catalogue
from ..systems.system import System
from .examiner import Examiner


class _MeasuringFramer(Framer):
    def __init__(
        self, history: History, settings: Settings, origin: float, numbers: Iterator[int], systems: Sequence[System]
    ):
        super().__init__(history, settings, origin, numbers)
        self._systems, self._examiners = systems, dict[Track, Examiner]()

    def serve(self, track: Track, now: float, has_ended: bool) -> list[TaggedFrame]:
        if frames := super().serve(track, now, has_ended):
            tag = frames[-1][0]
            examiner = self._examiners.setdefault(track, Examiner(tag["start"], self._systems))
            probe = self._probe(track, tag)
            if probe.start < probe.end and examiner.is_due(probe.end, has_ended):
                with (
                    one_blas_thread(),
                    np.errstate(all="ignore"),
                ):  # silence gives 0 ÷ 0, and then no finding
                    examiner.look(probe)
            frames = [(cast(FrameTag, {**tag, "findings": examiner.findings()}), samples) for tag, samples in frames]
        if has_ended:
            self._examiners.pop(track, None)
        return frames

    def _probe(self, track: Track, tag: FrameTag) -> Probe:
        history, rate, origin = self._history, self.settings.sample_rate, self._origin
        offset, gain = tag["frequency"] - self.settings.center_freq, np.float32(10 ** (-tag["power_db"] / 20))
        # Halfway to a neighbour, unless that is within the signal's own band.
        reach = tag["bandwidth"] / 2
        room = min(track.room.low * rate - offset, -reach), max(track.room.high * rate - offset, reach)

        def read(start: float, end: float, width: float) -> Excerpt:
            low, high = max(-0.5, (offset - width / 2) / rate), min(0.5, (offset + width / 2) / rate)
            channel = history.channel(low, high, (start - origin) * rate, (end - origin) * rate)
            has_dc = abs(offset) < reach and history.stft.offset and len(channel.samples)
            samples = with_carrier(channel, history.stft.offset) if has_dc else channel.samples
            place = channel.centre * rate - offset, origin + channel.start / rate
            return Excerpt(
                samples * gain, rate / channel.step, tag["bandwidth"], 10 ** (tag["snr_db"] / 10), *place, room
            )

        start = max(tag["start"], origin + history.start / rate)
        return Probe(read, start, tag["start"] + tag["duration"], tag["bandwidth"], tag["frequency"])


class MeasuringDetector(Detector):
    """Its tags have the key `findings`. Without `identify`, they name no system."""

    def __init__(self, identify: bool = True, **settings: Any) -> None:
        if identify not in (True, False):
            raise AmrError(f"identify is {identify!r:.40}, but must be True or False")
        self._systems = catalogue() if identify else []
        super().__init__(**settings)

    def _begin(self, needs_history: bool) -> None:
        super()._begin(needs_history)
        self._stream.framer = _MeasuringFramer(self._history, self.settings, self._origin, self._numbers, self._systems)
