"""The parameters of consecutive stretches of one tuned signal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..results import Parameters
from .spectrum import estimate_spectrum
from .symbol_rate import Clock


class Place(NamedTuple):
    """Where some frames lie in their stream."""

    origin: float  # seconds at which the radio was last set, or the stream began
    samples_since: int
    sample_rate: float
    center_freq: float


def tuned_parameters(pools: np.ndarray, place: Place, clocks: Sequence[Clock | None]) -> list[Parameters]:
    """For complex pools × frames × length, with a symbol clock to look for in each pool."""
    stretches = pools.reshape(len(pools), -1)
    length, rate = stretches.shape[1], place.sample_rate
    return [
        {
            "signal_id": 0,
            "start": place.origin + (place.samples_since + index * length) / rate,
            "time": None,
            "duration": length / rate,
            "frequency": place.center_freq + carrier * rate,
            "bandwidth": bandwidth * rate,
            "bandwidth_3db": bandwidth_3db * rate,
            "power_db": power_db,
            "snr_db": snr_db,
            "symbol_rate": symbols * rate if symbols > 0 else None,
            "details": {},
            "final": True,
        }
        for index, (carrier, bandwidth, bandwidth_3db, power_db, snr_db, symbols) in enumerate(
            estimate_spectrum(stretches, clocks).tolist()
        )
    ]
