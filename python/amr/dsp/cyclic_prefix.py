"""Finding OFDM whose symbols are too long for one frame, such as LTE's, DAB's and DVB-T's."""

import numpy as np
from scipy import fft

SHORTEST_SYMBOL = 1000  # samples; a frame shows shorter ones to the model
EVIDENCE = 22.0  # nats; noise reaches this at some lag about once in 100,000 tries
LONGEST_PREFIX = 0.3  # of a symbol; a stronger echo is a repeating recording


def has_cyclic_prefix(samples: np.ndarray) -> bool:
    """Whether noise-like `samples` echo themselves faintly at one long lag."""
    count = len(samples)
    if count < 4 * SHORTEST_SYMBOL:
        return False
    power = np.abs(fft.fft(samples, fft.next_fast_len(2 * count))) ** 2
    # Spurs echo at every lag, so cut them down; chance takes a bin of noise this high once in 3,000.
    power = np.minimum(power, 8 * np.quantile(power, 0.85))  # the signal fills two fifths of the bins
    echo = np.abs(fft.ifft(power)[: count * 3 // 4])
    overlap = count - np.arange(len(echo))
    surprise = (echo**2 / overlap)[SHORTEST_SYMBOL:]
    lag = SHORTEST_SYMBOL + surprise.argmax()
    is_faint = echo[lag] / overlap[lag] < LONGEST_PREFIX * echo[0] / count
    return bool(is_faint and surprise.max() > EVIDENCE * np.median(surprise) / np.log(2))
