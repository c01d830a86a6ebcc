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
    phasor,
    power,
    root_raised_cosine,
    turn,
)

SYMBOL_STATISTICS = 297
MOST_SYMBOLS = 1536
SLOWEST_CLOCK, FASTEST_CLOCK = 0.03, 0.49  # cycles a sample
ROLL_OFF = 0.35


def _rotation(turns: Tensor) -> Tensor:
    """Whole turns are taken off first, since float32 would lose the rest."""
    return phasor(2 * math.pi * (turns - torch.floor(turns)))


def _places(like: Tensor) -> Tensor:
    return torch.arange(like.shape[1], device=like.device, dtype=torch.float32)[None]


def _line(spectrum: Tensor, preference: Tensor) -> tuple[Tensor, Tensor]:
    """The fractional bin of the most preferred line in a power spectrum, and its height."""
    peak = preference.argmax(dim=1, keepdim=True)
    size = spectrum.shape[1]
    below, height, above = (torch.sqrt(spectrum.gather(1, (peak + side) % size)) for side in (-1, 0, 1))
    return peak + ((above - below) / (4 * height - 2 * (below + above) + EPSILON)).clamp(-0.5, 0.5), height


def _clock(swell: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """From a series that swells once a symbol: the symbol rate, the instants of the swells, and the line's clarity."""
    swell = (swell - masked_mean(swell, mask)) * mask
    size = 2 * swell.shape[1]
    spectrum = power(torch.fft.rfft(swell, size))
    rates = _places(spectrum) / size
    around = moving_mean(spectrum.double(), 257).float() + 0.1 * spectrum.mean(dim=1, keepdim=True) + EPSILON
    clarity = spectrum / around * (rates > SLOWEST_CLOCK) * (rates < FASTEST_CLOCK)
    rate = (_line(spectrum, clarity)[0] / size).clamp(min=SLOWEST_CLOCK)
    phase = angle((swell * _rotation(rate * _places(swell))).sum(dim=1, keepdim=True)) / (2 * math.pi)
    instants = (torch.arange(1, MOST_SYMBOLS + 1, device=swell.device) + phase) / rate
    return rate, instants, torch.log1p(clarity.amax(dim=1, keepdim=True)) / 3


def _read(values: Tensor, instants: Tensor) -> Tensor:
    """Linear interpolation."""
    instants = instants.clamp(0, values.shape[1] - 2)
    index = instants.long()
    first = values.gather(1, index)
    return first + (values.gather(1, index + 1) - first) * (instants - index)


def _matched(samples: Tensor, rate: Tensor) -> Tensor:
    """Through a root-raised-cosine filter, at twice the sample rate."""
    length = samples.shape[1]
    distance = ((_places(samples) / length + 0.5) % 1 - 0.5).abs() / rate
    spectrum = torch.fft.fft(samples) * root_raised_cosine(distance, ROLL_OFF)
    halves = [spectrum[:, : length // 2], torch.zeros_like(spectrum), spectrum[:, length // 2 :]]
    return torch.fft.ifft(torch.cat(halves, dim=1))


def _equalised(symbols: Tensor, mask: Tensor) -> Tensor:
    """Two constant-modulus steps against the echoes of the nearest symbols."""
    for _ in range(2):
        level = power(symbols)
        error = symbols * (level - masked_mean(level * level, mask)).clamp(max=2) * mask
        echoes = torch.stack([symbols.roll(lag, dims=1) for lag in (-2, -1, 1, 2)], dim=1)
        taps = masked_mean(error[:, None] * echoes.conj(), mask[:, None])
        symbols = symbols - (taps * echoes).sum(dim=1)
        symbols = symbols * torch.rsqrt(masked_mean(power(symbols), mask) + EPSILON)
    return symbols


def _constellation(samples: Tensor, mask: Tensor) -> list[Tensor]:
    rate, instants, clarity = _clock(power(samples), mask)
    symbols = _read(_matched(samples, rate), 2 * instants)
    used = (instants < mask.sum(dim=1, keepdim=True)).float()
    # Leave out pauses, and undo slow fading.
    level = power(symbols) / (masked_mean(power(symbols), used) + 1e-20)
    used = used * (moving_mean(level, 15) > 0.4)
    gain = moving_mean(power(symbols) * used, 301) / (moving_mean(used, 301).abs() + 1e-4)
    symbols = _equalised(symbols * used * torch.rsqrt(gain.abs() + 1e-20), used)
    level = power(symbols)

    # The carrier, from the fourth power: first its frequency, then what its phase does besides.
    fourth = (symbols * symbols) * (symbols * symbols) * used
    spectrum = power(torch.fft.fft(fourth, 4096))
    offset, height = _line(spectrum, spectrum)
    rough = offset / 4096 * _places(fourth)
    fourth = fourth * _rotation(-rough)
    drift = angle(torch.complex(moving_mean(fourth.real, 301), moving_mean(fourth.imag, 301))) / (2 * math.pi)
    locked = symbols * _rotation(0.125 - (rough + drift) / 4)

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
    rate, instants, clarity = _clock(moving_mean(frequency, 3) ** 2 + frequency * frequency.roll(1, dims=1), mask)
    used = _read(weight, instants) * (instants < mask.sum(dim=1, keepdim=True))
    phase = frequency.cumsum(dim=1)
    gained, middle = (
        _read(phase, instants - 0.5 + reach / rate) - _read(phase, instants - 0.5 - reach / rate)
        for reach in (0.5, 0.3)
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


def symbol_statistics(samples: Tensor, mask: Tensor) -> Tensor:
    """batch × SYMBOL_STATISTICS. They mean nothing, and say so by their clarity, where there is no clock."""
    return torch.cat([*_constellation(samples, mask), *_tones(samples, mask)], dim=1)
