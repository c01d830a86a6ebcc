"""Running a network that is in training, and so not compiled, over many frames."""

from collections.abc import Callable

import torch
from torch import Tensor

from .stored_frames import Frames


def in_batches(
    function: Callable[[Tensor], Tensor], rows: Frames | Tensor, size: int, device: torch.device | None = None
) -> Tensor:
    """`function` of `size` rows at a time, each batch as float32 on `device`, without gradients."""
    batches = (torch.as_tensor(rows[first : first + size]) for first in range(0, max(len(rows), 1), size))
    with torch.no_grad():
        return torch.cat([function(batch.to(device).float()) for batch in batches])
