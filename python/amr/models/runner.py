"""Choosing a device, compiling a network for it, and running that in batches."""

import copy
import math
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn

from ..errors import AmrError, refusing

BATCH_VALUES = 1 << 19  # input values in one CPU batch: activations stay near the cache
CUDA_BATCH_FACTOR = 32


def choose_device(name: str) -> torch.device:
    """The device for `auto`, `cpu` or `cuda`."""
    if name not in ("auto", "cpu", "cuda"):
        raise AmrError(f"device {name!r} is not one of auto, cpu, cuda")
    if name == "cuda" and not torch.cuda.is_available():
        raise AmrError("device 'cuda' was asked for, but torch finds no CUDA GPU; use auto or cpu")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def batch_size(shape: Sequence[int], device: torch.device) -> int:
    """How many inputs of `shape` to run at once."""
    return max(1, BATCH_VALUES // math.prod(shape)) * (CUDA_BATCH_FACTOR if device.type == "cuda" else 1)


_thread_pools = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[object]:
    """Keeps torch to the calling thread. On batches this small its other threads spin more than they work."""
    torch.get_num_threads()  # a thread's first use of torch would undo the limit
    return _thread_pools().limit(limits=1, user_api="openmp")


def one_blas_thread() -> AbstractContextManager[object]:
    """The same for NumPy's matrix products."""
    return _thread_pools().limit(limits=1, user_api="blas")


def run_compiled(
    method: Callable[..., Any], inputs: Sequence[np.ndarray | Tensor], batch: int, device: torch.device
) -> list[np.ndarray]:
    """Each output of a TorchScript module or method, which is given `batch` rows of every input at a time."""
    batches = []
    # Unoptimised, because the optimiser profiles each new batch size, and batches vary from call to call.
    with torch.inference_mode(), torch.jit.optimized_execution(False):
        for parts in zip(*(torch.as_tensor(array).split(batch) for array in inputs), strict=True):
            outputs = method(*(part.to(device) for part in parts))
            batches.append(outputs if isinstance(outputs, tuple | list) else (outputs,))
        return [torch.cat(parts).cpu().numpy() for parts in zip(*batches, strict=True)]


class Runner:
    """A module, traced and frozen, called on arrays or tensors of any batch size.

    `shapes` gives each float32 input's shape without the batch axis. The module returns one tensor or a
    tuple; the runner always returns a list.
    """

    def __init__(
        self, module: nn.Module, shapes: Sequence[tuple[int, ...]], device: str = "auto", batch: int = 0
    ) -> None:
        self.device = choose_device(device)
        self._batch = batch or batch_size(shapes[0], self.device)
        example = tuple(torch.ones(2, *shape, device=self.device) for shape in shapes)
        complaint = f"the model cannot run on inputs of shape {shapes[0]}"
        with refusing(complaint), warnings.catch_warnings(), torch.no_grad(), one_thread():
            warnings.simplefilter("ignore")  # TorchScript's deprecation notice is not the user's concern
            traced = torch.jit.trace(copy.deepcopy(module).to(self.device).eval(), example, check_trace=False)
            self._module = torch.jit.freeze(traced)
            self(*example)

    def __call__(self, *inputs: np.ndarray | Tensor) -> list[np.ndarray]:
        return run_compiled(self._module, inputs, self._batch, self.device)
