"""The points of linear modulations. None is normalised."""

from collections.abc import Sequence

import numpy as np

RADII, LARGEST_RADIUS, RADIUS_BLUR = 64, 2.0, 0.05  # at unit power


def psk(order: int) -> np.ndarray:
    return np.exp(2j * np.pi * np.arange(order) / order)


def pam(order: int) -> np.ndarray:
    """Odd integers."""
    return np.arange(1 - order, order, 2) + 0j


def grid(across: int, up: int) -> np.ndarray:
    return np.add.outer(pam(across), 1j * pam(up)).ravel()


def qam(order: int) -> np.ndarray:
    """Square, or for an odd power of two the cross: a larger square less its corners."""
    if (side := round(order**0.5)) ** 2 == order:
        return grid(side, side)
    side = round((order * 9 / 8) ** 0.5)
    square = grid(side, side)
    return square[np.minimum(np.abs(square.real), np.abs(square.imag)) < side * 2 / 3]


def rings(counts: Sequence[int], radii: Sequence[float]) -> np.ndarray:
    return np.concatenate([r * psk(n) * np.exp(1j * np.pi / n) for n, r in zip(counts, radii, strict=True)])


def ring_weights(points: np.ndarray, harmonic: int) -> np.ndarray:
    """For each radius, the mean of cos(harmonic × phase): the best weight for finding the carrier."""
    points = points / np.sqrt(np.mean(np.abs(points) ** 2))
    radii = (np.arange(RADII)[:, None] + 0.5) * LARGEST_RADIUS / RADII
    nearness = np.exp(-(((radii - np.abs(points)) / RADIUS_BLUR) ** 2) / 2) + 1e-4
    return nearness @ np.cos(harmonic * np.angle(points)) / (nearness.sum(axis=1) + 0.02)
