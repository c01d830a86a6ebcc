"""How well recovered symbols fit each dense constellation, once its own carrier loop has locked to them."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from .constellations import LARGEST_RADIUS, RADII, psk, qam, ring_weights, rings
from .frame_math import EPSILON, angle, histogram, masked_mean, moving_mean, places, power, rotation
from .symbol_recovery import ECHO_LAGS, Symbols, line

# Each constellation, and the harmonic of the phase in which its carrier shows. The first ones lie on a square lattice.
LATTICES = [(qam(order), 4) for order in (16, 32, 256, 128)]
RINGS = [(rings([4, 12], [1, 2.85]), 12), (rings([4, 12, 16], [1, 2.7, 4.8]), 16), (psk(8), 8)]
SPECTRUM, LEVELS = 4096, 512  # bins, for the carrier's line and for the distribution of I and Q
# The factors that might put unit-power symbols on odd integers: from 3.2 for 16QAM to 13 for 256QAM, and a margin,
# since a preamble changes the power.
SCALES, SCALE_BANDS = np.geomspace(2.7, 16, 384), 16
TRACKED_SYMBOLS = 129  # that the decision-directed loop averages gain and phase over
FIT_STATISTICS = RADII + 2 * len(LATTICES + RINGS) + 2 * SCALE_BANDS + 5


def _lattice_error(values: Tensor) -> Tensor:
    """A smooth form of the distance from the nearest point, where the points are at odd integers."""
    return torch.complex(torch.sin(math.pi * values.real), torch.sin(math.pi * values.imag)) * (-1 / math.pi)


def _refined(values: Tensor, used: Tensor, scale: Tensor) -> Tensor:
    """One decision-directed step for the gain, the phase as it wanders, and the echoes."""
    error = _lattice_error(values * scale) * (used * 1.7 / scale)
    wander = error * values.conj()
    wander = torch.complex(moving_mean(wander.real, TRACKED_SYMBOLS), moving_mean(wander.imag, TRACKED_SYMBOLS))
    refined = values - values * wander
    for lag in ECHO_LAGS:
        echo = values.roll(lag, dims=1)
        refined = refined - echo * masked_mean(error * echo.conj(), used)
    return refined


class ConstellationFit(nn.Module):
    """Symbols to batch × FIT_STATISTICS."""

    weights: Tensor
    harmonics: Tensor
    scales: Tensor
    cosines: Tensor

    def __init__(self) -> None:
        super().__init__()
        levels = (np.arange(LEVELS)[:, None] + 0.5) * LARGEST_RADIUS / LEVELS
        tables = {
            "weights": np.transpose([ring_weights(*entry) for entry in LATTICES + RINGS]),
            "harmonics": np.array([[harmonic] for _, harmonic in LATTICES + RINGS]),
            "scales": SCALES,
            "cosines": -np.cos(np.pi * levels * SCALES) / LEVELS,
        }
        for name, values in tables.items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32).contiguous(), persistent=False)

    def _coherence(self, locked: Tensor, used: Tensor) -> Tensor:
        """For each of SCALES: 1 if it puts the symbols on a lattice, and about 0 if they are on none."""
        levels = torch.cat([locked.real, locked.imag], dim=1).abs() / LARGEST_RADIUS
        return histogram(levels, torch.cat([used, used], dim=1), LEVELS).square() @ self.cosines

    def forward(self, recovered: Symbols) -> Tensor:
        symbols, used = recovered.values, recovered.used
        radius, phase = torch.sqrt(power(symbols)) / LARGEST_RADIUS, angle(symbols)
        weights = nn.functional.embedding((radius * RADII).clamp(0, RADII - 1).long(), self.weights)
        weights = weights.transpose(1, 2) * used[:, None]
        harmonics = phase[:, None] * self.harmonics
        spectrum = power(torch.fft.fft(torch.complex(harmonics.cos() * weights, harmonics.sin() * weights), SPECTRUM))
        offset, height = (values[..., 0] for values in line(spectrum, spectrum))
        energy = (weights * weights).sum(dim=2) + EPSILON
        prominence = height * height / energy

        best = prominence[:, : len(LATTICES)].argmax(dim=1, keepdim=True)
        turns = offset.gather(1, best) / SPECTRUM * places(symbols)
        weight = weights.gather(1, best[:, :, None].expand(-1, 1, weights.shape[2]))[:, 0]
        start = angle((rotation(phase * (2 / math.pi) - turns) * weight).sum(dim=1, keepdim=True)) / (2 * math.pi)
        locked = symbols * rotation(-(turns + start) / 4)
        before = self._coherence(locked, used)
        # A constellation's outline alone gives a little coherence at small scales.
        scale = self.scales[(before - 0.3 / self.scales).argmax(dim=1)][:, None]
        for _ in range(3):
            locked = _refined(locked, used, scale)
        fits = torch.cat([before, self._coherence(locked, used)], dim=1).unflatten(1, (2 * SCALE_BANDS, -1)).amax(dim=2)
        reach = torch.maximum(locked.real.abs(), locked.imag.abs()) ** 2
        parts = [
            histogram(radius, used, RADII),
            torch.log1p(prominence) - 2.5,
            2 * (height / (energy + 1)).clamp(max=2),
            torch.log1p(20 * fits.clamp(min=-0.02)),
            *(10 * (masked_mean(reach.clamp(max=2) ** order, used) - 0.8) for order in (1, 2)),
            *(2 * masked_mean((reach > limit).float(), used).sqrt() for limit in (1.5, 2.0)),
            2 * torch.log(scale / 6.5),
        ]
        return torch.cat(parts, dim=1)
