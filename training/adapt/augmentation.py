"""A frame as another receiver might have framed it. Nothing is mirrored or reversed: that may be what marks a class."""

import torch
from torch import Generator, Tensor

from ...models.frame_math import normalised

SNRS_DB = (7, 24)  # of the added noise, within the signal's bandwidth
PASSBAND = 0.25  # cycles a sample: the detector leaves little noise beyond
CENTRING_ERROR = 0.006  # cycles a sample
SHORTEST_CUT = 1024
CUT_SHARE = 0.25


def degraded(frames: Tensor, generator: Generator) -> Tensor:
    """batch × 2 × length, each frame noisier, tilted, retuned and perhaps cut short."""
    samples, mask = normalised(frames)
    count, length = samples.shape
    cut, kept, start, snr, tilt = torch.rand(5, count, 1, generator=generator)
    places, lengths, frequency = torch.arange(length), mask.sum(dim=1, keepdim=True), torch.fft.fftfreq(length)
    kept = torch.where(cut < CUT_SHARE, lengths.minimum(SHORTEST_CUT + kept * (length - SHORTEST_CUT)), lengths)
    samples = samples.gather(1, (places + (start * (lengths - kept)).long()).clamp(max=length - 1))

    density = 2.5 * 10 ** (-(SNRS_DB[0] + snr * (SNRS_DB[1] - SNRS_DB[0])) / 10)
    noise = torch.randn(count, length, dtype=torch.complex64, generator=generator) * (frequency.abs() < PASSBAND)
    spectrum = torch.fft.fft(samples, norm="ortho") * (1 + frequency * (tilt - 0.5)) + noise * density.sqrt()
    phase = 2 * torch.pi * CENTRING_ERROR * torch.randn(count, 1, generator=generator) * places
    samples = torch.fft.ifft(spectrum, norm="ortho") * torch.complex(phase.cos(), phase.sin()) * (places < kept)
    return torch.stack([samples.real, samples.imag], dim=1)
