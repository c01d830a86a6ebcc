"""Noticing from its bytes that a raw file holds another type of samples than it is said to."""

import numpy as np

from .sample_formats import FORMATS, SampleFormat

FEWEST_VALUES = 1000
OTHER_SIGN = {"cs8": "cu8", "cu8": "cs8", "cs16": "cu16", "cu16": "cs16"}
SEGMENT = 64  # samples in each transform
PLAIN_DB = 3.0  # by which the wrong sign must raise the spectrum
CLIPPED = 0.1  # share of values at the rails
LOUDEST_MEAN = 0.7  # magnitude of I or Q that a signal can have short of the rails; a full-scale tone has 0.64


def mistakes_floats(sample_format: SampleFormat, start: bytes) -> bool:
    """Whether a file's first bytes are plainly integers though it is said to hold float32, or the other way round."""
    words = np.frombuffer(start, "<u4", len(start) // 4)
    words = words[words << 1 != 0]
    if len(words) < FEWEST_VALUES:
        return False
    exponents = (words >> 23 & 0xFF).astype(int) - 127
    if sample_format.dtype == "<f4":  # integers near zero read as a mix of the largest and the smallest floats
        return bool(min(np.mean(exponents > 64), np.mean(exponents < -64)) > 0.05)
    sensible = np.mean((exponents > -30) & (exponents < 16)) > 0.999
    both_signs = 0.2 < np.mean(words >> 31) < 0.8
    return bool(np.dtype(sample_format.dtype).kind != "f" and sensible and both_signs and np.ptp(exponents) > 4)


def _mean_level_db(samples: np.ndarray) -> float:
    power = np.abs(np.fft.fft(samples.reshape(-1, SEGMENT) * np.hanning(SEGMENT))) ** 2
    return float(np.mean(10 * np.log10(power.mean(axis=0) + 1e-20)))


def mistakes_sign(format_name: str, start: bytes) -> bool:
    """Whether integers said to be signed are plainly unsigned, or the other way round.

    The wrong reading jumps by the whole range at each zero crossing, which raises the spectrum everywhere.
    """
    if format_name not in OTHER_SIGN or len(start) < 2 * FEWEST_VALUES:
        return False
    said, other = FORMATS[format_name], FORMATS[OTHER_SIGN[format_name]]
    data = np.frombuffer(start, np.uint8, len(start) - len(start) % (said.bytes * SEGMENT))
    samples = said.decode(data)
    magnitudes = np.abs(samples.view(np.float32))
    step = 2.0 ** (1 - 8 * np.dtype(said.dtype).itemsize)
    within = magnitudes[magnitudes < 1 - 1.25 * step]
    # A clipped signal sits on the rails too, but its other values are spread over the range and not crowded near them.
    if len(within) < (1 - CLIPPED) * len(magnitudes) and (not len(within) or within.mean() < LOUDEST_MEAN):
        return False
    return _mean_level_db(samples) > _mean_level_db(other.decode(data)) + PLAIN_DB
