"""What `hybrid14` sees of a frame: 4,096 samples of a centred signal whose symbols, if any, are 20 samples long.

The fast path's features cost a few FFTs in all, because it runs on every sample of a stream.
"""

import math

import torch
from torch import Tensor, nn

from .frame_math import angle, histogram, octant, phasor, power, root_raised_cosine, turn

LENGTH = 4096
NEAR = 1024  # bins around the centre; they give 5 samples a symbol
SPS, SYMBOLS = 5, 204
ROLL_OFF = 0.35
LAGS = 5  # of the cyclic autocorrelation, within one symbol
TUNING = 0.065  # symbol rates that a carrier may be off
DITHER = 0.1  # RMS of the noise that every frame gets, so that none is cleaner than those of training
RINGS = 24
GLANCE, SCRUTINY, TONES = 256, 507, 32


def _log(values: Tensor) -> Tensor:
    return torch.log(values + 1e-4)


def _ends(spectrum: Tensor, count: int) -> Tensor:
    """The `count` bins nearest to zero, still in the FFT's order."""
    return torch.cat([spectrum[:, : count // 2], spectrum[:, -count // 2 :]], dim=1)


def _lines(series: Tensor, bins: int, reach: float) -> Tensor:
    """The height of a line at zero, of the highest within `reach` cycles a sample, and of the highest beyond."""
    spectrum, edge = power(torch.fft.fft(series, bins)), round(reach * bins)
    heights = [spectrum[:, 0], _ends(spectrum, 2 * edge).amax(dim=1), spectrum[:, edge:-edge].amax(dim=1)]
    return torch.stack(heights, dim=1).sqrt() / series.shape[1]


class Receiver(nn.Module):
    """Frames to unit-power samples, their spectrum, its middle quarter, and matched-filtered symbols."""

    matched: Tensor
    clock: Tensor
    dither: Tensor

    def __init__(self) -> None:
        super().__init__()
        matched = root_raised_cosine(torch.fft.fftfreq(NEAR).abs() * SPS, ROLL_OFF)
        self.register_buffer("matched", matched, persistent=False)
        self.register_buffer("clock", 2 * math.pi * torch.arange(SPS) / SPS, persistent=False)
        self.register_buffer(
            "dither", torch.randn(2, LENGTH, generator=torch.Generator().manual_seed(0)) * DITHER / 2**0.5
        )

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        scale = (LENGTH**0.5 / (torch.linalg.vector_norm(frames.flatten(1), dim=1) + 1e-15))[:, None, None]
        frames = torch.addcmul(self.dither, frames, scale)
        samples = torch.complex(frames[:, 0], frames[:, 1])
        spectrum = torch.fft.fft(samples, norm="ortho")
        central = _ends(spectrum, NEAR)
        filtered = torch.fft.ifft(central * self.matched)
        eye = power(filtered)[:, : SYMBOLS * SPS].reshape(-1, SYMBOLS, SPS).mean(dim=1)
        widest = angle((eye * phasor(self.clock)).sum(dim=1, keepdim=True)) * (SPS / (2 * math.pi)) % SPS
        first = widest.floor().clamp(max=SPS - 1)
        index = first.long() + SPS * torch.arange(SYMBOLS, device=frames.device)
        before = filtered.gather(1, index)
        symbols = before + (filtered.gather(1, index + 1) - before) * (widest - first)
        return samples, spectrum, central, symbols * torch.rsqrt(power(symbols).mean(dim=1, keepdim=True) + 1e-20)


def _bands(samples: Tensor) -> list[Tensor]:
    """The power in each of 64 bands, and how it comes and goes in each and in all."""
    parts = torch.view_as_real(torch.fft.fft(samples.reshape(-1, 64, 64), norm="ortho"))
    parts = parts * parts  # quicker than `power`, which reads with a stride twice
    cells = parts[..., 0] + parts[..., 1]
    mean, square, course = cells.mean(dim=1), (cells * cells).mean(dim=1), cells.mean(dim=2)
    flicker = square.sum(dim=1, keepdim=True) / (mean * mean).sum(dim=1, keepdim=True)
    return [mean, square / (mean * mean), flicker, (course * course).mean(dim=1, keepdim=True) - 1]


def near_centre(central: Tensor) -> tuple[Tensor, Tensor]:
    """The middle of the band as unit-power samples, and its power in 64 bands."""
    bands = torch.linalg.vector_norm(torch.view_as_real(central).reshape(-1, 64, 2 * NEAR // 64), dim=2) ** 2
    return torch.fft.ifft(central, norm="forward") * torch.rsqrt(bands.sum(dim=1, keepdim=True)), bands


def _cycles(near: Tensor) -> Tensor:
    """The autocorrelation within a symbol, and its swing once and twice a symbol, which keyed frequencies cause."""
    span = SYMBOLS * SPS
    mirrored = near[:, :span].conj().resolve_conj()
    folded = [(near[:, lag : lag + span] * mirrored).reshape(-1, 17, 12 * SPS).sum(dim=1) for lag in range(LAGS)]
    return power(torch.fft.fft(torch.stack(folded, dim=1))[:, :, ::12]).sqrt().flatten(1) / span


def _constellation(symbols: Tensor) -> list[Tensor]:
    level = power(symbols)
    radius, square = level.sqrt(), symbols * symbols
    kurtosis = (level * level).mean(dim=1, keepdim=True)
    moments = torch.cat([1 - radius.mean(dim=1, keepdim=True), kurtosis - 1], dim=1)
    return [
        histogram(radius / 2, torch.ones_like(radius), RINGS),
        moments.clamp(max=2),
        _log(moments.relu()),
        _lines(symbols, 256, TUNING),
        _lines(square, 256, 2 * TUNING),
        _lines(square * square, 512, 4 * TUNING) / kurtosis,
    ]


def glance(samples: Tensor, central: Tensor, symbols: Tensor) -> Tensor:
    """batch × GLANCE, for the fast path."""
    near, bands = near_centre(central)
    levels = _log(torch.cat([*_bands(samples), bands], dim=1).relu())
    return torch.cat([levels, _cycles(near), *_constellation(symbols)], dim=1)


def _locked(symbols: Tensor) -> Tensor:
    """One octant of the constellation as a histogram, turned by the frequency and phase of the fourth power."""
    square = symbols * symbols
    spectrum = torch.fft.fft(square * square, LENGTH)
    frequencies = torch.fft.fftfreq(LENGTH, device=symbols.device)
    best = (power(spectrum) * (frequencies.abs() < 4 * TUNING)).argmax(dim=1, keepdim=True)
    places = torch.arange(SYMBOLS, device=symbols.device)
    phase = angle(spectrum.gather(1, best)) + 2 * math.pi * frequencies[best] * places
    return octant(symbols * phasor((math.pi - phase) / 4), torch.ones_like(phase))


def scrutiny(samples: Tensor, spectrum: Tensor, symbols: Tensor) -> Tensor:
    """batch × SCRUTINY, for the expert: the constellation, echoes, and the lines in powers and products."""
    level = power(spectrum)
    level = torch.minimum(level, 20 * level.reshape(-1, 32, 128).mean(dim=2).repeat_interleave(128, dim=1))
    echo = power(torch.fft.rfft(level, norm="ortho"))
    products = torch.stack([turn(samples, lag) for lag in (2, 10, 40)], dim=1)
    sweeps = power(torch.fft.fft(products, norm="ortho"))
    parts = [echo[:, :1024].reshape(-1, 128, 8).amax(dim=2), echo[:, 1:35], sweeps.reshape(-1, 192, 64).amax(dim=2)]
    phases = symbols * torch.rsqrt(power(symbols) + 0.1)
    fourth = (phases * phases) * (phases * phases)
    lines = [_lines(fourth, 1024, 4 * TUNING), _lines(fourth * fourth, 1024, 7 * TUNING)]
    lines.append(_lines((samples * samples).reshape(-1, 256, 16).sum(dim=2) / 16, 1024, 0.1))  # spread BPSK has one
    return torch.cat([_locked(symbols), *lines, *(torch.log1p(part) for part in parts)], dim=1)


def tones(samples: Tensor) -> Tensor:
    """batch × TONES × 408: a bank of filters one symbol long, read twice a symbol."""
    return torch.log1p(power(torch.fft.fft(samples.unfold(1, 20, 10), TONES, norm="ortho"))).transpose(1, 2)
