"""A blind receiver's front end, for batches of frames: symbol clock, matched filter, gain control and equaliser."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from .frame_math import EPSILON, angle, masked_mean, moving_mean, places, power, root_raised_cosine, rotation

MOST_SYMBOLS = 1536
SLOWEST_CLOCK, FASTEST_CLOCK = 0.03, 0.49  # cycles a sample
GAIN_SYMBOLS = 301  # that the gain is averaged over
ECHO_LAGS = (-2, -1, 1, 2)  # symbols


class Symbols(NamedTuple):
    values: Tensor  # batch × MOST_SYMBOLS, of unit power, with the carrier's offset still in them
    used: Tensor  # 0 in pauses and after the frame's end
    rate: Tensor  # cycles a sample
    clarity: Tensor  # of the clock's line


def line(spectrum: Tensor, preference: Tensor) -> tuple[Tensor, Tensor]:
    """The fractional bin of the most preferred line in a power spectrum, and its height."""
    peak = preference.argmax(dim=-1, keepdim=True)
    size = spectrum.shape[-1]
    below, height, above = (torch.sqrt(spectrum.gather(-1, (peak + side) % size)) for side in (-1, 0, 1))
    return peak + ((above - below) / (4 * height - 2 * (below + above) + EPSILON)).clamp(-0.5, 0.5), height


def symbol_rate(swell: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """From a series that swells once a symbol: the symbol rate, and its line's clarity."""
    size = 2 * swell.shape[1]
    spectrum = power(torch.fft.rfft((swell - masked_mean(swell, mask)) * mask, size))
    rates = places(spectrum) / size
    around = moving_mean(spectrum.double(), 257).float() + 0.1 * spectrum.mean(dim=1, keepdim=True) + EPSILON
    clarity = spectrum / around * (rates > SLOWEST_CLOCK) * (rates < FASTEST_CLOCK)
    rate = (line(spectrum, clarity)[0] / size).clamp(min=SLOWEST_CLOCK)
    return rate, torch.log1p(clarity.amax(dim=1, keepdim=True)) / 3


def instants_of(swell: Tensor, mask: Tensor, rate: Tensor) -> Tensor:
    """The times of the swells, in samples."""
    swell = (swell - masked_mean(swell, mask)) * mask
    phase = angle((rotation(rate * places(swell)) * swell).sum(dim=1, keepdim=True)) / (2 * math.pi)
    return (torch.arange(1, MOST_SYMBOLS + 1, device=swell.device) + phase) / rate


def read(values: Tensor, instants: Tensor) -> Tensor:
    """Linear interpolation."""
    instants = instants.clamp(0, values.shape[1] - 2)
    index = instants.long()
    first = values.gather(1, index)
    return first + (values.gather(1, index + 1) - first) * (instants - index)


def _frequencies(spectrum: Tensor) -> Tensor:
    return (places(spectrum) / spectrum.shape[1] + 0.5) % 1 - 0.5


def _sampled(spectrum: Tensor, instants: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The symbols, read at twice the sample rate; and which are neither pauses nor beyond the frame's end."""
    length = spectrum.shape[1]
    halves = [spectrum[:, : length // 2], torch.zeros_like(spectrum), spectrum[:, length // 2 :]]
    symbols = read(torch.fft.ifft(torch.cat(halves, dim=1)), 2 * instants)
    used = (instants < mask.sum(dim=1, keepdim=True)).float()
    level = power(symbols) / (masked_mean(power(symbols), used) + 1e-20)
    return symbols, used * (moving_mean(level, 15) > 0.4)


def _slow_power(symbols: Tensor, used: Tensor) -> Tensor:
    return moving_mean(power(symbols) * used, GAIN_SYMBOLS) / (moving_mean(used, GAIN_SYMBOLS).abs() + 1e-4)


def _equalised(symbols: Tensor, used: Tensor, steps: int, caution: float) -> Tensor:
    """Constant-modulus steps against the nearest symbols' echoes. Taps within `caution` standard errors are 0."""
    for _ in range(steps):
        level = power(symbols)
        error = symbols * (level - masked_mean(level * level, used)).clamp(max=2) * used
        echoes = torch.stack([symbols.roll(lag, dims=1) for lag in ECHO_LAGS], dim=1)
        taps = masked_mean(error[:, None] * echoes.conj(), used[:, None])
        if caution:
            chance = caution**2 * masked_mean(power(error), used) / (used.sum(dim=1, keepdim=True) + 1)
            taps = taps * (1 - chance[:, None] / (power(taps) + EPSILON)).clamp(min=0)
        symbols = symbols - (taps * echoes).sum(dim=1)
        symbols = symbols * torch.rsqrt(masked_mean(power(symbols), used) + EPSILON)
    return symbols


def coarse_symbols(samples: Tensor, mask: Tensor) -> Symbols:
    """What models of revision 1 were trained on. It takes every pulse to have a roll-off of 0.35."""
    rate, clarity = symbol_rate(power(samples), mask)
    matched = torch.fft.fft(samples) * root_raised_cosine(_frequencies(samples).abs() / rate, 0.35)
    symbols, used = _sampled(matched, instants_of(power(samples), mask, rate), mask)
    symbols = symbols * used * torch.rsqrt(_slow_power(symbols, used).abs() + 1e-20)
    return Symbols(_equalised(symbols, used, steps=2, caution=0), used, rate, clarity)


def _matched_filter(density: Tensor, rate: Tensor) -> Tensor:
    """Whatever the pulse. Frequencies a symbol rate apart carry the same data, so their powers compare exactly."""
    length, frequencies = density.shape[1], _frequencies(density)
    twins = (places(density) - frequencies.sign() * (rate * length).round()).long() % length
    return torch.sqrt(density / (density + density.gather(1, twins))) * (frequencies.abs() < rate)


def fine_symbols(samples: Tensor, mask: Tensor) -> Symbols:
    """Clean enough for 256QAM, with any roll-off. Each correction is made only as far as it stands out from chance."""
    spectrum, frequencies = torch.fft.fft(samples), _frequencies(samples).abs()
    half = spectrum.shape[1] // 2
    density = moving_mean(power(spectrum).roll(half, dims=1).double(), 41).float().roll(half, dims=1).abs() + EPSILON
    # The clock comes from the band's edges, and the middle only adds to the noise round its line.
    emphasis = (0.25 + (frequencies / 0.17) ** 4).clamp(max=1.5) / (density / density.mean(dim=1, keepdim=True) + 1)
    rate, clarity = symbol_rate(power(torch.fft.ifft(spectrum * emphasis)), mask)
    spectrum = spectrum * _matched_filter(density, rate)
    edges = torch.fft.ifft(spectrum * (1 - (frequencies / rate - 0.5).abs() * 4).clamp(min=0))
    symbols, used = _sampled(spectrum, instants_of(power(edges), mask, rate), mask)
    symbols = symbols * used * torch.rsqrt(masked_mean(power(symbols), used) + 1e-20)

    change = _slow_power(symbols, used) - 1
    chance = 1.5 * masked_mean((power(symbols) - 1) ** 2, used) / GAIN_SYMBOLS
    change = change * (1 - chance / (masked_mean(change * change, used) + EPSILON)).clamp(min=0)
    symbols = symbols * torch.rsqrt((1 + change).abs() + 1e-3)
    return Symbols(_equalised(symbols, used, steps=3, caution=1.5), used, rate, clarity)
