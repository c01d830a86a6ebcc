"""Fixed statistics of a short frame that do not depend on its carrier phase.

Complex values are (real, imaginary) pairs of tensors, and filters are matrices, so that every engine can run them.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

TIMINGS = 8  # guesses at the symbol timing, spread over one symbol
ROLL_OFF = 0.35
RINGS = 8
INNER_RING, OUTER_RING = 0.2, 1.6  # radii, in RMS amplitudes
BAND_EDGES = (0, 1, 2, 3, 4, 5, 7, 10, 14, 18, 23, 32, 48, 80, 128)  # 128ths of half the sample rate
TINY = 1e-12
SPECTRUM_FLOOR = 1e-6

Complex = tuple[Tensor, Tensor]


def _times(a: Complex, b: Complex) -> Complex:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


def _square(a: Complex) -> Complex:
    return a[0] * a[0] - a[1] * a[1], 2 * a[0] * a[1]


def _magnitude(a: Complex) -> Tensor:
    return (a[0] * a[0] + a[1] * a[1] + TINY).sqrt()


def _mean(a: Complex, weight: Tensor) -> Complex:
    return (a[0] * weight).mean(0), (a[1] * weight).mean(0)


def _step(a: Complex) -> Complex:
    """Each symbol times the conjugate of the one before."""
    return _times((a[0][1:], a[1][1:]), (a[0][:-1], -a[1][:-1]))


def _root_raised_cosine(time: np.ndarray) -> np.ndarray:
    time = time + 1e-6  # steps off the removable singularities
    skirt = 4 * ROLL_OFF * time
    wave = np.sin(np.pi * time * (1 - ROLL_OFF)) + skirt * np.cos(np.pi * time * (1 + ROLL_OFF))
    return wave / (np.pi * time * (1 - skirt**2))


class ConstellationStatistics(nn.Module):
    """Frames of batch × 2 × length to batch × TIMINGS × SIZE: the constellation seen at each symbol timing.

    The statistics are moments of the matched filter's output, moments of the steps between symbols, and, for each
    ring of radius, how many symbols lie in it and how they gather at multiples of 90°.
    """

    SIZE = 13 + 4 * RINGS
    matched: Tensor
    rings: Tensor

    def __init__(self, length: int, samples_per_symbol: float) -> None:
        super().__init__()
        self.symbols = int(length / samples_per_symbol)
        instants = (np.arange(self.symbols * TIMINGS) + 0.5) * samples_per_symbol / TIMINGS - 0.5
        pulses = _root_raised_cosine((np.arange(length)[:, None] - instants) / samples_per_symbol)
        pulses /= (pulses**2).sum(0)  # a pulse that the frame's edge cuts short keeps its gain
        self.register_buffer("matched", torch.tensor(pulses, dtype=torch.float32), persistent=False)
        self.register_buffer("rings", torch.linspace(INNER_RING, OUTER_RING, RINGS)[:, None, None], persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        # Each column is one frame at one timing, so that every mean over symbols adds whole rows.
        filtered = (frames @ self.matched).reshape(-1, 2, self.symbols, TIMINGS).permute(1, 2, 0, 3).flatten(2)
        eye = filtered.square().mean(1).sum(0) + TINY
        real, imaginary = (filtered * eye.rsqrt()).unbind(0)
        radius = _magnitude((real, imaginary))
        power = radius * radius
        phase = (real / radius, imaginary / radius)
        phase2 = _square(phase)
        phase4 = _square(phase2)
        fourth = _mean(phase4, power * power)
        fourth_size = _magnitude(fourth)
        step = _step((real, imaginary))
        eye = eye.reshape(-1, TIMINGS)
        moments = [
            (eye / eye.mean(1, keepdim=True)).flatten(),
            radius.mean(0),
            torch.log((radius - radius.mean(0)).square().mean(0) + 1e-3),
            (power * power).mean(0),
            _magnitude((real.mean(0), imaginary.mean(0))),
            _magnitude((phase2[0].mean(0), phase2[1].mean(0))),
            _magnitude(_mean(phase2, power)),
            _magnitude(_mean(phase4, power)),
            fourth_size,
            _magnitude(_mean(_square(phase4), power)),
            step[0].mean(0),
            _square(step)[0].mean(0),
            _step(phase4)[0].mean(0),
        ]
        # Cosines of 4, 8 and 12 times each symbol's angle from the axis that the fourth moment gives.
        cos4 = (phase4[0] * fourth[0] + phase4[1] * fourth[1]) / fourth_size
        cos8 = 2 * cos4 * cos4 - 1
        cos12 = (2 * cos8 - 1) * cos4
        ring = torch.relu(1 - (radius - self.rings).abs() * ((RINGS - 1) / (OUTER_RING - INNER_RING)))
        rings = [ring.mean(1), *((ring * cosine).mean(1) for cosine in (cos4, cos8, cos12))]
        return torch.cat([torch.stack(moments), *rings]).t().reshape(-1, TIMINGS, self.SIZE)


class SpectrumStatistics(nn.Module):
    """Frames of batch × 2 × length to batch × SIZE: log band powers in phase with the frame's mean and across it.

    For a carrier those are the spectra of its amplitude modulation and of its phase modulation.
    """

    SIZE = 3 * (len(BAND_EDGES) - 1) + 1
    cosines: Tensor
    bands: Tensor

    def __init__(self, length: int) -> None:
        super().__init__()
        index = torch.arange(length, dtype=torch.float64)
        cosines = torch.cos(math.pi * (index[:, None] + 0.5) * index / length) * math.sqrt(2 / length)
        bands = torch.zeros(length, len(BAND_EDGES) - 1)
        for band in range(bands.shape[1]):
            low, high = (edge * length / BAND_EDGES[-1] for edge in BAND_EDGES[band : band + 2])
            bands[math.floor(low) : math.ceil(high), band] = 1
        self.register_buffer("cosines", cosines.float(), persistent=False)
        self.register_buffer("bands", bands / bands.sum(0), persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        real, imaginary = (frames @ self.cosines).unbind(1)
        size = _magnitude((real[:, :1], imaginary[:, :1]))
        turned = _times((real, imaginary), (real[:, :1] / size, -imaginary[:, :1] / size))
        power = torch.stack(turned, 1).square() @ self.bands
        total = torch.log(power.sum(1) + SPECTRUM_FLOOR)
        above_noise = (torch.log(power + SPECTRUM_FLOOR).flatten(1) - total[:, -1:]).clamp(min=-2)
        ripple = torch.log((frames.square().sum(1) - 1).square().mean(1, keepdim=True) + 1e-5)
        return torch.cat([above_noise, total, ripple], 1)
