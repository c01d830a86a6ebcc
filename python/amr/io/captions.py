"""Where a picture's labels go: each on its own box, and none on another box or label. Units are pixels."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

CLEARANCE = 3  # between a signal and its outline, so that a narrow one stays in sight
GRAZE = CLEARANCE + 1  # by which a label may reach into a neighbour's outline
MOST_TRIED = 6  # boxes of one emitter


class Box(NamedTuple):
    left: float
    top: float  # less than `bottom`
    right: float
    bottom: float

    def outline(self) -> "Box":
        return Box(self.left - CLEARANCE, self.top - CLEARANCE, self.right + CLEARANCE, self.bottom + CLEARANCE)


class Caption(NamedTuple):
    box: int  # its index
    x: float  # of its middle
    y: float
    is_upright: bool  # it is turned by a right angle


def _middles(box: Box, width: float, height: float, canvas: Box) -> Iterator[tuple[float, float, bool]]:
    """Against the box's top or bottom edge; then within it, if it is large enough to show beside its label."""
    left, right = max(box.left, canvas.left), min(box.right, canvas.right)
    top, bottom = max(box.top, canvas.top), min(box.bottom, canvas.bottom)
    xs = np.linspace(left + width / 2, right - width / 2, 5) if right - left > width else [(left + right) / 2]
    within = np.arange(top + height / 2, bottom - height / 2, height + 1)[:4].tolist() or [(top + bottom) / 2]
    is_long, ys = right - left >= 2 * width, [top - height / 2, bottom + height / 2]
    if is_long and bottom - top <= height + 1:  # a mere line, which only a label in line with it is plainly of
        ys = within
    elif is_long or bottom - top >= 2 * height:
        ys += within
    for y in ys:
        for x in xs if canvas.top <= y - height / 2 and y + height / 2 <= canvas.bottom else []:
            yield min(max(x, canvas.left + width / 2), canvas.right - width / 2), y, bool(top < y < bottom)


def _meets(boxes: np.ndarray, x: float, y: float, width: float, height: float) -> bool:
    left, top, right, bottom = boxes.T
    return bool(
        ((left < x + width / 2) & (right > x - width / 2) & (top < y + height / 2) & (bottom > y - height / 2)).any()
    )


def place(
    boxes: Sequence[Box], wanted: Sequence[tuple[Hashable, float, float]], canvas: Box, most: int
) -> list[Caption]:
    """The first boxes choose first. Each wants a label with a key, a width and a height; a key is placed only once."""
    edges, taken = np.array(boxes).reshape(-1, 4), np.zeros((0, 4))
    captions, tries = list[Caption](), dict[Hashable, int]()
    for index, (box, (key, width, height)) in enumerate(zip(boxes, wanted, strict=True)):
        tries[key] = tries.get(key, 0) + 1
        if tries[key] > MOST_TRIED or len(captions) == most or len(tries) > 4 * most:
            continue
        # Neither itself nor a signal that it lies on is in the way.
        holds = (edges[:, [0, 1]] <= np.add(box[:2], CLEARANCE)) & (edges[:, [2, 3]] >= np.subtract(box[2:], CLEARANCE))
        # Outside its box, a label keeps away from others, or it could be theirs. Within, it may cover their outlines.
        others = [edges[~holds.all(axis=1)] + np.array([1, 1, -1, -1]) * inset for inset in (-CLEARANCE, GRAZE)]
        choices = (
            (x, y, across, down)
            for across, down in [(width, height), (height, width)][: 1 if box.right - box.left > width else 2]
            for x, y, is_within in _middles(box, across, down, canvas)
            if not (_meets(others[is_within], x, y, across, down) or _meets(taken, x, y, across, down))
        )
        if found := next(choices, None):
            x, y, across, down = found
            captions.append(Caption(index, x, y, across != width))
            taken = np.vstack([taken, [x - across / 2, y - down / 2, x + across / 2, y + down / 2]])
            tries[key] = MOST_TRIED
    return captions
