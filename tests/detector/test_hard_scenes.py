"""One scene for each kind of thing that real receivers and transmitters do to a detector."""

import numpy as np
import pytest
from radio import am, fsk, noise, ofdm, ook, placed, psk, shaped, tone

from gnuradio.amr.dsp.detector import Detector

COUNT = 400_000
FREQUENCIES = np.fft.fftfreq(COUNT)


def signals(samples, rate=1.0):
    tags = [tag for tag, _ in Detector(sample_rate=rate * 2.4e6).frames(samples) if tag["last"]]
    scale = rate * 2.4e6
    described = [
        (tag["frequency"] / scale, tag["bandwidth"] / scale, tag["start"] * scale, tag["duration"] * scale)
        for tag in tags
    ]
    return sorted(described)


def assert_only(samples, frequency, narrowest, widest):
    ((centre, bandwidth, _, _),) = signals(samples)
    assert narrowest <= bandwidth <= widest
    assert centre == pytest.approx(frequency, abs=bandwidth / 10)


def shaped_by(samples, gain_db):
    return np.fft.ifft(np.fft.fft(samples) * 10 ** (gain_db / 20))


def band_pass_db(centre, width, order=20, rejection_db=50):
    return 10 * np.log10(1 / (1 + (2 * (FREQUENCIES - centre) / width) ** (2 * order)) + 10 ** (-rejection_db / 10))


FLOORS = {
    "white": 0 * FREQUENCIES,
    "sloped": 20 * FREQUENCIES,
    "domed": -30 * FREQUENCIES**2,
    "rippled": np.cos(6 * np.pi * FREQUENCIES),
    "filtered": band_pass_db(0, 0.8),
}


@pytest.mark.parametrize("floor", FLOORS)
def test_noise_of_any_colour_with_a_dc_spike_is_no_signal(rng, floor):
    assert signals(shaped_by(noise(rng, COUNT), FLOORS[floor]) + 3) == []


@pytest.mark.parametrize("floor", FLOORS)
def test_a_weak_signal_shows_on_any_floor(rng, floor):
    samples = noise(rng, COUNT) + placed(psk(rng, COUNT, 50), -0.25, 0.027, 8)
    assert_only(shaped_by(samples, FLOORS[floor]), -0.25, 0.02, 0.028)


@pytest.mark.parametrize("sps", [2, 3, 10, 100, 1000, 6750])
def test_bandwidths_from_one_five_thousandth_to_most_of_the_band(rng, sps):
    count = max(COUNT, 300 * sps)
    samples = noise(rng, count) + placed(psk(rng, count, sps), 0.05, 1.35 / sps, 10)
    assert_only(samples, 0.05, 1 / sps, 1.45 / sps)


def test_ofdm_that_fills_the_whole_band(rng):
    assert_only(noise(rng, COUNT) + placed(ofdm(rng, COUNT, 256, 256, 32), 0, 1, 10), 0, 0.9, 1.01)


def test_a_burst_of_100_microseconds(rng):
    ((centre, _, start, duration),) = signals(
        noise(rng, COUNT) + placed(psk(rng, 240, 4), 0.2, 0.34, 15, 200_123, COUNT)
    )
    assert centre == pytest.approx(0.2, abs=0.03)
    assert (start, duration) == pytest.approx((200_123, 240), abs=25)


def test_a_carrier_that_never_stops_is_one_signal_throughout(rng):
    ((centre, _, start, duration),) = signals(noise(rng, 10 * COUNT) + 0.3 * tone(10 * COUNT, 0.123))
    assert (centre, start, duration) == pytest.approx((0.123, 0, 10 * COUNT), rel=1e-3, abs=1e-4)


def test_a_signal_under_a_dc_spike_loses_the_spike(rng):
    samples = noise(rng, COUNT) + placed(psk(rng, COUNT, 20), 0, 0.0675, 15) + 10
    assert_only(samples, 0, 0.055, 0.065)
    assert abs(Detector().frames(samples)[0][1].mean()) < 0.1


def test_am_at_dc_keeps_its_carrier(rng):
    samples = noise(rng, COUNT) + placed(am(rng, COUNT, 0.02), 0, 0.04, 15)
    assert_only(samples, 0, 0.025, 0.06)
    assert abs(Detector().frames(samples)[0][1].mean()) > 0.8


def test_am_sidebands_below_the_noise_set_the_bandwidth(rng):
    assert_only(noise(rng, COUNT) + placed(am(rng, COUNT, 0.03, 0.2), 0.2, 0.06, 10), 0.2, 0.03, 0.09)


@pytest.mark.parametrize("sps", [40, 400, 4000])
def test_an_ook_packet_is_one_signal(rng, sps):
    packet = placed(ook(rng, 64 * sps, sps), 0.2, 2 / sps, 30, 50_000, COUNT)
    ((centre, _, start, duration),) = signals(noise(rng, COUNT) + packet)
    assert centre == pytest.approx(0.2, abs=1 / sps)
    assert (start, duration) == pytest.approx((50_000, 64 * sps), abs=sps)


def test_slow_ook_from_a_noisy_transmitter_is_framed_for_its_keying(rng):
    sent = ook(rng, COUNT, 3000) * np.exp(0.15j * rng.standard_normal(COUNT))
    assert_only(noise(rng, COUNT) + placed(sent, 0.2, 1, 25), 0.2, 0, 0.06)


