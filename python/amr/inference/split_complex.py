"""Running torch code with each complex tensor as two real ones, since ONNX has no complex arithmetic."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

# Methods that treat the real and the imaginary part alike.
LINEAR = {"flatten", "gather", "mean", "reshape", "resolve_conj", "roll", "sum", "transpose", "unfold"}


class Split:
    """As much of a complex tensor as the models' features use."""

    def __init__(self, real: Tensor, imag: Tensor) -> None:
        self.real, self.imag = real, imag
        self.shape, self.device = real.shape, real.device

    def __getattr__(self, name: str) -> Callable[..., "Split"]:
        if name not in LINEAR:
            raise AttributeError(f"`{name}` of a complex tensor has no translation for ONNX")
        return lambda *args, **kwargs: Split(*(getattr(part, name)(*args, **kwargs) for part in (self.real, self.imag)))

    def __getitem__(self, index: Any) -> "Split":
        return Split(self.real[index], self.imag[index])

    def conj(self) -> "Split":
        return Split(self.real, -self.imag)

    def __add__(self, other: "Split") -> "Split":
        return Split(self.real + other.real, self.imag + other.imag)

    def __sub__(self, other: "Split") -> "Split":
        return Split(self.real - other.real, self.imag - other.imag)

    def __mul__(self, other: "Split | Tensor | float") -> "Split":
        if not isinstance(other, Split):
            return Split(self.real * other, self.imag * other)
        return Split(self.real * other.real - self.imag * other.imag, self.real * other.imag + self.imag * other.real)

    __rmul__ = __mul__

    def __truediv__(self, other: Tensor | float) -> "Split":
        return Split(self.real / other, self.imag / other)

    @classmethod
    def __torch_function__(cls, function: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        first, rest, kwargs = args[0], args[1:], kwargs or {}
        if function in (torch.cat, torch.stack):
            parts = ([value.real for value in first], [value.imag for value in first])
            return Split(*(function(part, *rest, **kwargs) for part in parts))
        if function is torch.zeros_like:
            return Split(torch.zeros_like(first.real), torch.zeros_like(first.imag))
        if function is torch.view_as_real:
            return torch.stack([first.real, first.imag], dim=-1)
        return NotImplemented


def _transform(function: Any, values: Split | Tensor, n: int | None = None, norm: str | None = None) -> Split:
    """Along the last axis. ONNX's DFT, which takes such pairs, is the one complex operation left in the graph."""
    pairs = torch.view_as_real(values if isinstance(values, Split) else Split(values, torch.zeros_like(values)))  # type: ignore[arg-type]
    size = n or pairs.shape[-2]
    if size != pairs.shape[-2]:
        pairs = functional.pad(pairs, (0, 0, 0, size - pairs.shape[-2]))
    whole = torch.fft.fft if function is torch.fft.rfft else function
    spectrum = Split(*torch.view_as_real(whole(torch.view_as_complex(pairs), norm=norm)).unbind(-1))
    return spectrum[..., : size // 2 + 1] if function is torch.fft.rfft else spectrum


class SplitComplex(TorchFunctionMode):
    """Within it, whatever would make a complex tensor makes a `Split`."""

    def __torch_function__(self, function: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        if function is torch.complex:
            return Split(*args)
        if function in (torch.fft.fft, torch.fft.ifft, torch.fft.rfft):
            return _transform(function, *args, **(kwargs or {}))
        if function is torch.fft.fftfreq:  # real, but ONNX lacks it too
            return torch.tensor(np.fft.fftfreq(*args), dtype=torch.float32)
        return function(*args, **(kwargs or {}))
