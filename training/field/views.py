"""The training set as the network reads it: augmented frames with their features, which cost more than a step."""

import torch
from torch import Tensor

from ...models.field_cascade import BlindReceiver
from ...models.frame_math import normalised
from ...models.survey import survey
from ..stored_frames import Frames
from .reframing import cut_lengths, passband_noise, reframed

BATCH = 16  # frames whose features are computed at once, to stay in the cache
CROP = 1024  # samples that the temporal network trains on
CENTRING_ERROR = 0.02  # cycles a sample


def augmented(frames: Tensor, generator: torch.Generator) -> Tensor:
    """batch × 2 × length, each frame perhaps mirrored, reversed, cut short, retuned and noisier."""
    samples, mask = normalised(frames)
    count, length = samples.shape

    def uniform() -> Tensor:
        return torch.rand(count, 1, generator=generator)

    places, lengths = torch.arange(length)[None], mask.sum(dim=1, keepdim=True)
    kept = cut_lengths(mask, uniform() < 0.08, uniform()).long()
    source = places + (uniform() * (lengths - kept)).long()
    source = torch.where(uniform() < 0.35, lengths.long() - 1 - source, source)
    samples = samples.gather(1, source.clamp(0, length - 1))
    samples = torch.where(uniform() < 0.5, samples.conj(), samples)

    noise = passband_noise(samples, generator) * (uniform() < 0.1) * 10 ** (-1.2 - uniform())
    tilt = (uniform() - 0.5) * (uniform() < 0.15)
    step = 2 * torch.pi * CENTRING_ERROR * uniform() ** 2 * torch.randn(count, 1, generator=generator)
    return reframed(samples, kept, tilt, noise, step)


class Views:
    """Features of each frame in half precision, renewed from a fresh augmentation on request."""

    def __init__(self, frames: Frames, receiver: BlindReceiver, generator: torch.Generator) -> None:
        self._frames, self._receiver, self._generator = frames, receiver, generator
        self._lengths = torch.zeros(len(frames))
        self._features = [
            torch.zeros(len(frames), *row.shape[1:], dtype=torch.half) for row in self._of(self._read(torch.arange(2)))
        ]

    def _read(self, rows: Tensor) -> Tensor:
        return torch.from_numpy(self._frames[rows.numpy()])

    def _of(self, frames: Tensor) -> list[Tensor]:
        samples, mask = normalised(frames.float())
        return [*survey(samples, mask), self._receiver(samples, mask)]

    def renew(self, rows: Tensor) -> None:
        for batch in rows.split(BATCH):
            frames = self._read(batch).float()
            self._lengths[batch] = normalised(frames)[1].sum(dim=1)
            for stored, values in zip(self._features, self._of(augmented(frames, self._generator)), strict=True):
                stored[batch] = values.half()

    def batch(self, rows: Tensor) -> list[Tensor]:
        """Spectra, courses, statistics and symbol statistics, then a crop's complex samples and mask."""
        starts = (torch.rand(len(rows), generator=self._generator) * (self._lengths[rows] - CROP).clamp(min=0)).long()
        crops = (
            self._read(rows).unfold(2, CROP, 1)[torch.arange(len(rows)), :, starts].float()
        )  # stored frames have unit power
        mirror = torch.randint(2, (len(rows), 1), generator=self._generator) * 2 - 1
        mask = torch.arange(CROP)[None] < self._lengths[rows, None]
        return [
            *(stored[rows].float() for stored in self._features),
            torch.complex(crops[:, 0], crops[:, 1] * mirror),
            mask.float(),
        ]
