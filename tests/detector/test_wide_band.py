"""At rates where the STFT has more bins than a tile has columns, and steps are short."""

import numpy as np
import pytest
from radio import fsk, noise, placed, psk, tone

from gnuradio.amr.dsp.detector import Detector

COUNT = 3_000_000


def ended(samples, rate=20e6):
    return [tag for tag, _ in Detector(sample_rate=rate).frames(samples) if tag["last"]]


def add_burst(samples, burst, frequency, bandwidth, snr_db, start):
    samples[start : start + len(burst)] += placed(burst, frequency, bandwidth, snr_db)


@pytest.mark.parametrize(("sps", "length", "snr_db"), [(27, 2000, 10), (135, 20_000, 5)])
def test_short_weak_bursts_are_found_across_the_edges_of_tiles_and_steps(rng, sps, length, snr_db):
    samples, half_window = noise(rng, COUNT), 128 * 4096
    sent = [(-0.25, 2 * half_window), (-0.125, 700_000), (0.125, 3 * half_window), (0.25, 4 * half_window + 9000)]
    for frequency, middle in sent:
        add_burst(samples, psk(rng, length, sps), frequency, 1.35 / sps, snr_db, middle - length // 2)
    found = sorted(ended(samples), key=lambda tag: tag["frequency"])
    assert [tag["frequency"] / 20e6 for tag in found] == pytest.approx([place for place, _ in sent], abs=0.3 / sps)
    middles = [(tag["start"] + tag["duration"] / 2) * 20e6 for tag in found]
    assert middles == pytest.approx([middle for _, middle in sent], abs=length / 4 + 4096)


def test_a_faint_line_shows(rng):
    (line,) = ended(noise(rng, COUNT) + 0.016 * tone(COUNT, 0.2))
    assert line["frequency"] == pytest.approx(4e6, abs=2e3)


def test_a_sparse_train_of_bursts_does_not_swallow_a_neighbour_s(rng):
    samples = noise(rng, COUNT)
    for start, frequency in [(100_000, 0.1), (125_000, 0.1), (175_000, 0.1), (280_000, 0.1), (480_000, 0.1)]:
        add_burst(samples, psk(rng, 12_000, 40), frequency, 1.35 / 40, 20, start)
    add_burst(samples, psk(rng, 30_000, 200), 0.11, 1.35 / 200, 24, 600_000)
    assert min(tag["bandwidth"] for tag in ended(samples)) == pytest.approx(1.17 * 20e6 / 200, rel=0.2)


def test_a_burst_is_framed_within_200_ms_of_its_end_and_closed_after_its_silence(rng):
    rate, packet, start, length = 2.4e6, 2400, 300_000, 150_000
    samples = noise(rng, 1_200_000)
    add_burst(samples, fsk(rng, length, 400, 1.5), 0.2, 2.7 / 400, 20, start)
    batches = Detector(sample_rate=rate).stream(samples.reshape(-1, packet))
    delays = {
        tag["last"]: ((index + 1) * packet - start - length) / rate
        for index, batch in enumerate(batches)
        for tag, _ in batch
    }
    assert 0 < min(delays.values()) < 0.2
    assert length / rate < delays[True] < length / rate + 0.2


def test_frames_do_not_depend_on_chunk_size(rng):
    samples = (noise(rng, COUNT) + placed(psk(rng, COUNT, 100), 0.1, 1.35 / 100, 15)).astype(np.complex64)
    detector = Detector(sample_rate=20e6)
    chunks = np.split(samples, np.sort(rng.integers(COUNT, size=500)))
    whole, in_bits = detector.frames(samples), [frame for batch in detector.stream(chunks) for frame in batch]
    assert whole and [tag for tag, _ in whole] == [tag for tag, _ in in_bits]
    np.testing.assert_array_equal([frame for _, frame in whole], [frame for _, frame in in_bits])
