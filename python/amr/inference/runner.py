"""The one place that knows about devices and TorchScript."""

import copy
import warnings
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from ..errors import AmrError

BATCH_VALUES = 1 << 17  # input values in one CPU batch: activations stay near the cache
CUDA_BATCH_FACTOR = 64
WARM_UP_CALLS = 2  # TorchScript profiles its first calls


def choose_device(name: str) -> torch.device:
    """The device for `auto`, `cpu` or `cuda`."""
    if name not in ("auto", "cpu", "cuda"):
        raise AmrError(f"device {name!r} is not one of auto, cpu, cuda")
    if name == "cuda" and not torch.cuda.is_available():
        raise AmrError("device 'cuda' was asked for, but torch finds no CUDA GPU; use auto or cpu")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


class Runner:
    """A module, traced and frozen, called on NumPy batches of any size.

    `shapes` gives each float32 input's shape without the batch axis. The module returns one tensor or a
    tuple; the runner always returns a list.
    """

    def __init__(self, module: nn.Module, shapes: Sequence[tuple[int, ...]], device: str = "auto") -> None:
        self.device = choose_device(device)
        self._batch = max(1, BATCH_VALUES // int(np.prod(shapes[0])))
        if self.device.type == "cuda":
            self._batch *= CUDA_BATCH_FACTOR
        example = tuple(torch.ones(2, *shape, device=self.device) for shape in shapes)
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")  # TorchScript's deprecation notice is not the user's concern
            traced = torch.jit.trace(copy.deepcopy(module).to(self.device).eval(), example, check_trace=False)
            self._module = torch.jit.freeze(traced)
        for _ in range(WARM_UP_CALLS):
            self(*(tensor.cpu().numpy() for tensor in example))

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        batches = []
        with torch.inference_mode():
            for start in range(0, len(inputs[0]), self._batch):
                tensors = [torch.from_numpy(array[start : start + self._batch]).to(self.device) for array in inputs]
                outputs = self._module(*tensors)
                batches.append(outputs if isinstance(outputs, tuple) else (outputs,))
            return [torch.cat(parts).cpu().numpy() for parts in zip(*batches, strict=True)]
