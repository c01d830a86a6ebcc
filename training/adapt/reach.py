"""Sorting unlabelled signals before training, so that those of classes which nobody labelled are not pseudo-labelled.

Labels spread along a graph that joins each signal to those most like it (Zhou et al., "Learning with Local and Global
Consistency"). They fill a class however varied it is, and stop at the gap round it.
"""

import torch
from torch import Tensor
from torch.nn import functional

MEMBER_OF_NONE, UNDECIDED = -1, -2
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 4, 10  # few in a small graph, or its small groups would be joined to others
UNLIKE = 0.6  # likeness at which an edge has no weight left
ONE_WAY = 0.1  # the weight of an edge that only one of its ends chose
CARRIED = 0.99  # the share of a label that survives each step
REACHED, UNREACHED = 0.35, 0.17  # of the amount of its label that a typical member gets
SOLE = 0.75  # a member's own label, as a share of all that reach it
TWIN = 0.92  # likeness to a class above which an unreached signal may yet be a variant of it
NEAREST = 3


def closeness(signals: Tensor, others: Tensor) -> Tensor:
    """Each signal's mean likeness to its nearest few of `others`."""
    return (signals @ others.T).topk(min(NEAREST, len(others))).values.mean(dim=1)


def _edges(signals: Tensor) -> Tensor:
    neighbours = min(max(round(len(signals) ** 0.5 / 2), FEWEST_NEIGHBOURS), MOST_NEIGHBOURS, len(signals) - 1)
    likeness, nearest = (signals @ signals.T).fill_diagonal_(-1).topk(neighbours)
    weights = ((likeness - UNLIKE) / (1 - UNLIKE)).clamp(min=0) ** 3
    chosen = torch.zeros(len(signals), len(signals)).scatter_(1, nearest, weights)
    return chosen.minimum(chosen.T).lerp_(chosen.maximum(chosen.T), ONE_WAY)


def sort_unlabelled(labelled: Tensor, classes: Tensor, unlabelled: Tensor, familiar: Tensor) -> Tensor:
    """For each unlabelled signal a class, MEMBER_OF_NONE or UNDECIDED.

    Signals are rows of signatures, and `classes` count from 0. A signal that is nearer to the `familiar` ones than
    to a class is no sure member of it.
    """
    edges, count = _edges(torch.cat([labelled, unlabelled])), len(labelled)
    degrees = edges.sum(dim=1, keepdim=True) + 1e-3
    seeds = functional.pad(functional.normalize(functional.one_hot(classes).float(), 1, 0), (0, 0, 0, len(unlabelled)))
    amounts = torch.linalg.solve(edges.mul_(-CARRIED).add_(degrees[:, 0].diag()), seeds)[count:].clamp(min=0)
    masses = amounts * degrees[count:]
    typical = (amounts * masses).sum(dim=0) / (masses.sum(dim=0) + 1e-12)
    amount, best = amounts.max(dim=1)
    share = amount / (typical[best] + 1e-12)

    member = (share > REACHED) & (amount > SOLE * amounts.sum(dim=1))
    near = closeness(unlabelled, torch.cat([labelled, unlabelled[member]]))
    member &= near > closeness(unlabelled, familiar)
    return torch.where(member, best, torch.where((share < UNREACHED) & (near < TWIN), MEMBER_OF_NONE, UNDECIDED))
