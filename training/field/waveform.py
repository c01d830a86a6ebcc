"""A transmission as a GNU Radio flowgraph that is yet to run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Waveform:
    """`source` through `blocks` gives complex baseband centred on zero. Rates are per sample of that output."""

    source: np.ndarray  # float32 or complex64
    blocks: list[Any]
    bandwidth: float  # nominal: the symbol rate with its roll-off, or Carson's rule
    symbol_rate: float | None = None
    details: dict[str, Any] = field(default_factory=dict)  # what a demodulator would need to know


Modulator = Callable[[np.random.Generator, float], Waveform]  # takes the duration in cycles: seconds × bandwidth
