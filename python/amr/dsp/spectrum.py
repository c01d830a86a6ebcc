"""Carrier, bandwidths, power, SNR and symbol rate of a tuned signal; see `tuned_estimate` in estimates.h."""

from collections.abc import Sequence

import numpy as np

from .. import amr_python
from .symbol_rate import Clock

half_power_width = amr_python.half_power_width  # of complex samples, in cycles a sample


def estimate_spectrum(frames: np.ndarray, clocks: Sequence[Clock | None] | None = None) -> np.recarray:
    """A record for each complex frame, in cycles a sample. Without a clock to look for, the symbol rate is NaN."""
    return amr_python.estimate_tuned(frames, clocks or [None] * len(frames)).view(np.recarray)
