"""Operations on batches of frames: complex, batch × length, with zeros after a short signal's end."""

import math

import torch
from torch import Tensor
from torch.nn import functional

EPSILON = 1e-9
GRID = 12  # cells along each axis of a quadrant of a constellation


def power(values: Tensor) -> Tensor:
    return values.real * values.real + values.imag * values.imag


def phasor(phase: Tensor) -> Tensor:
    """exp(j × phase)."""
    return torch.complex(phase.cos(), phase.sin())


def rotation(turns: Tensor) -> Tensor:
    """Whole turns are taken off first, since float32 would lose the rest."""
    return phasor(2 * math.pi * (turns - torch.floor(turns)))


def places(like: Tensor) -> Tensor:
    """1 × length: 0, 1, 2 and so on along the last axis."""
    return torch.arange(like.shape[-1], device=like.device, dtype=torch.float32)[None]


def planes(samples: Tensor) -> Tensor:
    """As batch × 2 × length, I then Q."""
    return torch.stack([samples.real, samples.imag], dim=1)


def root_raised_cosine(distance: Tensor, roll_off: Tensor | float) -> Tensor:
    """The filter's gain `distance` symbol rates from its centre."""
    return torch.cos(math.pi / 2 * ((distance - 0.5) / roll_off + 0.5).clamp(0, 1))


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """The mean along the last axis, which is kept, weighted by `mask`."""
    return (values * mask).sum(dim=-1, keepdim=True) / (mask.sum(dim=-1, keepdim=True) + EPSILON)


def normalised(frames: Tensor) -> tuple[Tensor, Tensor]:
    """From batch × 2 × length: complex samples of unit power, and a mask that is 1 up to each frame's last sample."""
    level = frames[:, 0] * frames[:, 0] + frames[:, 1] * frames[:, 1]
    counts = torch.ones_like(level).cumsum(dim=1)
    mask = (counts <= (counts * (level > 0)).amax(dim=1, keepdim=True)).float()
    scale = torch.rsqrt(masked_mean(level, mask) + 1e-30)
    return torch.complex(frames[:, 0] * scale, frames[:, 1] * scale), mask


def turn(samples: Tensor, lag: int) -> Tensor:
    """Each sample times the conjugate of the one `lag` before it. Its angle is the frequency."""
    return samples * samples.roll(lag, dims=1).conj()


def angle(values: Tensor) -> Tensor:
    return torch.atan2(values.imag.contiguous(), values.real.contiguous() + 1e-12)


def moving_mean(values: Tensor, width: int) -> Tensor:
    """Over an odd `width`, with zeros beyond the ends."""
    total = functional.pad(values, (width // 2 + 1, width // 2)).cumsum(dim=-1)
    return (total[..., width:] - total[..., :-width]) / width


def histogram(positions: Tensor, weights: Tensor, bins: int) -> Tensor:
    """The square root of the density of `positions`, which run from 0 to 1; 1 everywhere if they are uniform."""
    index = (positions * bins).clamp(0, bins - 1).long()
    counts = weights.new_zeros(weights.shape[0], bins).scatter_add(1, index, weights)
    return torch.sqrt(counts * bins / (counts.sum(dim=1, keepdim=True) + EPSILON))


def octant(locked: Tensor, weights: Tensor) -> Tensor:
    """The `histogram` of a unit-power constellation, folded about its axes and its diagonal: batch × GRID²."""
    across, up = ((part.abs() / 1.5 * GRID).clamp(max=GRID - 1).floor() for part in (locked.real, locked.imag))
    cell = torch.maximum(across, up) * GRID + torch.minimum(across, up)
    return histogram((cell + 0.5) / GRID**2, weights, GRID**2)
