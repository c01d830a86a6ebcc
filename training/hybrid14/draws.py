"""Random values for each frame of a batch, as count × 1 on the default device, and what is made of them."""

import math

import torch
from torch import Tensor

from ...models.frame_math import phasor, power


def uniform(count: int, low: float = 0.0, high: float = 1.0) -> Tensor:
    return low + (high - low) * torch.rand(count, 1)


def chance(count: int, probability: float) -> Tensor:
    return torch.rand(count, 1) < probability


def rotation(turns: Tensor) -> Tensor:
    return phasor(2 * math.pi * turns)


def unit_power(samples: Tensor) -> Tensor:
    return samples * torch.rsqrt(power(samples).mean(dim=1, keepdim=True) + 1e-20)
