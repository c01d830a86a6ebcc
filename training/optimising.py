"""What the supervised loop and the DualBranch loop share."""

import math

import torch

from .checkpoint import Groups


def warm_cosine(done: float, warm_up: float, first: float = 0.0) -> float:
    """The share of the learning rate when the share `done` of training is over. It rises from `first`, then falls."""
    return min(done / warm_up + first if warm_up else 1, (1 + math.cos(math.pi * done)) / 2)


def moments(optimiser: torch.optim.Optimizer, prefix: str = "") -> Groups:
    """Adam's state, as a checkpoint's groups: one for each parameter."""
    return {f"{prefix}{index}": state for index, state in optimiser.state_dict()["state"].items()}


def restore_moments(optimiser: torch.optim.Optimizer, groups: Groups, prefix: str = "") -> None:
    state = {int(name.removeprefix(prefix)): group for name, group in groups.items() if name.startswith(prefix)}
    optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
