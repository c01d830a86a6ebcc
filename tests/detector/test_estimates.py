import numpy as np
import pytest
from radio import fsk, noise, ook, placed, psk, shaped

from gnuradio.amr.dsp.detector import Detector
from gnuradio.amr.dsp.parameters import DetectedSignal

COUNT, SPS = 200_000, 40


def oqpsk(rng):
    across, up = (shaped(rng.choice([-1, 1], COUNT // SPS), SPS, 0.5) for _ in range(2))
    return across + 1j * np.roll(up, SPS // 2)


SIGNALS = {
    "QPSK": lambda rng: psk(rng, COUNT, SPS),
    "BPSK": lambda rng: np.repeat(rng.choice([-1, 1], COUNT // SPS), SPS) + 0j,
    "OQPSK": oqpsk,
    "MSK": lambda rng: fsk(rng, COUNT, SPS, 0.5),
    "2FSK": lambda rng: fsk(rng, COUNT, SPS, 3),
    "4FSK": lambda rng: fsk(rng, COUNT, SPS, 0.7, 4),
    "OOK": lambda rng: ook(rng, COUNT, SPS),
}


def parameters(rng, sent, label):
    signal = DetectedSignal()
    for tag, frame in Detector(sample_rate=1e6).frames(noise(rng, COUNT) + placed(sent, 0.1, 0.05, 18)):
        signal.add(tag, frame)
    return signal.parameters(tag, label)


@pytest.mark.parametrize("label", SIGNALS)
def test_symbol_rate(rng, label):
    assert parameters(rng, SIGNALS[label](rng), label)["symbol_rate"] == pytest.approx(1e6 / SPS, rel=0.005)


def test_no_clock_gives_no_symbol_rate(rng):
    hiss = np.fft.ifft(np.fft.fft(noise(rng, COUNT)) * (np.abs(np.fft.fftfreq(COUNT)) < 0.025))
    assert parameters(rng, hiss, None)["symbol_rate"] is None


def test_half_power_bandwidth_of_root_raised_cosine_pulses_is_the_symbol_rate(rng):
    assert parameters(rng, psk(rng, COUNT, SPS), "QPSK")["bandwidth_3db"] == pytest.approx(1e6 / SPS, rel=0.06)
