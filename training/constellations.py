"""The points of linear modulations. None is normalised."""

from collections.abc import Sequence

import numpy as np


def psk(order: int) -> np.ndarray:
    return np.exp(2j * np.pi * np.arange(order) / order)


def pam(order: int) -> np.ndarray:
    """Odd integers."""
    return np.arange(1 - order, order, 2) + 0j


def grid(across: int, up: int) -> np.ndarray:
    return np.add.outer(pam(across), 1j * pam(up)).ravel()


def qam(order: int) -> np.ndarray:
    """Square, or for 32 the cross."""
    if order == 32:
        return qam(36)[np.abs(qam(36)) < 7]
    return grid(round(order**0.5), round(order**0.5))


def rings(counts: Sequence[int], radii: Sequence[float]) -> np.ndarray:
    return np.concatenate([r * psk(n) * np.exp(1j * np.pi / n) for n, r in zip(counts, radii, strict=True)])
