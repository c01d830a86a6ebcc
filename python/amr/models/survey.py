"""The fast path's view of a frame: spectra of its powers, its course at a slow time scale, and its distributions."""

import math

import torch
from torch import Tensor

from .frame_math import EPSILON, angle, histogram, masked_mean, moving_mean, power, turn

POINTS = 256  # along every spectrum and the slow course
SPECTRA, COURSES, STATISTICS = 14, 5, 116


def groups(values: Tensor) -> Tensor:
    return values.reshape(values.shape[0], POINTS, -1)


def _spectra(samples: Tensor, level: Tensor, frequency: Tensor, mask: Tensor) -> Tensor:
    """Log spectra, pooled by their peaks so that a clock's or a carrier's line survives."""
    count = mask.sum(dim=1, keepdim=True) + 1
    square = samples * samples / torch.sqrt(level + 0.05)
    fourth = square * square / torch.sqrt(level + 0.05)
    eighth = fourth * fourth / (level + 0.05)
    two_sided = torch.fft.fftshift(power(torch.fft.fft(torch.stack([samples, square, fourth, eighth], dim=1))), dim=2)

    step = frequency - frequency.roll(2, dims=1)
    real = torch.stack([level, frequency, frequency * frequency, step * step], dim=1)
    real = (real - masked_mean(real, mask[:, None])) * mask[:, None]
    one_sided = power(torch.fft.rfft(real))[..., 1:]

    # A cyclic prefix, or a repeating sweep, is an echo; weigh each lag by the samples that overlap at it.
    length = samples.shape[1]
    echo = power(torch.fft.rfft(power(torch.fft.fft(samples, 2 * length))))[:, :length] / (2 * length) ** 2
    overlap = (count - torch.ones_like(level).cumsum(dim=1)).clamp(min=64)

    rows = [
        groups(two_sided[:, 0]).mean(dim=2),
        *(groups(two_sided[:, row]).amax(dim=2) for row in range(4)),
        *(groups(one_sided[:, row]).amax(dim=2) for row in range(4)),
        two_sided[:, 0, (length - POINTS) // 2 : (length + POINTS) // 2],
        one_sided[:, 0, :POINTS],
        one_sided[:, 1, :POINTS],
        groups(echo / overlap).amax(dim=2) * count,
        echo[:, :POINTS],
    ]
    return torch.log(torch.stack(rows, dim=1) / count[:, None] + 1e-3) / 3


def time_series(level: Tensor, turns: Tensor, mask: Tensor) -> Tensor:
    """batch × COURSES × POINTS: the amplitude, its kurtosis, the frequency, its steadiness, and the mask."""
    slow_level, slow_turn = groups(level).mean(dim=2), groups(turns).mean(dim=2) / 2
    rows = [
        torch.sqrt(slow_level),
        groups(level * level).mean(dim=2) / (slow_level * slow_level + 1e-4) / 2,
        angle(slow_turn) * (slow_level / 0.4).clamp(max=1),
        torch.sqrt(power(slow_turn)) / (slow_level + 1e-2),
        groups(mask).mean(dim=2),
    ]
    return torch.stack(rows, dim=1)


def survey(samples: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """batch × SPECTRA × POINTS, batch × COURSES × POINTS and batch × STATISTICS."""
    level, turns = power(samples), turn(samples, 1)
    turns = turns + turns.roll(1, dims=1)
    strength = (level / 0.4).clamp(max=1)  # frequency means nothing while the signal is off
    raw_frequency = angle(turns)
    frequency = raw_frequency.clamp(-1.6, 1.6) * strength

    amplitude = torch.sqrt(level)
    carrier = masked_mean(samples, mask)
    moments = [
        mask.mean(dim=1, keepdim=True),
        torch.log(mask.mean(dim=1, keepdim=True) + 1e-3) / 2,
        torch.log(masked_mean(level * level, mask) + EPSILON),
        power(carrier),
    ]
    statistics = [
        histogram(amplitude / 2.6, mask, 24),
        histogram(moving_mean(amplitude, 9) / 2.6, mask, 24),
        histogram(raw_frequency / math.pi + 0.5, level, 32),
        histogram(moving_mean(frequency, 7) / math.pi + 0.5, level, 32),
        *moments,
    ]
    return _spectra(samples, level, frequency, mask), time_series(level, turns, mask), torch.cat(statistics, dim=1)