def test_a_time_signal_with_a_phase_code_at_dc_is_one_signal(rng):
    sent = np.where(np.arange(COUNT) % 12_000 < 2000, 0.15, 1) * np.exp(
        0.27j * np.repeat(rng.choice([-1, 1], COUNT // 20), 20)
    )
    samples = noise(rng, COUNT) + placed(sent, 0, 1, 25)
    assert_only(samples, 0, 0, 0.2)
    assert abs(Detector(sample_rate=2.4e6).frames(samples)[0][1].mean()) > 0.6  # its frames have their carrier


@pytest.mark.parametrize(("order", "index"), [(2, 4), (2, 20), (4, 4)])
def test_wide_shift_fsk_is_one_signal(rng, order, index):
    shift = (order - 1) * index / 200
    assert_only(
        noise(rng, COUNT) + placed(fsk(rng, COUNT, 200, index, order), -0.1, shift, 10), -0.1, shift, shift + 0.03
    )


def test_fm_by_one_tone_is_one_signal(rng):
    sent = np.exp(3j * np.sin(2 * np.pi * 0.01 * np.arange(COUNT)))
    assert_only(noise(rng, COUNT) + placed(sent, 0.2, 0.08, 15), 0.2, 0.06, 0.11)


def test_a_repeating_message_is_one_signal_though_its_spectrum_is_a_comb(rng):
    count = COUNT // 3 + 1
    indices = np.where(
        np.arange(count) % 50 < 40, np.resize(rng.integers(4, size=50), count), rng.integers(4, size=count)
    )
    sent = shaped(1j**indices, 3)[:COUNT]
    assert_only(noise(rng, COUNT) + placed(sent, 0, 0.45, 30), 0, 0.33, 0.46)


def test_clipping_harmonics_and_the_image_are_not_signals(rng):
    samples = noise(rng, COUNT) + placed(fsk(rng, COUNT, 200, 1), 0.07, 0.01, 38)
    samples += 0.02 * samples.conj()
    assert_only(samples.real.clip(-4, 4) + 1j * samples.imag.clip(-4, 4), 0.07, 0.007, 0.02)


def test_side_lobes_are_not_signals(rng):
    sent = np.repeat(1j ** rng.integers(4, size=COUNT // 40), 40)
    assert_only(noise(rng, COUNT) + placed(sent, 0.1, 0.05, 28), 0.1, 0.035, 0.14)


def test_neighbours_on_a_raster_stay_apart(rng):
    places, levels = np.arange(-2, 3) * 0.032 + 0.15, [12, 25, 12, 20, 30]
    sent = sum(placed(psk(rng, COUNT, 50), place, 0.027, level) for place, level in zip(places, levels, strict=True))
    assert [centre for centre, *_ in signals(noise(rng, COUNT) + sent)] == pytest.approx(places, abs=0.002)


def test_bursts_that_start_and_stop_together_stay_apart(rng):
    sent = sum(placed(fsk(rng, 30_000, 10, 0.5), place, 0.12, 30, 90_000, COUNT) for place in (-0.11, 0.11))
    assert [centre for centre, *_ in signals(noise(rng, COUNT) + sent)] == pytest.approx([-0.11, 0.11], abs=0.01)


def test_a_burst_over_a_spur_leaves_two_signals(rng):
    burst = placed(psk(rng, 40_000, 8), 0.2, 0.17, 20, 200_000, COUNT)
    spur, wide = sorted(signals(noise(rng, COUNT) + burst + 0.2 * tone(COUNT, 0.23)), key=lambda found: found[1])
    assert (spur[0], spur[3], wide[0], wide[3]) == pytest.approx((0.23, COUNT, 0.2, 40_000), rel=0.03)


def test_a_click_does_not_swallow_steady_signals(rng):
    samples = noise(rng, COUNT) + sum(placed(psk(rng, COUNT, 200), place, 0.007, 15) for place in (-0.2, 0.3))
    samples[77_000] += 1000
    steady = [found for found in signals(samples) if found[3] > COUNT / 2]
    assert [centre for centre, *_ in steady] == pytest.approx([-0.2, 0.3], abs=0.001)
    assert all(bandwidth < 0.014 for _, bandwidth, *_ in steady)


@pytest.mark.parametrize("start", [0, 60_000])
def test_noise_through_a_channel_filter_is_not_part_of_the_signal(rng, start):
    count = COUNT - start * 6
    samples = noise(rng, COUNT) + placed(psk(rng, count, 20), 0.1, 0.0675, 12, start, COUNT)
    assert_only(shaped_by(samples, band_pass_db(0.1, 0.2)), 0.1, 0.05, 0.07)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_level_of_the_input_does_not_matter(rng, scale):
    assert_only((noise(rng, COUNT) + placed(psk(rng, COUNT, 20), 0.1, 0.0675, 15)) * scale, 0.1, 0.055, 0.065)


def test_a_signal_without_any_noise(rng):
    assert_only(placed(psk(rng, 100_000, 20), 0.1, 1, 0, 50_000, COUNT), 0.1, 0.055, 0.065)


def test_broken_samples_do_not_poison_the_stream(rng):
    samples = noise(rng, COUNT) + placed(psk(rng, COUNT, 20), 0.1, 0.0675, 15)
    samples[[5, 100_000, 200_000]] = np.nan, np.inf, 1e30
    assert_only(samples, 0.1, 0.055, 0.065)
