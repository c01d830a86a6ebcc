"""What digital transmitters carry: symbol indices, and the line codes that turn bits into chips."""

import numpy as np

from .draws import Rng, chance, log_uniform, pick


def symbols(rng: Rng, count: int, order: int) -> np.ndarray:
    """Indices below `order`: random, or framed with preambles, repeated words and idle stretches."""
    values = rng.integers(order, size=count)
    if order > 16:  # dense constellations are scrambled, though a simulation may send one message again and again
        return values if chance(rng, 0.92) else np.resize(values[: int(log_uniform(rng, 500, 2000))], count)
    if chance(rng, 0.5 if order < 8 else 0.7):
        return values
    if order <= 4 and chance(rng, 0.07):  # an idle or test pattern, whose spectrum is a comb of lines
        word = rng.permutation(np.arange(int(log_uniform(rng, 2 * order + 1, 64))) % order)
        return np.resize(word, count)
    if order == 2 and chance(rng, 0.05):  # a long preamble
        return np.where(np.arange(count) < count * rng.uniform(0.1, 0.8), np.arange(count) % 2, values)
    period = int(log_uniform(rng, 60, 2000))
    place = np.arange(count) % period
    if chance(rng, 0.35):  # a sync word, or the same message again and again
        word = rng.integers(order, size=period)
        if order <= 4 and chance(rng, 0.5):
            word[: rng.integers(period // 2)] = rng.integers(order)  # padding
        values = np.where(place < period * pick(rng, {0.1: 2, 0.4: 1, 1.0: 1}), word[place], values)
    if chance(rng, 0.6):
        length = min(period, count) * rng.uniform(0.03, 0.45 if order == 2 else 0.15)
        values = np.where(place < length, np.arange(count) % 2 * (order - 1), values)
    if order <= 4 and chance(rng, 0.25):  # unscrambled data favours some symbols
        values = np.where(rng.random(count) < rng.uniform(0.1, 0.45), rng.integers(order), values)
    return values


def manchester(rng: Rng, count: int) -> np.ndarray:
    bits = symbols(rng, count // 2 + 1, 2)
    return np.stack([bits, 1 - bits], axis=1).ravel()[:count]


def start_stop(rng: Rng, count: int) -> np.ndarray:
    """Characters between start and stop bits, as teleprinters send them, perhaps with the line idle in between."""
    size = pick(rng, {7: 2, 8: 1, 10: 1, 11: 1})
    characters = rng.integers(2, size=(count // size + 1, size))
    characters[:, 0], characters[:, -1] = 0, 1
    if chance(rng, 0.5):
        message = np.arange(len(characters)) // int(log_uniform(rng, 1, 30))
        idle = rng.random(message[-1] + 1) < rng.uniform(0.2, 0.9)
        characters[idle[message] & (message > 0)] = 1
    return characters.ravel()[:count]


def spread(rng: Rng, count: int) -> np.ndarray:
    """Chips of a spreading code: each value is a shift of one sequence. Padding repeats one, which makes a comb."""
    length = pick(rng, {32: 3, 11: 1, 15: 1, int(log_uniform(rng, 7, 130)): 2})
    code, shifts = rng.permutation(np.arange(length) % 2), rng.integers(length, size=count // length + 1)
    shifts *= chance(rng, 0.7) * (rng.random(len(shifts)) > pick(rng, {0.0: 1, rng.uniform(0.3, 0.85): 2}))
    flips = rng.integers(2, size=(len(shifts), 1)) * ((shifts[:, None] > 0) | (not shifts.any()))
    return (code[(np.arange(length) + shifts[:, None]) % length] ^ flips).ravel()[:count]


def _runs(on: np.ndarray, off: np.ndarray, count: int) -> np.ndarray:
    """Chips from the lengths of alternate pulses and gaps."""
    return np.repeat(np.tile([1, 0], len(on)), np.stack([on, off], axis=1).ravel())[:count]


def pulse_width(rng: Rng, count: int) -> np.ndarray:
    bits, extra = symbols(rng, count // 2 + 1, 2), int(rng.integers(1, 4))
    return _runs(1 + extra * bits, 1 + extra * (1 - bits) * chance(rng, 0.7), count)


def pulse_position(rng: Rng, count: int) -> np.ndarray:
    bits, gap = symbols(rng, count // 2 + 1, 2), pick(rng, {1: 2, 2: 3, 3: 2, 4: 2, 5: 1, 8: 0.5})
    return _runs(np.ones_like(bits), gap * (1 + bits), count)


def morse(rng: Rng, count: int) -> np.ndarray:
    elements = count // 2 + 1
    return _runs(rng.choice([1, 3], elements), rng.choice([1, 3, 7], elements, p=[0.68, 0.25, 0.07]), count)


def time_code(rng: Rng, count: int) -> np.ndarray:
    """Mostly on, with a short drop every ten chips, as time signals are."""
    bits = symbols(rng, count // 10 + 1, 2)
    return _runs(9 - bits, 1 + bits, count)


def plain(rng: Rng, count: int) -> np.ndarray:
    return symbols(rng, count, 2)


def keying(rng: Rng, count: int) -> np.ndarray:
    """On-off chips in some line code, perhaps in packets."""
    code = pick(rng, {plain: 5, manchester: 4, pulse_width: 3, pulse_position: 3, morse: 3, time_code: 1})
    chips = code(rng, count)
    if chance(rng, 0.3):
        packet = int(log_uniform(rng, 40, 300))
        place = np.arange(count) % (packet + int(log_uniform(rng, 6, 200)))
        chips = chips[place if chance(rng, 0.6) else np.arange(count)] * (place < packet)  # sensors repeat theirs
    return chips
