"""The 14 transmitters, as data for a chain of GNU Radio blocks. Each sends RUN samples at SAMPLE_RATE.

The paper fixes only the rates, the PN length and the hop interval. The rest is drawn for every frame, so that a model
cannot learn one transmitter's settings for a class.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import fft, signal

from gnuradio import analog, blocks, digital, gr
from gnuradio.filter import firdes, hilbert_fc, interp_fir_filter_ccf, interp_fir_filter_fff

from ..constellations import psk, qam
from ..field.draws import Rng, chance, log_uniform, pick, white_noise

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


class Transmission(NamedTuple):
    """`source` through `chain(*settings)`. Those with equal chains and settings can share a flowgraph."""

    source: np.ndarray
    chain: Callable[..., list[Any]]
    settings: tuple[Any, ...] = ()


def shaper(sps: int, roll_off: float, interpolation: int = 0) -> list[Any]:
    taps = firdes.root_raised_cosine(1, sps, 1, roll_off, SPAN * sps + 1) if roll_off else np.ones(sps)
    return [interp_fir_filter_ccf(interpolation or sps, taps)]


def linear(points: np.ndarray, rng: Rng, roll_offs: dict[float, float] = ROLL_OFFS) -> Transmission:
    return Transmission(rng.choice(points, SYMBOLS).astype(np.complex64), shaper, (SPS, pick(rng, roll_offs)))


def _dsss(rng: Rng) -> Transmission:
    code = 2 * signal.max_len_seq(5, taps=PN_TAPS[rng.integers(len(PN_TAPS))])[0] - 1
    sps = SAMPLE_RATE // CHIP_RATE
    chips = np.kron(rng.choice(psk(pick(rng, {2: 3, 4: 1})), RUN // sps // len(code) + 1), code)[: RUN // sps]
    return Transmission(chips.astype(np.complex64), shaper, (sps, pick(rng, {0.0: 1, 0.35: 1})))


def _keyer(bandwidth_time: float) -> list[Any]:
    smoothing = firdes.gaussian(1, SPS, bandwidth_time, 4 * SPS) if bandwidth_time else [1]
    return [interp_fir_filter_fff(SPS, np.convolve(np.ones(SPS), smoothing)), *_oscillator()]


def _oscillator() -> list[Any]:
    """Its input is in Hz."""
    return [analog.frequency_modulator_fc(2 * np.pi / SAMPLE_RATE)]


def fsk(order: int, rng: Rng) -> Transmission:
    index = min(pick(rng, {0.5: 1, 1.0: 2, 2.0: 0.5, log_uniform(rng, 0.25, 5): 5}), WIDEST_FSK / (order - 1))
    tones = (rng.integers(order, size=SYMBOLS) - (order - 1) / 2) * index * SYMBOL_RATE
    if index < 0.5 or chance(rng, 0.85):
        return Transmission(tones.astype(np.float32), _keyer, (pick(rng, {0.0: 3, 0.5: 1}),))
    turns = np.repeat(tones, SPS) * np.arange(RUN) / SAMPLE_RATE  # an oscillator for each tone, so the phase jumps
    frequency = ((np.diff(turns, prepend=0) + 0.5) % 1 - 0.5) * SAMPLE_RATE
    return Transmission(frequency.astype(np.float32), _oscillator)


def _fhss(rng: Rng) -> Transmission:
    reach = rng.uniform(30e3, 85e3)
    channels = np.linspace(-reach, reach, rng.integers(4, 17))
    hops = np.repeat(rng.choice(channels, SYMBOLS // HOP_SYMBOLS), HOP_SYMBOLS * SPS)
    if order := pick(rng, {0: 2, 2: 1, 4: 1}):  # PSK, whose phase step is one sample of frequency
        hops[::SPS] += (rng.integers(order, size=SYMBOLS) / order - 0.5) * SAMPLE_RATE
    else:
        hops += np.repeat(rng.choice([-0.5, 0.5], SYMBOLS), SPS) * rng.uniform(0.5, 1) * SYMBOL_RATE
    return Transmission(hops.astype(np.float32), _oscillator)


def _chirp(rng: Rng) -> Transmission:
    """Sweeps that repeat, that are shifted round by the data as LoRa's are, or whose direction is the data."""
    period = int(pick(rng, {log_uniform(rng, 128, 4096): 6, log_uniform(rng, 40, 128): 1}))
    sweep, place = np.divmod(np.arange(RUN) + rng.integers(period), period)
    kind = pick(rng, {"repeating": 2, "shifted": 2, "keyed": 1})
    shifts = rng.random(sweep[-1] + 1) * (kind == "shifted")
    directions = rng.choice([-1, 1], sweep[-1] + 1 if kind == "keyed" else 1)
    share = (place / period + shifts[sweep]) % 1 - 0.5
    frequency = share * directions[sweep % len(directions)] * log_uniform(rng, 9e3, 200e3)
    return Transmission(frequency.astype(np.float32), _oscillator)


def _prefixer(size: int, prefix: int) -> list[Any]:
    return [blocks.stream_to_vector(gr.sizeof_gr_complex, size), digital.ofdm_cyclic_prefixer(size, size + prefix)]


def _ofdm(rng: Rng) -> Transmission:
    size, prefix = pick(rng, OFDM_SIZES)
    used = 2 * max(6, round(size * pick(rng, {52 / 64: 4, log_uniform(rng, 0.045, 0.85): 20, 1: 1}) / 2))
    bins = np.arange(used) - used // 2
    grid = np.zeros((RUN // (size + prefix), size), np.complex64)
    points = qam(pick(rng, {4: 2, 16: 1}))
    symbols = rng.choice(points, (len(grid), used))
    grid[:, bins + (bins >= 0) * (used < size and chance(rng, 0.7))] = symbols  # most leave out the centre
    return Transmission(fft.ifft(grid).ravel(), _prefixer, (size, prefix))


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


def analogue(kind: str) -> list[Any]:
    factor = SAMPLE_RATE // AUDIO_RATE
    taps = firdes.low_pass(factor, SAMPLE_RATE, AUDIO_RATE / 2, AUDIO_RATE / 4)
    if kind == "FM":
        return [interp_fir_filter_fff(factor, taps), *_oscillator()]
    sideband = kind in ("USB", "LSB")
    front = [hilbert_fc(151)] if sideband else [blocks.float_to_complex(), blocks.add_const_cc(kind == "AM")]
    return [*front, interp_fir_filter_ccf(factor, taps), *([blocks.conjugate_cc()] if kind == "LSB" else [])]


TRANSMITTERS: dict[str, Callable[[Rng], Transmission]] = {
    "AM": lambda rng: Transmission(audio(rng) * np.float32(rng.uniform(0.25, 1)), analogue, ("AM",)),
    "SSB": lambda rng: Transmission(audio(rng, fewest_tones=2), analogue, (pick(rng, {"USB": 1, "LSB": 1}),)),
    "FM": lambda rng: Transmission(audio(rng) * np.float32(log_uniform(rng, 3e3, 75e3)), analogue, ("FM",)),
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
