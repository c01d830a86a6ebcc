"""One line for each transmission, whatever the sample rate, and none for the receiver itself."""

import numpy as np
import pytest
from radio import am, fsk, noise, ook, placed, psk, tone
from scipy.signal import resample

from gnuradio import amr
from gnuradio.amr.detect import stream
from gnuradio.amr.dsp.detector import Detector
from gnuradio.amr.training.synth.air import Emission, band


def ended(samples, rate):
    tags = [tag for tag, _ in Detector(sample_rate=rate).frames(samples) if tag["last"]]
    return sorted(tags, key=lambda tag: tag["frequency"])


def widened(rng, narrow, factor, frequency):
    """`narrow`, which is against noise of unit power, in a band `factor` times as wide."""
    wide = resample(narrow.astype(np.complex64), len(narrow) * factor) / np.float32(factor**0.5)
    return wide * tone(len(wide), frequency).astype(np.complex64) + noise(rng, len(wide)).astype(np.complex64)


def test_channels_6250_hz_apart_at_20_megasamples(rng):
    places = 6250 * np.arange(-2, 3)
    channels = sum(placed(fsk(rng, 20_000, 42, 0.29, 4), place / 100e3, 0.04, 22) for place in places)
    found = ended(widened(rng, channels, 200, 0.15), 20e6)
    assert [tag["frequency"] - 3e6 for tag in found] == pytest.approx(places, abs=400)


def test_a_band_full_of_narrow_channels(rng):
    count, places = 600_000, np.linspace(-0.45, 0.45, 90)
    sent = [Emission("QPSK", place, 1.35e-3, 22, 0, count) for place in places]
    found = ended(band(rng, sent, count, impaired=False), 2.4e6)
    assert [tag["frequency"] / 2.4e6 for tag in found] == pytest.approx(places, abs=2e-4)


def test_morse_400_hz_apart_at_2_megasamples(rng):
    places = 400 * np.arange(-1, 2)
    keyed = (np.convolve(ook(rng, 16_000, 240), np.hanning(30), "same") for _ in places)
    stations = sum(placed(keys, place / 4000, 0.025, 22) for keys, place in zip(keyed, places, strict=True))
    found = ended(widened(rng, stations, 500, 0.1), 2e6)
    assert [tag["frequency"] - 200e3 for tag in found] == pytest.approx(places, abs=20)


def test_a_narrow_signal_on_a_wide_one_is_both(rng):
    count = 400_000
    air = placed(psk(rng, count, 4), 0.1, 0.34, 12) + placed(fsk(rng, count, 200, 1), 0.15, 0.01, 28)
    wide, narrow = ended(air + noise(rng, count), 1e6)
    assert (wide["frequency"], narrow["frequency"]) == pytest.approx((100e3, 150e3), abs=10e3)
    assert wide["bandwidth"] > 250e3 and narrow["bandwidth"] < 15e3


def test_a_drifting_signal_stays_one(rng):
    count, times = 480_000, np.arange(480_000) / 48e3
    drifting = fsk(rng, count, 480, 1) * np.exp(-1j * np.pi * 100 * times**2)
    (found,) = ended(noise(rng, count) + placed(drifting, 0.2, 200 / 48e3, 20), 48e3)
    assert found["duration"] == pytest.approx(10, abs=0.1)


def test_sparse_pulses_are_one_train(rng):
    samples = noise(rng, 400_000)
    for start in range(3000, 395_000, 9000):
        samples[start : start + 240] += 10 * ook(rng, 240, 1) * tone(240, rng.normal(0, 0.01))
    (found,) = ended(samples, 2e6)
    assert found["bandwidth"] > 1e6 and found["duration"] > 0.18


def test_a_station_that_speaks_after_a_pause_is_a_new_signal(rng):
    count = 720_000
    turns = (placed(psk(rng, 240_000, 30), 0.2, 0.045, 20, start, count) for start in (60_000, 372_000))
    found = ended(noise(rng, count) + sum(turns), 240e3)
    assert sorted(tag["start"] for tag in found) == pytest.approx([0.25, 1.55], abs=0.01)


