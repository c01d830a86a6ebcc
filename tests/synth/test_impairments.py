"""Each impairment of the channel and the receiver, checked by measuring it."""

import numpy as np
import pytest
from radio import tone
from scipy.signal import welch

from gnuradio.amr.training.synth import air, channel, interference, receiver
from gnuradio.amr.training.synth.draws import white_noise

COUNT = 1 << 17


def level_db(samples, frequency, width=0.02):
    frequencies, density = welch(samples, nperseg=1024, return_onesided=False, detrend=False)
    return 10 * np.log10(density[np.abs(frequencies - frequency) < width / 2].mean())


def line(samples, frequency):
    return abs(np.mean(samples * tone(len(samples), -frequency)))


@pytest.mark.parametrize("label", ["QPSK", "2FSK", "OFDM", "FM", "SSB"])
def test_snr_is_within_the_nominal_bandwidth(rng, label):
    emission = air.Emission(label, 0.2, 0.1, snr_db=7, length=COUNT)
    samples = air.band(rng, [emission], COUNT, impaired=False)[: emission.length]
    assert level_db(samples, -0.25, 0.4) == pytest.approx(0, abs=0.15)
    assert 10 * np.log10(10 ** (level_db(samples, 0.2, 0.1) / 10) - 1) == pytest.approx(7, abs=0.6)


def test_the_symbol_rate_is_the_one_sent(rng):
    emission = air.Emission("16QAM", 0.2, 0.1, snr_db=30, length=COUNT)
    power = np.abs(air.band(rng, [emission], COUNT, impaired=False)) ** 2
    assert line(power, emission.symbol_rate) > 10 * line(power, emission.symbol_rate * 1.01)


def test_drift_and_phase_noise(rng):
    drifting = channel.oscillator(rng, COUNT, 0.1, 0.02, 0).astype(complex)
    assert (np.angle(drifting[1:] / drifting[:-1]) / (2 * np.pi))[[0, -1]] == pytest.approx([0.09, 0.11], abs=1e-5)
    noisy = channel.oscillator(rng, COUNT, 0, 0, 1e-3)
    assert abs(np.mean(noisy[100:] * noisy[:-100].conj())) == pytest.approx(np.exp(-np.pi * 1e-3 * 100), abs=0.04)


def test_compression_limits_peaks_and_spares_small_signals():
    assert np.abs(channel.compressed(np.array([0.1j, 2, 100]), 2)) == pytest.approx([0.1, 2 / 2**0.25, 2], rel=1e-3)


def test_hum_and_jitter(rng):
    assert line(channel.hummed(np.ones(COUNT), 0.01, 0.02, 20), 0.01) == pytest.approx(0.02 * 2 / np.pi, rel=0.02)
    jittered = interference.phase_noise(rng, np.ones(COUNT), 0.1)
    assert 0.06 < np.angle(jittered).std() < 0.11 and np.abs(jittered) == pytest.approx(1)


def test_noise_is_gaussian_and_white(rng):
    noise = white_noise(rng, COUNT)
    moments = [np.mean(np.abs(noise) ** 2), np.mean(np.abs(noise) ** 4), abs(np.mean(noise[1:] * noise[:-1].conj()))]
    assert moments == pytest.approx([1, 2, 0], abs=0.04)


def test_a_burst_is_where_it_is_said_to_be_and_folds_only_on_request(rng):
    emission = air.Emission("MSK", 0.48, 0.1, snr_db=10, start=50_000, length=10_000)
    air.transmit(rng, emission, impaired=False)
    cut, folded = (air.at_antenna([emission], COUNT, folds) for folds in (False, True))
    on = np.flatnonzero(np.abs(folded) > 0.5)
    assert (on[0], on[-1]) == pytest.approx((emission.start, emission.start + emission.length), abs=40)
    assert level_db(folded, -0.485) > level_db(cut, -0.485) + 30


def test_some_transmissions_come_in_time_slots():
    emissions = [air.Emission("MSK", 0, 0.2, snr_db=10, length=30_000) for _ in range(60)]
    for seed, emission in enumerate(emissions):
        air.transmit(np.random.default_rng(seed), emission)
    silent = np.array([np.mean(emission.sent.samples == 0) for emission in emissions])
    assert 3 <= np.count_nonzero(silent > 0.005) <= 16 and max(silent) < 0.8


def test_echoes_have_their_strength_and_delay(rng):
    taps = np.fft.ifft(channel.echoes(rng, np.fft.fftfreq(4096), strength=0.3, spread=500))
    assert (taps[0], np.linalg.norm(taps[1:550]), np.linalg.norm(taps[550:])) == pytest.approx((1, 0.3, 0), abs=0.02)


def test_fading_keeps_the_mean_power_and_the_direct_share(rng):
    gain = channel.fading(rng, COUNT, 0.01, 0.6)
    assert (np.mean(np.abs(gain) ** 2), abs(gain.mean()) ** 2) == pytest.approx((1, 0.6), abs=0.05)


def test_filters_shape_the_noise(rng):
    passed = receiver.through(white_noise(rng, COUNT), receiver.band_pass(0.1, 0.2, 10) + 1e-4)
    assert [level_db(passed, place, 0.004) for place in (0.1, 0.2, -0.3)] == pytest.approx([0, -3, -40], abs=0.8)
    sloped = receiver.through(white_noise(rng, COUNT), receiver.colouring(rng, slope_db=10, ripple_db=0))
    assert level_db(sloped, 0.25) - level_db(sloped, -0.25) == pytest.approx(5, abs=0.4)


def test_an_image_has_its_level():
    assert line(receiver.iq_imbalance(tone(COUNT, 0.1), 0.03j), -0.1) == pytest.approx(0.03, rel=0.01)


def test_flicker_reaches_the_noise_at_its_corner_and_rises_towards_dc(rng):
    noise = interference.flicker(rng, COUNT, 0.02)
    assert level_db(noise, 0.02, 0.004) == pytest.approx(0, abs=1.2) and level_db(noise, -0.004, 0.002) > 4


def test_the_truth_about_the_noise_floor_holds_in_most_receivers():
    errors = []
    for seed in range(40):
        heard = receiver.receive(np.random.default_rng(seed), np.zeros(1 << 15, np.complex64))
        errors.append(level_db(heard.samples, 0.2) - 10 * np.log10(np.interp(0.2, receiver.PLACES, heard.noise)))
    assert np.median(np.abs(errors)) < 0.5


def test_the_converter_rounds_and_clips():
    sent = tone(COUNT, 0.01234567)
    assert np.var(receiver.converted(sent, 2, 8) - sent / 2) == pytest.approx(2 / 12 / 128**2, rel=0.1)
    limited = receiver.converted(sent, 0.01, 8)
    assert line(limited, -3 * 0.01234567) / line(limited, 0.01234567) == pytest.approx(1 / 3, rel=0.02)


def test_impulses_have_their_mean_level_and_leave_most_samples_alone(rng):
    for _ in range(10):
        noise = interference.impulses(rng, COUNT, 3)
        assert np.mean(np.abs(noise) ** 2) == pytest.approx(3, rel=1e-3) and np.mean(noise != 0) < 0.3


def test_gain_control_evens_out_a_step(rng):
    stepped = white_noise(rng, COUNT) * np.repeat([1, 3], COUNT // 2)
    evened = stepped * receiver.automatic_gain(stepped, 1000)
    assert evened[-50_000:].std() / evened[:50_000].std() == pytest.approx(1, abs=0.05)
