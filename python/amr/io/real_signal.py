"""A real signal, such as a receiver's audio, as complex samples at half the rate."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from scipy import fft

BLOCK = 1 << 15  # input samples in one transform
GUARD = 1 << 10  # on each side of a block, where the filter's response wraps round
EDGE_BINS = 128  # over which the response falls to zero at each end of the band


def analytic_chunks(chunks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The band from 0 to half the input rate, centred on zero, with its power and timing unchanged."""
    bins = np.arange(BLOCK // 2)
    ramp = np.minimum(np.minimum(bins, BLOCK // 2 - bins) / EDGE_BINS, 1)
    response = (np.sin(np.pi / 2 * ramp) ** 2 / np.sqrt(2)).astype(np.float32)
    waiting = np.zeros(GUARD, np.float32)
    for chunk in chain(chunks, [None]):
        if chunk is not None:
            waiting = np.concatenate([waiting, chunk])
        while len(waiting) >= (GUARD + 2 if chunk is None else BLOCK):
            spectrum = fft.rfft(waiting[:BLOCK], BLOCK)[:-1] * response
            yield fft.ifft(fft.ifftshift(spectrum))[GUARD // 2 : min(len(waiting), BLOCK - GUARD) // 2]
            waiting = waiting[BLOCK - 2 * GUARD :]
