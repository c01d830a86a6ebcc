"""A transmitter's output, before any channel."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Waveform:
    """Complex baseband, centred on zero. Rates are per sample."""

    samples: np.ndarray
    bandwidth: float  # nominal: the symbol rate with its roll-off, or Carson's rule
    symbol_rate: float | None = None
    details: dict[str, Any] = field(default_factory=dict)  # what a demodulator would need to know


Modulator = Callable[[np.random.Generator, float], Waveform]  # takes the duration in cycles: seconds × bandwidth
