"""Finding OFDM whose symbols are too long for one frame, such as LTE's, DAB's and DVB-T's."""

import numpy as np

SHORTEST_SYMBOL = 1000  # samples; a frame shows shorter ones to the model
FFT_STEP = 8192  # lengths that are small multiples of it are quick
EVIDENCE = 22.0  # nats; noise reaches this at some lag about once in 100,000 tries
LONGEST_PREFIX = 0.3  # of a symbol; a stronger echo is a repeating recording


def has_cyclic_prefix(samples: np.ndarray) -> bool:
    """Whether noise-like `samples` echo themselves faintly at one long lag."""
    count = len(samples)
    if count < 4 * SHORTEST_SYMBOL:
        return False
    power = np.abs(np.fft.fft(samples, -(-2 * count // FFT_STEP) * FFT_STEP)) ** 2
    # Spurs echo at every lag, so cut them down; chance takes a bin of noise this high once in 3,000.
    power = np.minimum(power, 8 * np.quantile(power, 0.85))  # the signal fills two fifths of the bins
    echo = np.abs(np.fft.ifft(power)[: count * 3 // 4])
    overlap = count - np.arange(len(echo))
    surprise = (echo**2 / overlap)[SHORTEST_SYMBOL:]
    lag = SHORTEST_SYMBOL + surprise.argmax()
    is_faint = echo[lag] / overlap[lag] < LONGEST_PREFIX * echo[0] / count
    return bool(is_faint and surprise.max() > EVIDENCE * np.median(surprise) / np.log(2))
