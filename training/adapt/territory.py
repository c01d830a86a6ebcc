"""How far a class extends: landmarks among its members, and the border round them."""

import torch
from torch import Tensor

from ...models.adapted import LANDMARKS
from .foundation import centres
from .signals import VIEWS

WIDEST, NARROWEST = 0.45, 0.9  # borders, as the likeness to the nearest landmark
LEFT_OUTSIDE, MARGIN = 0.02, 0.03  # the border is this margin beyond all but this share of the members
HALF_KNOWN = 10  # members


def how_well_known(members: float) -> float:
    """From 0 to 1. A few members say little about how much their class varies."""
    return members / (members + HALF_KNOWN)


def territory(members: Tensor) -> tuple[Tensor, float]:
    """The landmarks and the border, from the members' views."""
    members = members[torch.randperm(len(members))]
    owners, turns = torch.arange(LANDMARKS) % len(members), torch.arange(LANDMARKS) // len(members)
    # Where members are few, their single frames, clean and degraded, fill the places left.
    frames = members[owners, turns % 2, turns // 2 % VIEWS]
    landmarks = torch.where((turns == 0)[:, None], centres(members[owners, 0]), frames)
    is_own = (torch.arange(len(members))[:, None] == owners)[:, None]
    likeness = (members[:, 0] @ landmarks.T).masked_fill(is_own, -1).amax(dim=2).mean(dim=1)
    edge = float((likeness.quantile(LEFT_OUTSIDE) - MARGIN).clamp(WIDEST, NARROWEST))
    return landmarks, WIDEST + (edge - WIDEST) * how_well_known(len(members))
