"""Each fault of the channel and the receiver, checked by measuring it."""

import numpy as np
import pytest
from radio import tone
from scipy.signal import welch

from gnuradio.amr.training.field import channel, receiver, scenes
from gnuradio.amr.training.synth.draws import filtered, white_noise
from gnuradio.amr.training.flowgraph import run_chain

COUNT = 1 << 17


def level_db(samples, frequency, width=0.02):
    frequencies, density = welch(samples, nperseg=1024, return_onesided=False, detrend=False)
    return 10 * np.log10(density[np.abs(frequencies - frequency) < width / 2].mean())


def line(samples, frequency):
    return abs(np.mean(samples * tone(len(samples), -frequency)))


@pytest.mark.parametrize("label", ["QPSK", "2FSK", "OFDM", "FM", "SSB"])
def test_snr_is_within_the_nominal_bandwidth(rng, label):
    emission = scenes.Emission(label, 0.2, 0.1, snr_db=7, length=COUNT)
    samples = scenes.band(rng, [emission], COUNT, impaired=False)[: emission.length]
    assert level_db(samples, -0.25, 0.4) == pytest.approx(0, abs=0.15)
    assert 10 * np.log10(10 ** (level_db(samples, 0.2, 0.1) / 10) - 1) == pytest.approx(7, abs=0.6)


def test_the_symbol_rate_is_the_one_sent(rng):
    emission = scenes.Emission("16QAM", 0.2, 0.1, snr_db=30, length=COUNT)
    power = np.abs(scenes.transmit(rng, emission, impaired=False)) ** 2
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
    jittered = channel.jittered(np.ones(COUNT), rng.standard_normal(COUNT), 0.1)
    assert level_db(jittered, 0.3, 0.2) == pytest.approx(-20, abs=0.3)


def test_some_transmissions_come_in_time_slots():
    emissions = [scenes.Emission("MSK", 0, 0.2, snr_db=10, length=30_000) for _ in range(60)]
    silent = [np.mean(scenes.transmit(np.random.default_rng(seed), sent) == 0) for seed, sent in enumerate(emissions)]
    assert 3 <= np.count_nonzero(silent) <= 16 and max(silent) < 0.75


def test_echoes_have_their_strength_and_delay(rng):
    taps = channel.echoes(rng, bandwidth=0.01, strength=0.3, spread=5)
    assert (taps[0], np.linalg.norm(taps[1:]), len(taps)) == pytest.approx((1, 0.3, 502))


def test_some_paths_fade_and_most_do_not():
    swings = []
    for seed in range(60):
        if path := channel.propagation(np.random.default_rng(seed), 0.2, 1.0):
            level = np.abs(run_chain(np.ones(100_000, np.complex64), path)[500:])
            swings.append(level.std() / level.mean())
    assert 2 <= np.sum(np.array(swings) > 0.05) <= 15


def test_filters_shape_the_noise(rng):
    passed = filtered(white_noise(rng, COUNT), receiver.band_pass(COUNT, 0.1, 0.2, 10, 40))
    assert [level_db(passed, place, 0.004) for place in (0.1, 0.2, -0.3)] == pytest.approx([0, -3, -40], abs=0.8)
    sloped = filtered(white_noise(rng, COUNT), receiver.colouring(rng, COUNT, slope_db=10, ripple_db=0))
    assert level_db(sloped, 0.25) - level_db(sloped, -0.25) == pytest.approx(5, abs=0.4)


def test_an_image_and_a_spur_have_their_levels(rng):
    assert line(receiver.iq_imbalance(tone(COUNT, 0.1), 0.03j), -0.1) == pytest.approx(0.03, rel=0.01)
    assert line(receiver.spur(rng, COUNT, 0.3, 4), 0.3) == pytest.approx(2, rel=1e-3)


def test_the_converter_rounds_and_clips():
    sent = tone(COUNT, 0.01234567)
    assert np.var(receiver.converted(sent, 2, 8) - sent / 2) == pytest.approx(2 / 12 / 128**2, rel=0.1)
    limited = receiver.converted(sent, 0.01, 8)
    assert line(limited, -3 * 0.01234567) / line(limited, 0.01234567) == pytest.approx(1 / 3, rel=0.02)


def test_clicks_are_few_and_loud(rng):
    noise = receiver.clicks(rng, COUNT, 200, 30)
    assert (np.count_nonzero(noise), np.linalg.norm(noise) / 200**0.5) == pytest.approx((200, 30), rel=0.1)


def test_gain_control_evens_out_a_step(rng):
    evened = receiver.gain_controlled(white_noise(rng, COUNT) * np.repeat([1, 3], COUNT // 2), 1000)
    assert evened[-50_000:].std() / evened[:50_000].std() < 1.25
