"""What another receiver would have done to a frame of the detector's. Values are one for each frame, batch × 1."""

import torch
from torch import Generator, Tensor

from ...models.frame_math import phasor, planes

PASSBAND = 0.25  # cycles a sample: the detector leaves little noise beyond
SHORTEST_CUT = 1024  # samples


def cut_lengths(mask: Tensor, is_cut: Tensor, share: Tensor) -> Tensor:
    """The samples that are left: `share` runs from the shortest cut at 0 to a whole frame at 1."""
    lengths = mask.sum(dim=1, keepdim=True)
    return torch.where(is_cut, lengths.minimum(SHORTEST_CUT + share * (mask.shape[1] - SHORTEST_CUT)), lengths)


def passband_noise(samples: Tensor, generator: Generator) -> Tensor:
    """A spectrum of unit density."""
    noise = torch.randn(samples.shape, dtype=torch.complex64, generator=generator)
    return noise * (torch.fft.fftfreq(samples.shape[1]).abs() < PASSBAND)


def reframed(samples: Tensor, kept: Tensor, tilt: Tensor, noise: Tensor, step: Tensor) -> Tensor:
    """batch × 2 × length: tilted, with the spectrum `noise` added, turned `step` radians a sample, `kept` long."""
    places, frequency = torch.arange(samples.shape[1]), torch.fft.fftfreq(samples.shape[1])
    spectrum = torch.fft.fft(samples, norm="ortho") * (1 + frequency * tilt) + noise
    return planes(torch.fft.ifft(spectrum, norm="ortho") * phasor(step * places) * (places < kept))
