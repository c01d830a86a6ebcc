"""Sorting unlabelled signals before training, so that those of classes which nobody labelled are not pseudo-labelled.

Labels spread along a graph that joins each signal to those most like it (Zhou et al., "Learning with Local and Global
Consistency"). They fill a class however varied it is, and stop at the gap round it.
"""

import torch
from scipy.sparse.csgraph import connected_components
from torch import Tensor
from torch.nn import functional

MEMBER_OF_NONE, UNDECIDED = -1, -2
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 4, 10  # few in a small graph, or its small groups would be joined to others
UNLIKE = 0.6  # likeness at which an edge has no weight left
ONE_WAY = 0.1  # the weight of an edge that only one of its ends chose
CARRIED = 0.99  # the share of a label that survives each step
REACHED = 0.2  # of the amount of its label that a typical member gets
SOLE = 0.75  # a member's own label, as a share of all that reach it
VARIANT, TWIN = 0.7, 0.92  # the likeness to a class that a lone signal needs, and a common group
COMMON = 0.4  # the size of a common variant, as a share of its class's signals or recordings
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


def _spread(edges: Tensor, classes: Tensor) -> Tensor:
    """For each unlabelled signal the class whose label fills it, or MEMBER_OF_NONE. The labelled come first."""
    count, degrees = len(classes), edges.sum(dim=1, keepdim=True) + 1e-3
    seeds = functional.normalize(functional.one_hot(classes).float(), p=1, dim=0)
    seeds = functional.pad(seeds, (0, 0, 0, len(edges) - count))
    amounts = torch.linalg.solve(degrees[:, 0].diag() - CARRIED * edges, seeds)[count:].clamp(min=0)
    masses = amounts * degrees[count:]
    typical = (amounts * masses).sum(dim=0) / (masses.sum(dim=0) + 1e-12)
    amount, best = amounts.max(dim=1)
    return torch.where((amount > REACHED * typical[best]) & (amount > SOLE * amounts.sum(dim=1)), best, MEMBER_OF_NONE)


def sort_unlabelled(labelled: Tensor, classes: Tensor, unlabelled: Tensor, familiar: Tensor, origins: Tensor) -> Tensor:
    """For each unlabelled signal a class, MEMBER_OF_NONE or UNDECIDED.

    Signals are rows of signatures, and `classes` count from 0. A signal that is nearer to the `familiar` ones than
    to a class is no sure member of it. `origins` numbers the recording of each labelled and unlabelled signal.
    """
    signals = torch.cat([labelled, unlabelled])
    edges, present = _edges(signals), classes.unique()
    sorting = torch.cat([classes, _spread(edges, classes)])
    members = [origins[sorting == index] for index in present]
    near = torch.stack([closeness(signals, signals[sorting == index]) for index in present], dim=1)
    doubtful = (sorting >= 0) & (near.amax(dim=1) < closeness(signals, familiar))

    # A few labels easily miss a rare variant of their class, and seldom a common one. So the larger a group that no
    # label reached, the nearer to a class it must be to be left to the students.
    left = (sorting == MEMBER_OF_NONE).nonzero()[:, 0]
    groups = torch.from_numpy(connected_components(edges[left][:, left].numpy(), directed=False)[1])
    for rows in (left[groups == group] for group in groups.unique()):
        likeness, best = near[rows].mean(dim=0).max(dim=0)
        size = min(len(rows) / len(members[best]), len(origins[rows].unique()) / len(members[best].unique()))
        if likeness > VARIANT + (TWIN - VARIANT) * min(size / COMMON, 1):
            sorting[rows] = UNDECIDED
    return sorting.masked_fill(doubtful, UNDECIDED)[len(labelled) :]
