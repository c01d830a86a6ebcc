"""A frame as another receiver might have framed it. Nothing is mirrored or reversed: that may be what marks a class."""

import torch
from torch import Generator, Tensor

from ...detect.settings import OVERSAMPLING
from ...models.frame_math import normalised
from ..field.reframing import cut_lengths, passband_noise, reframed

SNRS_DB = (7, 24)  # of the added noise, within the signal's bandwidth
CENTRING_ERROR = 0.006  # cycles a sample
CUT_SHARE = 0.25


def degraded(frames: Tensor, generator: Generator) -> Tensor:
    """batch × 2 × length, each frame noisier, tilted, retuned and perhaps cut short."""
    samples, mask = normalised(frames)
    count, length = samples.shape
    cut, kept, start, snr, tilt = torch.rand(5, count, 1, generator=generator)
    kept = cut_lengths(mask, cut < CUT_SHARE, kept)
    first = (start * (mask.sum(dim=1, keepdim=True) - kept)).long()
    samples = samples.gather(1, (torch.arange(length) + first).clamp(max=length - 1))

    density = OVERSAMPLING * 10 ** (-(SNRS_DB[0] + snr * (SNRS_DB[1] - SNRS_DB[0])) / 10)
    noise = passband_noise(samples, generator) * density.sqrt()
    step = 2 * torch.pi * CENTRING_ERROR * torch.randn(count, 1, generator=generator)
    return reframed(samples, kept, tilt - 0.5, noise, step)
