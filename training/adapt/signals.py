"""The signals that the detector finds in a recording, as the students read them."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ...detect.settings import FrameTag
from ...dsp.detector import Chunk, Detector
from ...inference.pooling import LEAST_ACTIVE_SHARE
from ...results import CARRIER, NOISE
from .augmentation import degraded
from .foundation import Foundation, centres

VIEWS = 8  # frames that stand for a signal
SAME_SIGNAL = 0.5  # the least likeness of an unlabelled signal's frames to its most typical one


@dataclass(eq=False)
class Signal:
    path: Path
    tag: FrameTag  # its last
    views: Tensor  # 2 × VIEWS × SIGNATURE: frames as they came, then degraded ones
    field_scores: Tensor  # frames × `field`'s classes; these frames are the first of `views[0]`
    heard_as: str  # `field`'s likeliest class
    fingerprint: int  # the same for the same signal in a copy of the recording

    @cached_property
    def centre(self) -> Tensor:
        return centres(self.views[0])


class Finder:
    """Keeps a bounded sample of the signals and of each one's frames, so that a recording may last for hours."""

    def __init__(self, foundation: Foundation, seed: int) -> None:
        self._foundation, self.rng = foundation, np.random.default_rng(seed)
        self._generator = torch.Generator().manual_seed(seed)

    def find(
        self,
        path: Path,
        chunks: Iterable[Chunk],
        settings: dict[str, float],
        most: int,
        rank: Callable[[FrameTag], float],
        labelled: bool,
    ) -> list[Signal]:
        """The `most` signals of highest `rank`, highest first, less the receiver's own noise."""
        found = heapq.nlargest(most, self._detected(chunks, settings), key=lambda signal: rank(signal[0]))
        signals = [self._described(path, tag, frames, labelled) for tag, frames in found]
        return [signal for signal in signals if not (signal.tag["background"] and signal.heard_as == NOISE)]

    def _detected(self, chunks: Iterable[Chunk], settings: dict[str, float]) -> Iterator[tuple[FrameTag, np.ndarray]]:
        kept: dict[int, list[tuple[float, np.ndarray]]] = {}
        for batch in Detector(frame_length=self._foundation.info.frame_length, **settings).stream(chunks):
            for tag, samples in batch:
                frames = kept.setdefault(tag["signal_id"], [])
                if tag["length"]:
                    frames.append((self.rng.random(), samples))
                    frames[:] = heapq.nlargest(VIEWS, frames, key=lambda frame: frame[0])
                if tag["last"] and kept.pop(tag["signal_id"]):
                    yield tag, np.array([samples for _, samples in frames], np.complex64)

    def _described(self, path: Path, tag: FrameTag, samples: np.ndarray, labelled: bool) -> Signal:
        frames, labels = torch.view_as_real(torch.from_numpy(samples)).transpose(1, 2), self._foundation.info.labels
        clean, scores = self._foundation.read(frames)
        # As in a verdict, the pauses of speech or packets are not the signal.
        active = scores[:, [labels.index(CARRIER), labels.index(NOISE)]].exp().sum(dim=1) < 0.5
        kept = active if active.float().mean() > LEAST_ACTIVE_SHARE else torch.ones_like(active)
        if not labelled:  # two kinds of transmitter may take turns on one channel; keep the commoner
            likeness = clean[kept] @ clean.T
            kept = kept & (likeness[likeness[:, kept].sum(dim=1).argmax()] > SAME_SIGNAL)
        frames, clean, scores = frames[kept], clean[kept], scores[kept]
        turns = torch.arange(VIEWS)
        chosen = frames[turns % len(frames)] if labelled else frames
        worse = self._foundation.read(degraded(chosen, self._generator))[0]
        views = torch.stack([clean[turns % len(clean)], worse[turns % len(worse)]])
        fingerprint = hash((tag["power_db"], tag["snr_db"]))
        return Signal(path, tag, views, scores, labels[int(scores.mean(dim=0).argmax())], fingerprint)
