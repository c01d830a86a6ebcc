"""Running a network that is in training, and so not compiled, over many frames."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor


def in_batches(
    function: Callable[[Tensor], Tensor], rows: np.ndarray | Tensor, size: int, device: torch.device | None = None
) -> Tensor:
    """`function` of `size` rows at a time, each batch as float32 on `device`, without gradients."""
    with torch.no_grad():
        return torch.cat([function(batch.to(device).float()) for batch in torch.as_tensor(rows).split(size)])
