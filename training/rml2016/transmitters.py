"""The eleven transmitters. Each is a chain of blocks, from its source to complex samples, for one run."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gnuradio import analog, blocks, digital, gr
from gnuradio.filter import firdes, pfb_arb_resampler_ccf, pfb_arb_resampler_fff

from ...models.constellations import pam, psk, qam, rings

SAMPLE_RATE = 200e3
SAMPLES_PER_SYMBOL = 8
ROLL_OFF = 0.35
PULSE_SYMBOLS = 88  # so long that a run opens with 352 samples of noise, and some frames hold nothing else
FILTER_ARMS = 32
RUN_BITS = 10_000
MASK_BITS = 256

AUDIO_RATE = 44_100
AUDIO_SAMPLES = 10_000
# Every analogue run of the original plays the same clip: silence, then one quiet chord that dies away.
CHORD_START = 0.126  # s
CHORD_DECAY = 0.05  # s
CHORD = {30: 0.0004, 2350: 0.03, 2790: 0.03, 4700: 0.004, 5580: 0.004, 7050: 0.001}  # Hz: amplitude
FM_RATE = 220.5e3  # the original does not resample it to the channel's rate
FM_DEVIATION = 75e3  # Hz
FM_AUDIO_GAIN = 0.6  # with GNU Radio 3.10's pre-emphasis, gives the deviation seen in genuine frames

Chain = list[gr.basic_block]


def _bits(count: int, rng: np.random.Generator) -> np.ndarray:
    """Lower-case text, XORed with a mask that repeats."""
    text = np.unpackbits(rng.integers(ord("a"), ord("z") + 1, -(-count // 8), dtype=np.uint8))[:count]
    return text ^ np.resize(rng.integers(0, 2, MASK_BITS, dtype=np.uint8), count)


def _audio(rate: float, gain: float = 1.0) -> Chain:
    time = np.maximum(np.arange(AUDIO_SAMPLES) / AUDIO_RATE - CHORD_START, 0)
    chord = sum(amplitude * np.sin(2 * np.pi * frequency * time) for frequency, amplitude in CHORD.items())
    return [
        blocks.vector_source_f((gain * chord * np.exp(-time / CHORD_DECAY)).tolist()),
        pfb_arb_resampler_fff(rate / AUDIO_RATE, firdes.low_pass(FILTER_ARMS, FILTER_ARMS, 0.4, 0.2), FILTER_ARMS),
    ]


def _linear(points: np.ndarray, bits: int, rng: np.random.Generator) -> Chain:
    taps = FILTER_ARMS * PULSE_SYMBOLS
    return [
        blocks.vector_source_b(_bits(bits, rng).tolist()),
        blocks.pack_k_bits_bb(int(np.log2(len(points)))),
        digital.chunks_to_symbols_bc(points.tolist()),
        pfb_arb_resampler_ccf(
            SAMPLES_PER_SYMBOL, firdes.root_raised_cosine(FILTER_ARMS, FILTER_ARMS, 1, ROLL_OFF, taps), FILTER_ARMS
        ),
    ]


def _gfsk(rng: np.random.Generator) -> Chain:
    return [
        blocks.vector_source_b(np.packbits(_bits(RUN_BITS, rng)).tolist()),
        digital.gfsk_mod(SAMPLES_PER_SYMBOL, sensitivity=0.1, bt=0.35),
    ]


def _cpfsk(rng: np.random.Generator) -> Chain:
    return [blocks.vector_source_b(_bits(RUN_BITS, rng).tolist()), analog.cpfsk_bc(0.5, 1.0, SAMPLES_PER_SYMBOL)]


def _wbfm(rng: np.random.Generator) -> Chain:
    return [
        *_audio(FM_RATE, FM_AUDIO_GAIN),
        analog.fm_preemph(FM_RATE, tau=75e-6),
        analog.frequency_modulator_fc(2 * np.pi * FM_DEVIATION / FM_RATE),
    ]


def _am(gain: float, rng: np.random.Generator) -> Chain:
    return [*_audio(SAMPLE_RATE), blocks.add_const_ff(1.0), blocks.multiply_const_ff(gain), blocks.float_to_complex()]


# The original does not normalise its constellations, so PAM and QAM are 7 to 16 dB stronger than PSK.
TRANSMITTERS: dict[str, Callable[[np.random.Generator], Chain]] = {
    "8PSK": partial(_linear, psk(8), RUN_BITS),
    "AM-DSB": partial(_am, 1.0),
    "AM-SSB": partial(_am, 0.0),  # the original multiplies by a sine of 0 Hz, which leaves only the channel's noise
    "BPSK": partial(_linear, psk(2), RUN_BITS),
    "CPFSK": _cpfsk,
    "GFSK": _gfsk,
    "PAM4": partial(_linear, pam(4), RUN_BITS),
    "QAM16": partial(_linear, qam(16), 2 * RUN_BITS),
    "QAM64": partial(_linear, qam(64), 3 * RUN_BITS),
    "QPSK": partial(_linear, rings([4], [1]), RUN_BITS),
    "WBFM": _wbfm,
}
