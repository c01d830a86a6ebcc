"""Which constellation some symbols are on, with the carrier locked and echoes removed; and the bits of its points."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.spatial import cKDTree

from ..dsp.excerpt import power
from ..models.constellations import LARGEST_RADIUS, RADII, psk, qam, ring_weights, rings
from .lines import followed_phase, vertex
from .runs import smoothed

ECHO_LAGS = range(-4, 5)  # symbols
GAIN_SYMBOLS, PHASE_SYMBOLS = 1001, 129  # that the gain and the remaining phase are averaged over
LEAST_FIT = 0.2  # nats a symbol by which a constellation must beat a cloud, to be taken as locked
_APSK32 = rings([4, 12, 16], [1, 2.75, 4.9])
# Each with the harmonic of the phase in which its carrier shows. The APSK rings are DVB-S2's, and are then fitted.
CONSTELLATIONS = {
    "BPSK": (psk(2), 2),
    "QPSK": (qam(4), 4),
    "8PSK": (psk(8), 8),
    "16APSK": (rings([4, 12], [1, 2.85]), 12),
    "32APSK": (np.append(_APSK32[:16], _APSK32[16:] * np.exp(1j * np.pi / 16)), 16),
    **{f"{order}QAM": (qam(order), 4) for order in (16, 32, 64, 128, 256)},
}


class Lock(NamedTuple):
    name: str
    points: np.ndarray  # at unit power
    values: np.ndarray  # the symbols on that scale
    decided: np.ndarray  # indices into `points`
    error: float  # the mean squared distance from them
    carrier: np.ndarray  # its phase at each symbol, in turns

    @property
    def fit(self) -> float:
        """The log-likelihood of a symbol, over that in a Gaussian cloud."""
        return float(-np.log(len(self.points) * (self.error + 1e-6)))

    @property
    def is_locked(self) -> bool:
        """A ring of symbols whose carrier is lost fits 8PSK too, but its errors all lie along the ring."""
        errors = (self.values - self.points[self.decided]) * np.exp(-1j * np.angle(self.points[self.decided]))
        is_ring = self.name == "8PSK" and errors.imag.var() > max(0.035, 3 * errors.real.var())
        return self.fit > LEAST_FIT and not is_ring


@cache
def _weights(name: str) -> np.ndarray:
    return ring_weights(*CONSTELLATIONS[name])


def _tone(series: np.ndarray) -> tuple[float, float]:
    """The frequency and the height of the strongest."""
    spectrum = np.abs(fft.fft(series, size := fft.next_fast_len(4 * len(series))))
    return (vertex(spectrum, int(spectrum.argmax())) / size + 0.5) % 1 - 0.5, float(spectrum.max())


def _carrier(values: np.ndarray, name: str) -> np.ndarray:
    harmonic, radius = CONSTELLATIONS[name][1], np.abs(values)
    weights = _weights(name)[np.minimum(radius * (RADII / LARGEST_RADIUS), RADII - 1).astype(int)]
    if "APSK" not in name and "QAM" not in name:
        weights = np.minimum(radius, 1.2) ** 2 * np.sign(_weights(name).sum())  # at any SNR
    raised = weights * np.exp(1j * harmonic * np.angle(values))
    times, third = np.arange(len(values)), len(values) // 3
    # A satellite's carrier slides, which the product of two stretches shows as a tone.
    slopes = [0.0, _tone(raised[third:] * raised[:-third].conj())[0] / third] if third > 20 else [0.0]
    chirps = [slope * times**2 / 2 for slope in slopes]
    straightened = [raised * np.exp(-2j * np.pi * chirp) for chirp in chirps]
    tones = [_tone(series) for series in straightened]
    best = int(tones[-1][1] > 1.2 * tones[0][1])
    return (np.interp(times, *followed_phase(straightened[best], tones[best][0], 8)) + chirps[best]) / harmonic


def _nearest(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    if len(points) <= 32:
        return power(values[:, None].astype(np.complex64) - points.astype(np.complex64)).argmin(axis=1)
    return cKDTree(points.view(float).reshape(-1, 2)).query(values.astype(complex).view(float).reshape(-1, 2))[1]


def _refined(name: str, points: np.ndarray, values: np.ndarray, carrier: np.ndarray, steps: int) -> Lock:
    """By decision-directed steps for the phase, the echoes and the rings of APSK."""
    for _ in range(steps):
        decided = _nearest(values, points)
        if "APSK" in name:
            ring = np.unique(np.abs(points).round(6), return_inverse=True)[1]
            ratios = np.bincount(ring[decided], np.abs(values / points[decided]), ring[-1] + 1) + 1
            points = points * (ratios / (np.bincount(ring[decided], minlength=ring[-1] + 1) + 1))[ring]
            points = points / np.sqrt(power(points).mean())
        wander = np.angle(smoothed(values * points[decided].conj(), PHASE_SYMBOLS))
        values, carrier = values * np.exp(-1j * wander), carrier + wander / (2 * np.pi)
        lags = ECHO_LAGS if len(values) > 40 * len(ECHO_LAGS) else [0]
        echoes = np.array([np.roll(values, lag) for lag in lags])
        gram = echoes.conj() @ echoes.T + 1e-6 * np.eye(len(lags))
        values = np.linalg.solve(gram, echoes.conj() @ points[decided]) @ echoes
        values = values * (power(points[decided]).sum() / (np.vdot(points[decided], values).real + 1e-30))
    decided = _nearest(values, points)
    return Lock(name, points, values, decided, float(power(values - points[decided]).mean()), carrier)


def lock(values: np.ndarray, names: Sequence[str] | None = None) -> Lock:
    """To the one of `names`, or of all constellations, that fits best. It may still fit badly."""
    values = values / np.sqrt(smoothed(power(values), GAIN_SYMBOLS).clip(0) + 1e-30)
    locks = []
    for name in names or CONSTELLATIONS:
        points, carrier = CONSTELLATIONS[name][0], _carrier(values, name)
        points, locked = points / np.sqrt(power(points).mean()), values * np.exp(-2j * np.pi * carrier)
        # The outer ring of 32APSK locks in 16 ways, and the middle one agrees with 4 of them.
        turns = np.arange(4 if name == "32APSK" else 3 if name == "16APSK" else 1) / CONSTELLATIONS[name][1]
        tries = [_refined(name, points, locked * np.exp(-2j * np.pi * turn), carrier + turn, 1) for turn in turns]
        locks.append(max(tries, key=lambda found: found.fit))
        if locks[-1].fit > 1.5:  # no denser constellation can do better
            break
    best = max(locks, key=lambda found: found.fit)
    best = _refined(best.name, best.points, best.values, best.carrier, 3)
    step = (best.carrier[-1] - best.carrier[0]) / len(values)
    return best._replace(name="PI4DQPSK") if best.name == "QPSK" and abs(step) > 1 / 16 else best


def nearest_symmetry(found: Lock, turn: complex) -> complex:
    """The rotation nearest to `turn` that leaves the constellation as it is."""
    step = 2 * np.pi / {"BPSK": 2, "8PSK": 8}.get(found.name, 4)
    return np.exp(1j * step * round(np.angle(turn) / step))


def turned(found: Lock, turn: complex) -> Lock:
    values, carrier = found.values * turn, found.carrier - np.angle(turn) / (2 * np.pi)
    return found._replace(values=values, decided=_nearest(values, found.points), carrier=carrier)


def gray(numbers: np.ndarray) -> np.ndarray:
    return numbers ^ (numbers >> 1)


def point_numbers(found: Lock) -> np.ndarray:
    """What each symbol stands for.

    PSK and square QAM are Gray coded. The points of the rest are only numbered, since systems differ. π/4-DQPSK gives
    its phase steps, as TETRA and P25 code them.
    """
    order, decided = len(found.points), found.decided
    if found.name == "PI4DQPSK":
        turns = np.angle(found.points[decided]) / (2 * np.pi) + found.carrier
        return gray((np.diff(turns, prepend=turns[0]) % 1 * 4).astype(int) % 4)
    if (side := round(order**0.5)) ** 2 == order and "APSK" not in found.name:
        return gray(decided // side) * side + gray(decided % side)
    return gray(decided) if order == 8 else decided
