"""A signal as sound: what a receiver's AM, FM or sideband detector would give."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
from scipy.signal import lfilter

from ..dsp.cutter import Piece
from ..dsp.resampler import Resampler
from . import analogue
from .measure import CYCLES, tuned

AUDIO_RATE = 48_000  # Hz
BROADCAST_HZ, BROADCAST_AUDIO_HZ, DE_EMPHASIS_S = 60e3, 17e3, 75e-6  # FM from that bandwidth up is a broadcast
LOWEST_HZ = 20.0  # of AM's audio; below it is the carrier
BEAT_HZ, MODEM_HZ, VOICE_GAP_HZ = 700.0, 1500.0, 300.0  # where a keyed carrier, a modem and a voice's edge are put
NARROW_FSK_HZ = 3e3  # up to which decoders expect FSK as tones from a sideband receiver, and not from a discriminator

Detector = Callable[[np.ndarray], np.ndarray]  # takes one block after another


def _one_pole(seconds: float, rate: float, is_high_pass: bool) -> Detector:
    pole, state = np.exp(-1 / (seconds * rate)), None

    def filtered(values: np.ndarray) -> np.ndarray:
        nonlocal state
        if not len(values):
            return values
        low, state = lfilter([1 - pole], [1, -pole], values, zi=[pole * values.mean()] if state is None else state)
        return values - low if is_high_pass else low

    return filtered


def _discriminator(limit: float) -> Detector:
    """In radians a sample, up to `limit`, so that the noise between bursts is not much louder than they are."""
    last = np.zeros(1, np.complex64)

    def frequency(samples: np.ndarray) -> np.ndarray:
        nonlocal last
        joined = np.concatenate([last, samples])
        last = joined[-1:]
        return np.angle(samples * joined[:-1].conj()).clip(-limit, limit)

    return frequency


def _dial(cut: Piece) -> float:
    """The frequency that becomes 0 Hz, from the signal's centre."""
    label, width = cut.signal["label"], cut.signal["bandwidth"]
    if label not in ("SSB", "AM-SSB"):
        return -max(BEAT_HZ if label in ("OOK", "carrier") else MODEM_HZ, 0.6 * width)
    excerpt = tuned(cut.excerpt(cut.start, cut.start + 8 * CYCLES / width))
    return analogue.voice_carrier(excerpt) or float(np.copysign(width / 2 + VOICE_GAP_HZ, -analogue.lean(excerpt)))


def _detectors(cut: Piece, rate: float, audio_rate: float) -> tuple[list[Detector], float, float]:
    """For samples at `rate`; then what of their output becomes 0 Hz, and how far round that it is kept."""
    label, width = cut.signal["label"], cut.signal["bandwidth"]
    if label in ("AM", "AM-DSB", "pulse") or (label == "OOK" and width > NARROW_FSK_HZ):
        return [np.abs, _one_pole(1 / (2 * np.pi * LOWEST_HZ), rate, is_high_pass=True)], 0.0, audio_rate
    discriminator = _discriminator(2 * np.pi * 0.8 * width / rate)
    if label in ("FM", "WBFM") and width > BROADCAST_HZ:
        return [discriminator, _one_pole(DE_EMPHASIS_S, rate, is_high_pass=False)], 0.0, 2 * BROADCAST_AUDIO_HZ
    is_keyed = label in ("2FSK", "4FSK", "MSK", "GFSK", "CPFSK") and width > NARROW_FSK_HZ
    if label in ("FM", "WBFM", "PM") or is_keyed or width > 0.4 * audio_rate:
        return [discriminator], 0.0, audio_rate
    return [], _dial(cut), audio_rate


def audio(cut: Piece, audio_rate: float = AUDIO_RATE) -> Iterator[np.ndarray]:
    """Blocks at no particular level. The label chooses the detector; a narrow modem is given as an upper sideband."""
    width = cut.signal["bandwidth"]
    centre, rate = cut.signal["frequency"] - cut.center_freq, max(4 * width, min(audio_rate, 64 * width))
    detectors, dial, kept = _detectors(cut, rate, audio_rate)
    # FM's peaks need room beyond its band, where a sideband would only get its neighbours.
    channel = Resampler(cut.sample_rate, rate if detectors else audio_rate, centre, (1.8 if detectors else 1.3) * width)
    output = Resampler(channel.rate, audio_rate, dial, kept)
    for block in chain(cut.blocks(), [None]):
        samples = channel.push(np.zeros(0, np.complex64) if block is None else block, is_last=block is None)
        for detector in detectors:
            samples = detector(samples)
        yield output.push(samples.astype(np.complex64), is_last=block is None).real
