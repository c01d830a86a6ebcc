"""What a burst spills at its ends and beside its band is no signal, wherever it falls among the search windows."""

import numpy as np
import pytest
from radio import noise, placed, psk, shaped

from gnuradio.amr.dsp.detector import Detector

HOP, COUNT = 512, 330_000
WINDOW_END = 512 * HOP  # a sample at which one full search ends and the next begins
DETECTOR = Detector(sample_rate=2.4e6)


def square(rng, count, sps):
    return np.repeat(1j ** rng.integers(4, size=count // sps + 1), sps)[:count]


def centres(samples):
    return sorted(tag["frequency"] / 2.4e6 for tag, _ in DETECTOR.frames(samples) if tag["last"])


@pytest.mark.parametrize("seed", range(12))
def test_clicks_fold_over_the_end_of_the_band(seed):
    rng = np.random.default_rng(seed)
    burst = placed(psk(rng, 30_000, 20)[100:-100], 0.42, 0.068, 45, 150_000 + 41 * seed, COUNT)
    assert centres(noise(rng, COUNT) + burst) == pytest.approx([0.42], abs=0.01)


@pytest.mark.parametrize("snr_db", [16, 26])
def test_side_lobes_of_a_burst_that_two_windows_share(rng, snr_db):
    for rows_before in range(2, 40, 3):
        burst = placed(square(rng, 10_000, 16), -0.2, 1 / 8, snr_db, WINDOW_END - rows_before * HOP, COUNT)
        assert centres(noise(rng, COUNT) + burst) == pytest.approx([-0.2], abs=0.03)


@pytest.mark.parametrize("sps", [16, 30, 48, 72])
def test_far_side_lobes_of_a_steady_signal(rng, sps):
    samples = noise(rng, COUNT) + placed(square(rng, COUNT, sps), 0.1, 2 / sps, 35)
    assert centres(samples) == pytest.approx([0.1], abs=0.01)


def test_twin_neighbours_of_a_filtered_signal_are_kept(rng):
    levels = {0.0: 13, 0.1: 40, 0.2: 13}
    samples = sum(placed(psk(rng, COUNT, 50), 0.05 + at, 0.027, snr_db) for at, snr_db in levels.items())
    assert centres(noise(rng, COUNT) + samples) == pytest.approx([0.05, 0.15, 0.25], abs=0.005)


def test_a_weak_neighbour_in_the_same_time_slot_is_kept(rng):
    strong, weak = (shaped(1j ** rng.integers(4, size=2000), 20) for _ in range(2))
    samples = placed(strong, 0.1, 0.068, 30, 150_000, COUNT) + placed(weak, 0.18, 0.068, 16, 150_000, COUNT)
    assert centres(noise(rng, COUNT) + samples) == pytest.approx([0.1, 0.18], abs=0.005)
