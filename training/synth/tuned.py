"""The hybrid paper's 14 transmitters, tuned and at its rates. Each sends RUN samples at SAMPLE_RATE.

The paper fixes only the rates, the PN length and the hop interval. The rest is drawn for every frame, so that a model
cannot learn one transmitter's settings for a class.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import fft, signal

from ...models.constellations import psk, qam
from . import ofdm
from .draws import Rng, chance, log_uniform, phasor, pick, white_noise
from .shaping import analytic, frequency_modulated, gaussian, interpolated, pulse_shaped, root_raised_cosine

SAMPLE_RATE, SYMBOL_RATE, CHIP_RATE, AUDIO_RATE = 200_000, 10_000, 50_000, 40_000  # Hz
SPS = SAMPLE_RATE // SYMBOL_RATE
RUN = 5760  # samples: a frame, the filters' settling, and room to start anywhere in an OFDM symbol
SYMBOLS = RUN // SPS
SPAN = 10  # symbols in a shaping filter
HOP_SYMBOLS = 8
WIDEST_FSK = 12  # symbol rates from the lowest tone to the highest
PN_TAPS = ([3], [2], [4, 3, 2], [3, 2, 1], [4, 3, 1], [4, 2, 1])  # the six m-sequences of 31 chips
OFDM_SIZES = {(64, 16): 6, (64, 8): 2, (128, 32): 3, (128, 16): 2, (256, 64): 3, (512, 128): 2, (1024, 128): 2}
ROLL_OFFS = {0.35: 5, 0.2: 1, 0.25: 1, 0.5: 1.5, 0.0: 1.5}  # 0 is a square pulse


Transmitter = Callable[[Rng], np.ndarray]


def shaped(symbols: np.ndarray, roll_off: float, sps: int = SPS) -> np.ndarray:
    return pulse_shaped(symbols + 0j, root_raised_cosine(sps, roll_off, SPAN) if roll_off else np.ones(sps), sps)


def linear(points: np.ndarray, rng: Rng, roll_offs: dict[float, float] = ROLL_OFFS) -> np.ndarray:
    return shaped(rng.choice(points, SYMBOLS), pick(rng, roll_offs))


def _dsss(rng: Rng) -> np.ndarray:
    code = 2 * signal.max_len_seq(5, taps=PN_TAPS[rng.integers(len(PN_TAPS))])[0] - 1
    sps = SAMPLE_RATE // CHIP_RATE
    chips = np.kron(rng.choice(psk(pick(rng, {2: 3, 4: 1})), RUN // sps // len(code) + 1), code)[: RUN // sps]
    return shaped(chips, pick(rng, {0.0: 1, 0.35: 1}), sps)


def fsk(order: int, rng: Rng) -> np.ndarray:
    index = min(pick(rng, {0.5: 1, 1.0: 2, 2.0: 0.5, log_uniform(rng, 0.25, 5): 5}), WIDEST_FSK / (order - 1))
    tones = (rng.integers(order, size=SYMBOLS) - (order - 1) / 2) * index * SYMBOL_RATE
    if index < 0.5 or chance(rng, 0.85):
        bandwidth_time = pick(rng, {0.0: 3, 0.5: 1})
        return frequency_modulated(
            pulse_shaped(tones / SAMPLE_RATE, gaussian(SPS, bandwidth_time) if bandwidth_time else np.ones(SPS), SPS)
        )
    return phasor(2 * np.pi * np.repeat(tones, SPS) * np.arange(RUN) / SAMPLE_RATE)  # an oscillator for each tone


def _fhss(rng: Rng) -> np.ndarray:
    reach = rng.uniform(30e3, 85e3)
    channels = np.linspace(-reach, reach, rng.integers(4, 17))
    hops = np.repeat(rng.choice(channels, SYMBOLS // HOP_SYMBOLS), HOP_SYMBOLS * SPS)
    if order := pick(rng, {0: 2, 2: 1, 4: 1}):  # PSK, whose phase step is one sample of frequency
        hops[::SPS] += (rng.integers(order, size=SYMBOLS) / order - 0.5) * SAMPLE_RATE
    else:
        hops += np.repeat(rng.choice([-0.5, 0.5], SYMBOLS), SPS) * rng.uniform(0.5, 1) * SYMBOL_RATE
    return frequency_modulated(hops / SAMPLE_RATE)


def _chirp(rng: Rng) -> np.ndarray:
    """Sweeps that repeat, that are shifted round by the data as LoRa's are, or whose direction is the data."""
    period = int(pick(rng, {log_uniform(rng, 128, 4096): 6, log_uniform(rng, 40, 128): 1}))
    sweep, place = np.divmod(np.arange(RUN) + rng.integers(period), period)
    kind = pick(rng, {"repeating": 2, "shifted": 2, "keyed": 1})
    shifts = rng.random(sweep[-1] + 1) * (kind == "shifted")
    directions = rng.choice([-1, 1], sweep[-1] + 1 if kind == "keyed" else 1)
    share = (place / period + shifts[sweep]) % 1 - 0.5
    frequency = share * directions[sweep % len(directions)] * log_uniform(rng, 9e3, 200e3)
    return frequency_modulated(frequency / SAMPLE_RATE)


