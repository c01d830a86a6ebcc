"""Training the students on signatures, with the DualBranch loop. A row of its data is one signal's views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Generator, Tensor
from torch.nn import functional

from ...models.adapted import Head
from ...results import CARRIER, NOISE, UNKNOWN
from ..dualbranch.batches import TrainingData
from ..dualbranch.loop import train
from ..dualbranch.recipes import DEFAULT_SETTINGS
from ..dualbranch.views import Views
from .choice import Example, teaches_carriers
from .foundation import Foundation, centres
from .reach import MEMBER_OF_NONE, UNDECIDED, sort_unlabelled
from .signals import VIEWS, Signal
from .territory import how_well_known, territory

SETTINGS = replace(DEFAULT_SETTINGS, epochs=10, epoch_steps=80, unlabelled_batch=64)
# Noise on each element of a signature. With few members it stands in for the variety that they lack.
STRONG_JITTER, LABELLED_JITTER, LOOSEST_JITTER = 0.03, 0.045, 0.095
SAME_KIND = 0.85  # likeness from which one of the foundation's strangers may be of the user's class
SAME_PROTOCOL = 0.9  # and one of its built-in signals
RIVALS, RIVAL_REPEATS = 500, 4  # the other signals most like the user's, which are shown more often
KEPT_RIVAL_REPEATS = 16  # further showings of such signals of the built-in classes, where those are kept
STRANGER_ROWS, MOST_REPEATS = 800, 16  # how much each kind of stranger weighs, in all and each


def _view(rows: Tensor, generator: Generator, kinds: slice, jitter: float) -> Tensor:
    choices = rows[:, kinds].flatten(1, 2)
    chosen = choices[torch.arange(len(rows)), torch.randint(choices.shape[1], (len(rows),), generator=generator)]
    return functional.normalize(chosen + jitter * torch.randn(chosen.shape, generator=generator))


def _views(members_per_class: float) -> Views:
    """The two views of an unlabelled signal are usually different frames of it."""
    jitter = LOOSEST_JITTER - (LOOSEST_JITTER - LABELLED_JITTER) * how_well_known(members_per_class)
    return Views(
        weak=partial(_view, kinds=slice(0, 1), jitter=0.0),
        strong=partial(_view, kinds=slice(1, 2), jitter=STRONG_JITTER),
        labelled=partial(_view, kinds=slice(0, 2), jitter=jitter),
    )


def _rows(signals: Sequence[Signal], like: Tensor) -> Tensor:
    return torch.stack([signal.views for signal in signals]) if signals else like[:0]


def _as_rows(others: Tensor) -> Tensor:
    return others[:, None].repeat(1, 2, VIEWS // others.shape[1], 1)


@dataclass(frozen=True)
class Teacher:
    foundation: Foundation
    keep_builtin: bool
    seed: int

    def teach(
        self, names: list[str], examples: Sequence[Example], unlabelled: Sequence[Signal], quiet: bool = False
    ) -> tuple[Head, Tensor]:
        """A head for the classes `names`, and how `sort_unlabelled` sorted the unlabelled signals."""
        taught = [(names.index(e.label), signal) for e in examples if e.label != UNKNOWN for signal in e.signals]
        labelled, classes = torch.stack([s.views for _, s in taught]), torch.tensor([index for index, _ in taught])
        free, anchors = _rows(unlabelled, labelled), centres(labelled[:, 0])
        others, builtin = self._others(names)
        origins = torch.tensor([hash(signal.path) for signal in [*(signal for _, signal in taught), *unlabelled]])
        sorting = sort_unlabelled(anchors, classes, centres(free[:, 0]), centres(others[builtin]), origins)
        members, strange = torch.cat([labelled, free[sorting >= 0]]), sorting == MEMBER_OF_NONE
        classes = torch.cat([classes, sorting[sorting >= 0]])
        groups = [*(members[classes == index] for index in range(len(names))), free[sorting == UNDECIDED]]

        named_unknown = _rows([s for e in examples if e.label == UNKNOWN for s in e.signals], labelled)
        strangers = [free[strange], named_unknown]
        if not teaches_carriers(examples):  # spurs are the commonest signal of all
            is_spur = self.foundation.other_classes == self.foundation.info.labels.index(CARRIER)
            strangers.append(_as_rows(self.foundation.others[is_spur]))
        negatives = torch.cat(
            [
                self._background(others, builtin, anchors, [centres(rows[:, 0]) for rows in groups if len(rows)]),
                *(rows.repeat(min(STRANGER_ROWS // (len(rows) + 1) + 1, MOST_REPEATS), 1, 1, 1) for rows in strangers),
            ]
        )
        targets = functional.pad(classes, (0, len(negatives)), value=len(names))
        data = TrainingData(torch.cat([members, negatives]).numpy(), targets.numpy(), free[~strange].numpy())
        torch.manual_seed(self.seed)
        head, views = Head(len(names)), _views(len(members) / len(names))
        train(head.students, data, views, SETTINGS, self.seed, title=None if quiet else "training")
        for index in classes.unique().tolist():
            head.landmarks[index], head.border[index] = territory(groups[index])
        return head, sorting

    def _others(self, names: list[str]) -> tuple[Tensor, Tensor]:
        """The foundation's signals, less those of a label that the user teaches too; and which have a label."""
        labels, classes = self.foundation.info.labels, self.foundation.other_classes
        kept = torch.tensor([label not in names for label in labels])[classes]
        builtin = torch.tensor([label not in (NOISE, UNKNOWN) for label in labels])[classes]
        return self.foundation.others[kept], builtin[kept]

    def _background(self, others: Tensor, builtin: Tensor, anchors: Tensor, groups: list[Tensor]) -> Tensor:
        """Rows for the class of all other signals, less those that may be the user's own.

        `groups` are the signals that may come to have a label. Each group has rivals of its own.
        """
        to_anchors, *to_groups = ((centres(others) @ signals.T).amax(dim=1) for signals in (anchors, *groups))
        likeness, count = torch.stack(to_groups), RIVALS // len(groups) + 1
        kept = torch.where(builtin, (to_anchors < SAME_PROTOCOL) | self.keep_builtin, likeness.amax(dim=0) < SAME_KIND)
        rows = [kept.nonzero()[:, 0], (likeness * kept).topk(count).indices.flatten().repeat(RIVAL_REPEATS)]
        if self.keep_builtin:
            rows.append((likeness * builtin).topk(count).indices.flatten().repeat(KEPT_RIVAL_REPEATS))
        return _as_rows(others[torch.cat(rows)])
