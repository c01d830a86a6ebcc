"""Augmentations. Each takes float32 frames of batch × 2 × length and a generator on their device."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import torch
from torch import Generator, Tensor

View = Callable[[Tensor, Generator], Tensor]

PAPER_SNR = (10.0, 25.0)  # dB, relative to the frame
BURYING_SNR = (-10.0, 25.0)
FLOOR_RISE = (-6.0, 6.0)  # dB: the added noise, relative to the noise that the frame has already


@dataclass(frozen=True)
class Views:
    """`weak` and `strong` are the two views of an unlabelled frame; `labelled` is applied to labelled frames."""

    weak: View
    strong: View
    labelled: View


def _uniform(frames: Tensor, generator: Generator, low: float = 0.0, high: float = 1.0) -> Tensor:
    """One number a frame, as batch × 1."""
    return low + (high - low) * torch.rand(len(frames), 1, generator=generator, device=frames.device)


def rotate(frames: Tensor, phase: Tensor) -> Tensor:
    """Eq. 4. `phase` is in radians, batch × 1 or batch × length."""
    real, imaginary, cos, sin = frames[:, 0], frames[:, 1], phase.cos(), phase.sin()
    return torch.stack([real * cos - imaginary * sin, real * sin + imaginary * cos], 1)


def _with_noise(frames: Tensor, variance: Tensor, generator: Generator) -> Tensor:
    """`variance` is that of I and of Q, batch × 1."""
    return frames + variance.sqrt()[:, None] * torch.randn(frames.shape, generator=generator, device=frames.device)


def phase_offset(frames: Tensor, generator: Generator) -> Tensor:
    """Eq. 7, the paper's weak view."""
    return rotate(frames, _uniform(frames, generator, 0, 2 * math.pi))


def white_noise(frames: Tensor, generator: Generator, snr: tuple[float, float] = PAPER_SNR) -> Tensor:
    """Eq. 6 and 8, the paper's strong view. Each frame's SNR is drawn from the range `snr`, in dB."""
    power = frames.square().mean((1, 2))[:, None]
    return _with_noise(frames, power * 10 ** (-_uniform(frames, generator, *snr) / 10), generator)


def raise_noise_floor(frames: Tensor, generator: Generator) -> Tensor:
    """Add about as much noise as each frame has already.

    A clean frame keeps its fine detail, while a frame that is mostly noise comes out too changed to be memorised.
    """
    curvature = frames.diff(2)  # leaves little of an oversampled signal, and 6 times the power of white noise
    floor = curvature.square().mean((1, 2))[:, None] / 6
    return _with_noise(frames, floor * 10 ** (_uniform(frames, generator, *FLOOR_RISE) / 10), generator)


def slide(frames: Tensor, generator: Generator, samples_per_symbol: float) -> Tensor:
    """Shift by up to a symbol either way. The gap repeats the nearest symbol, which keeps the symbol clock."""
    period, length = round(samples_per_symbol), frames.shape[2]
    shift = _uniform(frames, generator, -period, period).round().long()
    source = torch.arange(length, device=frames.device) + shift
    source = source + period * ((source < 0).long() - (source >= length).long())
    return frames.gather(2, source[:, None].expand_as(frames))


def unchanged(frames: Tensor, generator: Generator) -> Tensor:
    return frames


def chain(*views: View) -> View:
    """The views one after another."""
    return lambda frames, generator: reduce(lambda result, view: view(result, generator), views, frames)


def either(first: View, second: View) -> View:
    """One view for half of a shuffled batch, and another for the rest."""

    def view(frames: Tensor, generator: Generator) -> Tensor:
        half = len(frames) // 2
        return torch.cat([first(frames[:half], generator), second(frames[half:], generator)])

    return view


def paper_views(samples_per_symbol: float) -> Views:
    return Views(phase_offset, white_noise, either(phase_offset, white_noise))


def default_views(samples_per_symbol: float) -> Views:
    """For the compact backbone, on which a phase offset would have no effect."""
    strong = chain(
        partial(slide, samples_per_symbol=samples_per_symbol),
        raise_noise_floor,
        either(unchanged, partial(white_noise, snr=BURYING_SNR)),
    )
    return Views(unchanged, strong, strong)


def turning_views(samples_per_symbol: float) -> Views:
    """The default views, each with a phase offset."""
    return Views(*(chain(view, phase_offset) for view in vars(default_views(samples_per_symbol)).values()))
