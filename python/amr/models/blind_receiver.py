"""The expert's view of a frame: what a blind receiver sees once it has locked to the symbol clock."""

import math

import torch
from torch import Tensor

from .frame_math import (
    EPSILON,
    angle,
    histogram,
    masked_mean,
    moving_mean,
    octant,
    places,
    power,
    rotation,
    turn,
)
from .symbol_recovery import Symbols, instants_of, line, read, symbol_rate

SYMBOL_STATISTICS = 297


def _constellation(recovered: Symbols) -> list[Tensor]:
    symbols, used, rate, clarity = recovered
    level = power(symbols)

    # The carrier, from the fourth power: first its frequency, then what its phase does besides.
    fourth = (symbols * symbols) * (symbols * symbols) * used
    spectrum = power(torch.fft.fft(fourth, 4096))
    offset, height = line(spectrum, spectrum)
    rough = offset / 4096 * places(fourth)
    fourth = fourth * rotation(-rough)
    drift = angle(torch.complex(moving_mean(fourth.real, 301), moving_mean(fourth.imag, 301))) / (2 * math.pi)
    locked = symbols * rotation(0.125 - (rough + drift) / 4)

    steps = turn(symbols, 1) / torch.sqrt(level * level.roll(1, dims=1) + 0.05)
    doubled = steps * steps
    quadrupled = doubled * doubled
    orders = torch.stack([steps, doubled, quadrupled, quadrupled * quadrupled], dim=1)
    moments = masked_mean(orders, used[:, None])[..., 0]
    count = used.sum(dim=1, keepdim=True) + 1
    return [
        octant(locked, used) / 2,
        histogram(torch.sqrt(level) / 2, used, 32),
        histogram(angle(steps).abs() / math.pi, used, 24),
        2 * moments.real,
        2 * torch.sqrt(power(moments)),
        4 * (masked_mean(level * level, used).clamp(max=2.5) - 1.4),
        2 * (height / count).clamp(max=2),
        torch.log(count) / 3 - 2,
        4 * rate,
        clarity,
    ]


def _tones(samples: Tensor, mask: Tensor) -> list[Tensor]:
    """The phase that a frequency-keyed signal gains in each symbol, and its frequency in the middle of each."""
    weight = (power(samples) / 0.4).clamp(max=1) * mask
    frequency = angle(turn(samples, 1)).clamp(-1.8, 1.8)
    frequency = (frequency - masked_mean(frequency, weight)) * weight
    swell = moving_mean(frequency, 3) ** 2 + frequency * frequency.roll(1, dims=1)
    rate, clarity = symbol_rate(swell, mask)
    instants = instants_of(swell, mask, rate)
    used = read(weight, instants) * (instants < mask.sum(dim=1, keepdim=True))
    phase = frequency.cumsum(dim=1)
    gained, middle = (
        read(phase, instants - 0.5 + reach / rate) - read(phase, instants - 0.5 - reach / rate) for reach in (0.5, 0.3)
    )
    spread, middle_spread = (torch.sqrt(masked_mean(values * values, used) + EPSILON) for values in (gained, middle))
    return [
        histogram(gained.abs() / spread / 2.2, used, 28),
        histogram(middle.abs() / middle_spread / 2.2, used, 28),
        histogram(gained.abs() / (1.25 * math.pi), used, 25),
        torch.log(spread),
        4 * rate,
        clarity,
    ]


def symbol_statistics(samples: Tensor, mask: Tensor, recovered: Symbols) -> Tensor:
    """batch × SYMBOL_STATISTICS. They mean nothing, and say so by their clarity, where there is no clock."""
    return torch.cat([*_constellation(recovered), *_tones(samples, mask)], dim=1)