def _ofdm(rng: Rng) -> np.ndarray:
    size, prefix = pick(rng, OFDM_SIZES)
    used = 2 * max(6, round(size * pick(rng, {52 / 64: 4, log_uniform(rng, 0.045, 0.85): 20, 1: 1}) / 2))
    grid = rng.choice(qam(pick(rng, {4: 2, 16: 1})), (RUN // (size + prefix), used))
    return ofdm.modulated(grid, size, prefix, has_gap=used < size and chance(rng, 0.7))


def audio(rng: Rng, fewest_tones: int = 1) -> np.ndarray:
    """Tones, a voice's harmonics or a band of noise, at AUDIO_RATE and peaking at 1."""
    count, top = RUN * AUDIO_RATE // SAMPLE_RATE, pick(rng, {rng.uniform(2500, 5000): 3, rng.uniform(5e3, 15e3): 1})
    kind, slope = pick(rng, {"tones": 2, "voice": 1, "noise": 2}), rng.random()
    if kind == "noise":
        pitches = fft.rfftfreq(count, 1 / AUDIO_RATE)
        band = (pitches > rng.uniform(20, 300)) & (pitches < top)
        wave = fft.irfft(white_noise(rng, len(pitches)) * band * (1 + pitches / 500) ** -slope)
    else:
        if kind == "tones":
            pitches = rng.uniform(300, top, pick(rng, {fewest_tones: 1, int(rng.integers(2, 7)): 2}))
            levels = rng.uniform(0.3, 1, len(pitches))
        else:
            pitch = log_uniform(rng, 100, 300)
            pitches = np.arange(2 * pitch, top, pitch)
            levels = rng.rayleigh(size=len(pitches)) * (1 + pitches / 500) ** -slope
        turns = pitches[:, None] * (np.arange(count) / AUDIO_RATE) + rng.random((len(pitches), 1))
        wave = levels.astype(np.float32) @ np.cos(2 * np.pi * turns.astype(np.float32))
    return (wave / np.abs(wave).max()).astype(np.float32)


def at_sample_rate(sound: np.ndarray) -> np.ndarray:
    return interpolated(sound, SAMPLE_RATE // AUDIO_RATE)


def _ssb(rng: Rng) -> np.ndarray:
    upper = at_sample_rate(analytic(audio(rng, fewest_tones=2)))
    return upper if chance(rng, 0.5) else upper.conj()


TRANSMITTERS: dict[str, Transmitter] = {
    "AM": lambda rng: 1 + at_sample_rate(audio(rng) * np.complex64(rng.uniform(0.25, 1))),
    "SSB": _ssb,
    "FM": lambda rng: frequency_modulated(at_sample_rate(audio(rng)) * log_uniform(rng, 3e3, 75e3) / SAMPLE_RATE),
    "OOK": partial(linear, np.arange(2), roll_offs={**ROLL_OFFS, 0.0: 8}),
    "2FSK": partial(fsk, 2),
    "4FSK": partial(fsk, 4),
    "BPSK": partial(linear, psk(2)),
    "QPSK": partial(linear, psk(4)),
    "8PSK": partial(linear, psk(8)),
    "16QAM": partial(linear, qam(16)),
    "OFDM": _ofdm,
    "DSSS": _dsss,
    "FHSS": _fhss,
    "chirp": _chirp,
}
