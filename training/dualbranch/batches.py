"""Training frames on the device, and the batches drawn from them."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Generator, Tensor

from ...errors import AmrError
from ..dataset import LARGEST_LOADED
from ..stored_frames import Frames, StoredFrames

DEVICE_SHARE = 0.5  # of a GPU's free memory that one array of frames may take


@dataclass(frozen=True)
class TrainingData:
    """Frames are float32 or float16, frames × 2 × length; classes are indices."""

    labelled: Frames
    classes: np.ndarray
    unlabelled: Frames
    hidden_classes: np.ndarray | None = None  # of `unlabelled`; only to report how often pseudo-labels are right
    validation: tuple[Frames, np.ndarray] | None = None  # frames and classes, for early stopping


def mix_seed(*keys: int) -> int:
    return int(np.random.SeedSequence(keys).generate_state(1)[0])


class Batches:
    """Draws batches as a function of the seed and step alone, so that a resumed run continues exactly."""

    def __init__(self, data: TrainingData, device: torch.device, seed: int) -> None:
        if not len(data.labelled):
            raise AmrError("there are no labelled frames; give at least one of each class")
        self._device, self._seed = device, seed
        self._labelled, self._unlabelled = self._hold(data.labelled), self._hold(data.unlabelled)
        self._classes = torch.as_tensor(data.classes, dtype=torch.long, device=device)
        hidden = np.full(len(data.unlabelled), -1) if data.hidden_classes is None else data.hidden_classes
        self._hidden = torch.as_tensor(hidden, dtype=torch.long, device=device)
        self._by_class = self._classes.argsort(stable=True)
        self._counts = self._classes.unique(return_counts=True)[1]
        self._starts = self._counts.cumsum(0) - self._counts
        self._pass, self._order = -1, self._hidden[:0]

    def _hold(self, frames: Frames) -> Tensor | StoredFrames:
        """On the device if they fit there."""
        if isinstance(frames, StoredFrames) and frames.nbytes > LARGEST_LOADED:
            return frames
        fits = self._device.type != "cuda" or frames.nbytes < DEVICE_SHARE * torch.cuda.mem_get_info(self._device)[0]
        return torch.as_tensor(frames[:], device=self._device if fits else "cpu")

    def _fetch(self, frames: Tensor | StoredFrames, rows: Tensor) -> Tensor:
        if isinstance(frames, StoredFrames):
            return torch.from_numpy(frames[rows.cpu().numpy()]).to(self._device, torch.float32)
        return frames.index_select(0, rows.to(frames.device)).to(self._device, torch.float32)

    def labelled(self, size: int, generator: Generator) -> tuple[Tensor, Tensor]:
        """Frames and classes, with every class equally likely."""
        group = torch.randint(len(self._counts), (size,), generator=generator, device=self._device)
        member = torch.randint(1 << 62, (size,), generator=generator, device=self._device) % self._counts[group]
        rows = self._by_class[self._starts[group] + member]
        return self._fetch(self._labelled, rows), self._classes[rows]

    def unlabelled(self, first: int, size: int) -> tuple[Tensor, Tensor]:
        """Frames and hidden classes from position `first` of an endless series of shuffled passes."""
        parts, count = [], len(self._unlabelled)
        while size:
            number, start = divmod(first, count)
            if number != self._pass:
                order = torch.randperm(count, generator=Generator().manual_seed(mix_seed(self._seed, number)))
                self._pass, self._order = number, order.to(self._device)
            parts.append(self._order[start : start + size])
            first, size = first + len(parts[-1]), size - len(parts[-1])
        rows = torch.cat(parts)
        return self._fetch(self._unlabelled, rows), self._hidden[rows]
