"""Signals outside the 14 classes, which teach `hybrid14` to say `unknown`.

They are drawn afresh for every batch, on the training device. Each function gives complex count × LENGTH.
"""

import math

import torch
from torch import Tensor

from ...models.frame_math import root_raised_cosine
from ...models.tuned_features import LENGTH
from .draws import chance, rotation, uniform, unit_power

RUN = 5120  # samples, of which a frame is a part, so that it does not wrap round
SPS = 20
OTHER_SPS = (5, 8, 10, 16, 32, 40, 64)  # at four samples a symbol BPSK is DSSS
MOST_POINTS = 48


def _one_of(count: int, values: tuple[float, ...]) -> Tensor:
    return torch.tensor(values)[torch.randint(len(values), (count, 1))]


def _cut(runs: Tensor) -> Tensor:
    return runs.gather(1, torch.randint(RUN - LENGTH, (len(runs), 1)) + torch.arange(LENGTH))


def _held(values: Tensor, sps: Tensor | int) -> Tensor:
    """Each value for `sps` samples."""
    return values.gather(1, (torch.arange(RUN) // sps).expand(len(values), -1))


def _shaped(symbols: Tensor, sps: Tensor | int = SPS) -> Tensor:
    held, count = _held(symbols, sps), len(symbols)
    response = root_raised_cosine(torch.fft.fftfreq(RUN).abs() * sps, uniform(count, 0.2, 0.5))
    rounded = torch.fft.ifft(torch.fft.fft(held * (torch.arange(RUN) % sps == 0)) * response)
    return torch.where(chance(count, 0.15), held, rounded)


def _digits(orders: Tensor, count: int = RUN // SPS) -> Tensor:
    return (torch.rand(len(orders), count) * orders).floor()


def _constellations(count: int) -> Tensor:
    """Scattered points, grids, lines of levels, odd numbers of phases, and rings."""
    scattered = torch.view_as_complex(torch.rand(count, MOST_POINTS, 2) - 0.5)
    scattered = scattered.gather(1, _digits(uniform(count, 3, MOST_POINTS).floor()).long())
    across, up = _one_of(count, (3, 5, 6, 7, 12, 16)), _one_of(count, (1, 1, 2, 3))
    up = torch.where(chance(count, 0.6), across, up)
    grids = torch.complex(
        _digits(across) - (across - 1) / 2 * ((up > 1) | chance(count, 0.6)), _digits(up) - (up - 1) / 2
    )
    phases = _one_of(count, (3, 5, 6, 7, 10, 24))
    radii = 1 + _digits(_one_of(count, (1, 2, 2, 3))).mul(uniform(count, 1, 3)).sqrt() * uniform(count, 0.5, 2)
    kind = uniform(count)
    rings = radii * rotation(_digits(phases) / phases)
    return _cut(_shaped(torch.where(kind < 0.2, scattered, torch.where(kind < 0.65, grids, rings))))


def _known_symbols(count: int, symbols: int = RUN // SPS) -> Tensor:
    orders = _one_of(count, (2, 4, 4, 8))
    return rotation((_digits(orders, symbols) + 0.5) / orders)


def _skewed(count: int) -> Tensor:
    """PSK that turns from symbol to symbol, or whose I and Q are out of step."""
    symbols = _known_symbols(count)
    turning = chance(count, 0.4)
    runs = _shaped(symbols * rotation(turning * uniform(count, 0.09, 0.4) * torch.arange(symbols.shape[1])))
    delay = ~turning * (SPS * uniform(count, 0.2, 0.45)).long()
    runs = torch.where(turning, runs, runs * rotation(torch.tensor(1 / 8)) ** chance(count, 0.3))
    return _cut(torch.complex(runs.real, runs.imag.gather(1, (torch.arange(RUN) + delay) % RUN)))


def _other_rates(count: int) -> Tensor:
    """Known modulations at symbol rates that the receiver is not matched to."""
    sps = _one_of(count, OTHER_SPS).long()
    return _cut(_shaped(_known_symbols(count, RUN // OTHER_SPS[0]), sps))


def _tones(count: int) -> Tensor:
    orders = _one_of(count, (3, 5, 6, 7, 10, 12, 16))
    spacing = torch.minimum(uniform(count, 0.4, 2), 16 / orders) / SPS
    return _cut(rotation((_held(_digits(orders) - (orders - 1) / 2, SPS) * spacing).cumsum(dim=1)))


def _unmodulated(count: int) -> Tensor:
    """A bare carrier, or real noise on a suppressed one."""
    band = torch.fft.rfftfreq(RUN) < uniform(count, 0.003, 0.05)
    return _cut(torch.fft.irfft(torch.fft.rfft(torch.randn(count, RUN)) * band) * chance(count, 0.6) + 1e-3 + 0j)


def _pulses(count: int) -> Tensor:
    """Short pulses of a carrier whose frequency may wander."""
    period = uniform(count, 100, 2500)
    place = torch.arange(RUN) % period
    wander = (
        chance(count, 0.7)
        * uniform(count, 0, 0.3)
        * torch.sin(place / period * uniform(count, 5, 50) + uniform(count, 0, 7))
    )
    return _cut((place < period * uniform(count, 0.03, 0.35)) * rotation(wander.cumsum(dim=1)))


def _noise(count: int) -> Tensor:
    return torch.randn(count, LENGTH, dtype=torch.complex64)


def _mistuned(count: int) -> Tensor:
    """Narrow signals far from the centre."""
    offset = uniform(count, 0.012, 0.4) * _one_of(count, (-1, 1))
    return _cut(_shaped(_known_symbols(count))) * rotation(offset * torch.arange(LENGTH))


SHARES = {
    _constellations: 7,
    _skewed: 2,
    _other_rates: 1,
    _tones: 3,
    _unmodulated: 1,
    _pulses: 1,
    _noise: 1.5,
    _mistuned: 1,
}


def strangers(count: int) -> Tensor:
    """About `count` of them, with unit power and no noise."""
    total = sum(SHARES.values())
    samples = torch.cat([draw(math.ceil(count * share / total)) for draw, share in SHARES.items()])
    return unit_power(samples) * rotation(uniform(len(samples)))