def test_another_modulation_that_takes_over_without_a_pause_is_a_new_signal(rng):
    half = 720_000
    air = np.r_[placed(psk(rng, half, 30), 0.2, 0.04, 25), placed(fsk(rng, half, 60, 1.3), 0.2, 0.04, 25)]
    first, second = amr.scan(air + noise(rng, 2 * half), 240e3)
    assert [(one["label"], one["signal_id"]) for one in (first, second)] == [("QPSK", 0), ("2FSK", 1)]
    assert first["start"] + first["duration"] == pytest.approx(second["start"]) == pytest.approx(3, abs=0.55)


def flicker(rng, count):
    distance = np.maximum(np.abs(np.fft.fftfreq(count)), 1e-5)
    return np.fft.ifft(np.fft.fft(noise(rng, count)) * np.sqrt(1 + 0.01 / distance))


def pass_band(rng, count):
    return np.fft.ifft(np.fft.fft(noise(rng, count)) * (1e-3 + (np.abs(np.fft.fftfreq(count) + 0.3) < 0.12)))


RECEIVERS = {
    "1/f noise": flicker,
    "pass band": pass_band,
    "clicks": lambda rng, count: noise(rng, count) * np.where(np.arange(count) % 9000 < 40, 20, 1),
    "gain steps": lambda rng, count: noise(rng, count) * np.repeat([1, 3, 1.5, 6], count // 4),
    "runs of zeros": lambda rng, count: noise(rng, count) * (np.arange(count) % 50_000 > 12_000),
}


@pytest.mark.parametrize("receiver", RECEIVERS)
def test_the_receiver_itself_is_no_signal(rng, receiver):
    assert amr.scan(RECEIVERS[receiver](rng, 400_000), 1e6) == []


def test_one_wild_sample_hides_nothing(rng):
    samples = noise(rng, 100_000) + placed(am(rng, 100_000, 0.02), 0.2, 0.04, 25)
    (clean,) = ended(samples, 1e6)
    samples[40_000] = 1e7
    (found,) = ended(samples, 1e6)
    for key in ("start", "duration", "frequency", "bandwidth", "power_db", "snr_db"):
        assert found[key] == pytest.approx(clean[key], rel=0.01)


def test_snr_is_against_the_pass_band_and_not_the_stop_band(rng):
    count = 200_000
    samples = noise(rng, count) + placed(psk(rng, count, 16), -0.3, 1.17 / 16, 14)
    filtered = np.fft.ifft(np.fft.fft(samples) * (1e-4 + (np.abs(np.fft.fftfreq(count) + 0.3) < 0.07)))
    (found,) = ended(filtered, 24e3)
    assert found["snr_db"] == pytest.approx(14, abs=1.5)


def test_a_brief_packet_does_not_join_the_longer_ones_after_it(rng):
    count, lengths = 1_500_000, [9000, 40_000, 30_000, 50_000]
    packets = (psk(rng, length, 40) for length in lengths)
    air = sum(placed(packet, 0.2, 0.034, 20, 100_000 + 350_000 * n, count) for n, packet in enumerate(packets))
    found = sorted(ended(air + noise(rng, count), 20e6), key=lambda tag: tag["start"])
    assert [tag["duration"] * 20e6 for tag in found] == pytest.approx(lengths, rel=0.05)


def test_a_click_does_not_hide_a_steady_signal(rng):
    count = 45_000
    samples = noise(rng, count) + placed(psk(rng, count, 24), -0.3, 0.056, 6)
    samples[20_000:20_040] += 60 * noise(rng, 40)
    (tag,) = ended(samples, 250e3)
    assert tag["frequency"] == pytest.approx(-75e3, abs=2e3) and tag["duration"] > 0.9 * count / 250e3


def test_key_clicks_stop_calling_for_looks_but_hide_no_burst(rng, monkeypatch):
    looks, features = [], stream.features
    monkeypatch.setattr(stream, "features", lambda *seen: looks.append(seen[0].geometry.level) or features(*seen))
    count = 3_400_000
    is_on = np.arange(count) % 30_000 < 25_000
    samples = noise(rng, count) + placed(psk(rng, count, 20) * is_on, 0.1, 0.0675, 40)
    samples += placed(psk(rng, 20_000, 50), 0.22, 0.027, 15, 2_600_000, count)
    _, burst = ended(samples, 4e6)
    assert burst["start"] == pytest.approx(0.65, abs=0.002) and looks.count(0) < 9  # of 13 steps
