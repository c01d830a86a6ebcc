"""What analogue transmitters carry: real series at RATE, peaking at 1."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import signal

from . import messages
from .draws import Rng, chance, filtered, frequencies, log_uniform, phasor, pick, wander

RATE = 8000.0  # Hz; a broadcast's wider audio is the same series played faster
TAKES, TAKE_SAMPLES = 150, 1 << 16  # of each programme that is slow to make, and the length of each
FORMANTS_HZ = [(270, 850), (850, 2300), (2200, 3100)]


def _syllable(rng: Rng, pitch: float, count: int) -> np.ndarray:
    if chance(rng, 0.2):  # a fricative
        source, formants, level = rng.standard_normal(count), [(1500, 3400)], 0.3
    else:
        contour = pitch * np.exp(rng.normal(0, 0.1) + 0.07 * wander(rng, count, 0.08 * RATE))
        pulses = np.diff(np.floor(np.cumsum(contour) / RATE), prepend=0)
        source = signal.lfilter([1], [1, -rng.uniform(0.2, 0.9)], pulses) + rng.normal(0, 0.02, count)
        formants, level = FORMANTS_HZ, 1.0
    for low, high in formants:
        radius = np.exp(-np.pi * rng.uniform(70, 300) / RATE)
        source = signal.lfilter(
            [1], [1, -2 * radius * np.cos(2 * np.pi * rng.uniform(low, high) / RATE), radius**2], source
        )
    source = source - source.mean()
    swell = np.sin(np.linspace(0, np.pi, count)).clip(0) ** rng.uniform(0.3, 1.5)
    return source / (source.std() + 1e-9) * swell * level * log_uniform(rng, 0.35, 1)


def speech(rng: Rng, count: int) -> np.ndarray:
    """Voiced and unvoiced syllables with pauses, over a little room noise."""
    pitch, pauses = log_uniform(rng, 85, 260), rng.uniform(0.05, 0.35)
    parts = [_syllable(rng, pitch, int(rng.uniform(0.1, 0.3) * RATE))]
    parts[0] = parts[0][rng.integers(len(parts[0]) // 2) :]
    while sum(map(len, parts)) < count:
        if chance(rng, pauses):
            parts.append(np.zeros(int(log_uniform(rng, 0.03, 0.35) * RATE)))
        parts.append(_syllable(rng, pitch, int(rng.uniform(0.06, 0.3) * RATE)))
    return np.concatenate(parts)[:count] + rng.normal(0, log_uniform(rng, 0.002, 0.06), count)


def tones(rng: Rng, count: int) -> np.ndarray:
    """A few steady tones, as test sets, beacons and dialling make."""
    times, number = np.arange(count) / RATE, pick(rng, {1: 5, 2: 2, 3: 2, 5: 1, 9: 0.5})
    pitches = rng.uniform(250, 2800, (number, 1))
    return rng.uniform(0.3, 1, number) @ phasor(2 * np.pi * (pitches * times + rng.random((number, 1)))).real


def hiss(rng: Rng, count: int) -> np.ndarray:
    """Gaussian noise, flat or falling with pitch."""
    hertz = np.abs(frequencies(count)) * RATE
    return filtered(rng.standard_normal(count), (1 + (hertz / log_uniform(rng, 200, 8000)) ** 2) ** -0.5).real


def babble(rng: Rng, count: int) -> np.ndarray:
    """Noise that swells and fades as syllables do."""
    return hiss(rng, count) * np.maximum(
        wander(rng, count, log_uniform(rng, 0.02, 0.15) * RATE) + rng.uniform(0, 1), 0.03
    )


def music(rng: Rng, count: int) -> np.ndarray:
    """Decaying notes with harmonics, over percussion."""
    sound = babble(rng, count) * log_uniform(rng, 0.03, 0.8)
    for _ in range(3 + count // 1200):
        first = max(0, int(rng.integers(-count // 2, count)))
        times = np.arange(min(count - first, 4000)) / RATE
        harmonics = np.arange(1, 7)[:, None] * log_uniform(rng, 60, 900)
        levels = rng.random(6) / np.arange(1, 7) * (harmonics[:, 0] < RATE / 2)
        note = levels @ np.sin((2 * np.pi * (harmonics * times + rng.random((6, 1)))).astype(np.float32))
        sound[first : first + len(times)] += note * np.exp(-times / log_uniform(rng, 0.08, 1))
    return sound


def modem(rng: Rng, count: int) -> np.ndarray:
    """Audio frequency-shift keying, or a picture on a subcarrier."""
    if chance(rng, 0.3):
        return (1.2 + 0.5 * wander(rng, count, log_uniform(rng, 4, 60))) * np.sin(
            2 * np.pi * 2400 / RATE * np.arange(count)
        )
    baud = pick(rng, {1200.0: 3, 2400.0: 1, log_uniform(rng, 100, 1200): 2})
    symbols = (np.arange(count) * baud / RATE).astype(int)
    pitches = np.array([1200, 2400 if baud > 1200 else rng.uniform(1500, 2400)])
    return np.sin(2 * np.pi * np.cumsum(pitches[messages.symbols(rng, symbols[-1] + 1, 2)[symbols]]) / RATE)


def scan_lines(rng: Rng, count: int) -> np.ndarray:
    """The brightness of a picture, from −1 to 1, with a sync pulse before each line, as in facsimile and SSTV."""
    length = int(log_uniform(rng, 400, 4000))
    line, place = np.divmod(np.arange(count) + rng.integers(length), length)
    shapes = wander(rng, length, length * log_uniform(rng, 0.02, 0.4))[place] + 0.3 * wander(rng, count, 0.7 * length)
    grain = wander(rng, count, log_uniform(rng, 3, 30)) * log_uniform(rng, 0.05, 0.7)
    brightness = np.tanh((shapes + grain) * log_uniform(rng, 0.5, 2) + rng.normal(0, 0.4, 3)[line % 3])
    return np.where(place < length * rng.uniform(0.01, 0.06), -1, 0.3 + 0.7 * brightness).astype(np.float32)


Programmes = dict[Callable[[Rng, int], np.ndarray], float]  # and how often each is chosen
ANY_PROGRAMME: Programmes = {speech: 9, music: 3, tones: 3, hiss: 2, babble: 2, modem: 3}


@lru_cache(maxsize=3 * TAKES)
def _take(programme: Callable[[Rng, int], np.ndarray], number: int) -> np.ndarray:
    return programme(np.random.default_rng(number), TAKE_SAMPLES).astype(np.float32)


def _played(rng: Rng, programme: Callable[[Rng, int], np.ndarray], count: int) -> np.ndarray:
    """Speech and music are cut from takes that are made once."""
    if programme not in (speech, music):
        return programme(rng, count).astype(np.float32)
    takes = [_take(programme, int(number)) for number in rng.integers(TAKES, size=count // TAKE_SAMPLES + 1)]
    sound = np.concatenate(takes) if len(takes) > 1 else takes[0]
    # The louder of two cuts, so that a short one is seldom all pause.
    return max((sound[first : first + count] for first in rng.integers(len(sound) - count + 1, size=2)), key=np.std)


def audio(rng: Rng, count: int, low: float, high: float, programmes: Programmes) -> np.ndarray:
    """A programme after a transmitter's emphasis, compressor and filter from `low` to `high` Hz."""
    count = max(count, 64)
    hertz = np.abs(frequencies(count)) * RATE + 1
    passband = 1 / np.sqrt((1 + (low / hertz) ** 6) * (1 + np.minimum(hertz / high, 3) ** 24))
    sound = _played(rng, pick(rng, programmes), count)
    sound = filtered(sound, passband * hertz ** pick(rng, {0.0: 2, 0.5: 1, 1.0: 1})).real
    if chance(rng, 0.4):
        sound = filtered(np.tanh(sound / (sound.std() * rng.uniform(0.5, 2) + 1e-12)), passband).real
    peak = min(np.abs(sound).max(), 3.5 * sound.std()) + 1e-12  # a limiter catches the rest
    return (sound / peak).clip(-1, 1).astype(np.float32)
