"""The shipped `field` model on signals that its own generator did not make."""

import numpy as np
import pytest
from radio import am, fsk, noise, ofdm, ook, placed, psk, shaped, tone

from gnuradio import amr
from gnuradio.amr.models import constellations

COUNT = 300_000


def qam(rng, side):
    levels = np.arange(1 - side, side, 2)
    return shaped(rng.choice(levels, COUNT // 20) + 1j * rng.choice(levels, COUNT // 20), 20)


def wifi_packets(rng):
    """Short packets at different levels, each behind repeating training symbols."""
    packets = []
    for _ in range(200):
        training = [np.tile(ofdm(rng, 32, 32, 12, 1), 10), np.tile(ofdm(rng, 128, 128, 52, 1), 3)]
        packet = np.concatenate([part / part.std() for part in (*training, ofdm(rng, 160 * 6, 128, 52, 32))])
        packets += [packet * rng.uniform(0.4, 1), np.zeros(200)]
    return np.concatenate(packets)[:COUNT]


SIGNALS = [
    ("carrier", lambda rng: tone(COUNT, 0)),
    ("AM", lambda rng: am(rng, COUNT, 0.02)),
    ("FM", lambda rng: np.exp(0.2j * np.cumsum(am(rng, COUNT, 0.005).real - 1))),
    ("OOK", lambda rng: ook(rng, COUNT, 60)),
    ("OOK", lambda rng: ook(rng, COUNT, 2000) * np.exp(0.15j * rng.standard_normal(COUNT))),
    ("2FSK", lambda rng: fsk(rng, COUNT, 60, 2)),
    ("MSK", lambda rng: fsk(rng, COUNT, 20, 0.5)),
    ("4FSK", lambda rng: fsk(rng, COUNT, 60, 1, 4)),
    ("BPSK", lambda rng: psk(rng, COUNT, 20, 2)),
    ("QPSK", lambda rng: psk(rng, COUNT, 20, 4)),
    ("8PSK", lambda rng: psk(rng, COUNT, 20, 8)),
    ("16QAM", lambda rng: qam(rng, 4)),
    ("64QAM", lambda rng: qam(rng, 8)),
    ("32QAM", lambda rng: shaped(rng.choice(constellations.qam(32), COUNT // 20), 20)),
    ("16APSK", lambda rng: shaped(rng.choice(constellations.rings([4, 12], [1, 2.7]), COUNT // 20), 20)),
    ("PM", lambda rng: np.exp(1j * np.kron(rng.choice([-1, 1], COUNT // 60), np.repeat([1, -1], 30)))),
    ("pulse", lambda rng: np.resize(np.r_[np.hanning(60), np.zeros(1440)], COUNT) + 0j),
    ("FM", lambda rng: np.exp(4j * np.sin(np.arange(COUNT) * 0.04))),
    ("OFDM", lambda rng: ofdm(rng, COUNT, 1024, 100, 256)),
    ("OFDM", lambda rng: ofdm(rng, COUNT, 8192, 1700, 1024)),
    ("OFDM", wifi_packets),
    ("chirp", lambda rng: np.exp(2j * np.pi * np.cumsum((np.arange(COUNT) / 2000 % 1 - 0.5) * 0.06))),
    ("MFSK", lambda rng: fsk(rng, COUNT, 100, 1, 8)),
    ("unknown", lambda rng: np.fft.ifft(np.fft.fft(noise(rng, COUNT)) * (np.abs(np.fft.fftfreq(COUNT)) < 0.04))),
]


@pytest.mark.parametrize(("label", "make"), SIGNALS)
def test_labels(rng, label, make):
    results = amr.scan(noise(rng, COUNT) + placed(make(rng), 0.17, 0.07, 22), 1e6)
    assert max(results, key=lambda result: 10 ** (result["power_db"] / 10) * result["duration"])["label"] == label


def dense_result(rng, side, snr_db):
    (result,) = amr.scan(noise(rng, COUNT) + placed(qam(rng, side), 0.17, 0.07, snr_db), 1e6)
    return result


def test_256qam_is_named_and_a_denser_constellation_is_unknown(rng):
    assert [dense_result(rng, side, 36)["label"] for side in (16, 32)] == ["256QAM", "unknown"]


def test_the_confidence_shows_where_the_snr_cannot_separate_two_orders(rng):
    result = dense_result(rng, 16, 12)
    assert result["label"].endswith("QAM") and result["confidence"] < 0.9


def test_overdriven_ook_near_dc(rng):
    samples = noise(rng, COUNT) + placed(ook(rng, COUNT, 400), 0.015, 1, 35)
    results = amr.scan(samples.real.clip(-12, 12) + 1j * samples.imag.clip(-12, 12) + 2, 1e6)
    assert max(results, key=lambda result: result["power_db"])["label"] == "OOK"


RECEIVER_NOISE = {
    "coarse": lambda noise: np.round(noise * 0.5),
    "clipped": lambda noise: noise.real.clip(-0.7, 0.7) + 1j * noise.imag.clip(-0.7, 0.7),
    "gain step": lambda noise: noise * np.where(np.arange(COUNT) > 200_000, 3, 1),
    "settling DC": lambda noise: noise + 30 * np.exp(-np.arange(COUNT) / 8000),
    "spur": lambda noise: noise + 0.3 * tone(COUNT, -0.1),
}


@pytest.mark.parametrize("fault", RECEIVER_NOISE)
def test_a_receivers_own_noise_gets_no_modulation(rng, fault):
    labels = [result["label"] for result in amr.scan(RECEIVER_NOISE[fault](noise(rng, COUNT)), 1e6)]
    assert set(labels) - {"unknown"} == ({"carrier"} if fault == "spur" else set())
