"""Measurements of signals from `radio`, which shares nothing with the demodulators or the generator."""

import numpy as np
import pytest
from radio import am, fsk, noise, ofdm, placed, psk, shaped, tone
from scipy import signal

from gnuradio.amr.demod import line_codes
from gnuradio.amr.demod.bits import bits
from gnuradio.amr.demod.measure import measure
from gnuradio.amr.detect.occupancy import occupied, spectrum
from gnuradio.amr.dsp.cutter import Piece
from gnuradio.amr.inference.inspection import inspect_signal

RATE, COUNT = 48e3, 60_000


def heard(rng, sent, snr_db=18, label="unknown"):
    band = occupied(spectrum(sent.astype(np.complex64), 0.1))
    samples = (placed(sent, 0, band.width, snr_db) + noise(rng, len(sent))).astype(np.complex64)
    result = {"start": 0, "duration": len(sent) / RATE, "frequency": band.centre * RATE, "bandwidth": band.width * RATE}
    result |= {"power_db": 0, "snr_db": snr_db, "label": label, "symbol_rate": None}
    return Piece(result, samples, RATE, 0, 0, True)


def fm(message, deviation):
    return np.exp(2j * np.pi * deviation / RATE * np.cumsum(message))


def rtty(rng):
    halves = np.repeat(rng.choice([-1, 1], (50, 8)), 2, axis=1)[:, :15]
    halves[:, :2], halves[:, 12:] = -1, 1
    return fm(np.repeat(halves.ravel(), 480), 225)


def voice(rng):
    """The harmonics of a pitch that glides, from 300 Hz to 3 kHz above the carrier."""
    pitch = np.interp(np.arange(2 * COUNT), np.linspace(0, 2 * COUNT, 12), rng.uniform(100, 200, 12))
    harmonics = np.arange(1, 30)[:, None]
    gains = (harmonics * pitch > 300) * (harmonics * pitch < 3000) / harmonics**0.5
    return (gains * np.exp(2j * np.pi * (harmonics * np.cumsum(pitch) / RATE + rng.random((29, 1))))).sum(axis=0)


def lora(rng):
    sweeps = (np.arange(1024) / 1024 + rng.integers(256, size=(50, 1)) / 256) % 1 - 0.5
    return fm(sweeps.ravel(), RATE / 4)


def manchester(data):
    return np.column_stack([1 - data, data]).ravel()


TIMES = np.arange(COUNT) / RATE
CASES = {
    "4FSK": (lambda rng: fsk(rng, COUNT, 10, 0.27, 4), 4800, {"tones": 4, "deviation": 1944}),
    "8FSK": (lambda rng: fsk(rng, COUNT, 96, 1, 8), 500, {"tones": 8, "tone_spacing": 500}),
    "RTTY": (rtty, 50, {"tones": 2, "deviation": 225}),
    "filtered FSK": (
        lambda rng: signal.oaconvolve(fsk(rng, 4 * COUNT, 960, 3.4), signal.firwin(4001, 130, fs=RATE)),
        50,
        {},
    ),
    "QPSK": (lambda rng: shaped(1j ** rng.integers(4, size=6000), 10, 0.5), 4800, {"roll_off": 0.5}),
    "BPSK at two samples": (lambda rng: psk(rng, 8000, 2, 2), 24_000, {"roll_off": 0.35}),
    "OOK": (lambda rng: np.repeat(manchester(rng.integers(2, size=600)), 40) + 0j, 1200, {"line_code": "Manchester"}),
    "OFDM": (
        lambda rng: ofdm(rng, COUNT, 256, 100, 32),
        None,
        {"subcarrier_spacing": 187.5, "cyclic_prefix": 32 / RATE},
    ),
    "LoRa": (lora, None, {"spreading_factor": 8}),
    "FM": (
        lambda _: fm(np.sin(2000 * np.pi * TIMES) + 0.2 * np.sin(177 * np.pi * TIMES), 2500),
        None,
        {"ctcss": 88.5, "deviation": 3000},
    ),
    "AFSK on FM": (lambda rng: fm((fsk(rng, COUNT, 40, 5 / 6) * tone(COUNT, 1700 / RATE)).real, 3000), None, {}),
    "AM": (lambda rng: am(rng, COUNT, 0.06), None, {}),
    "upper sideband": (voice, None, {"sideband": "upper"}),
    "lower sideband": (lambda rng: voice(rng).conj(), None, {"sideband": "lower"}),
    "drifting carrier": (lambda _: fm(TIMES, 3), None, {"drift": 3}),
}


@pytest.mark.parametrize("name", CASES)
def test_what_is_measured(rng, name):
    make, symbol_rate, details = CASES[name]
    found = measure(heard(rng, make(rng)).probe())
    assert found.symbol_rate == (symbol_rate and pytest.approx(symbol_rate, rel=1e-3))
    for key, value in details.items():
        tolerance = 0.06 if key == "roll_off" else 0.03
        assert found.details[key] == (value if isinstance(value, str) else pytest.approx(value, rel=tolerance))


def test_noise_has_nothing_to_measure(rng):
    found = measure(heard(rng, signal.resample(noise(rng, 9000), 45_000)).probe())
    assert (found.kind, found.symbol_rate, found.details) == (None, None, {})


def test_inspection_finds_the_frame_the_constellation_and_its_error(rng):
    frames = rng.choice([-3, -1, 1, 3], (30, 200, 2)) @ [1, 1j]
    frames[:, :40] = frames[0, :40]
    inspection = inspect_signal(heard(rng, shaped(frames.ravel(), 8), 24))
    assert inspection.lock.name == "16QAM"
    assert inspection.result["details"]["frame_period"] == pytest.approx(200 * 8 / RATE, rel=1e-3)
    assert inspection.result["details"]["evm_db"] == pytest.approx(-24.7, abs=1)


def test_each_burst_gives_its_own_bits(rng):
    sent = rng.integers(2, size=(3, 400))
    bursts = [np.pad(fm(np.repeat(2 * burst - 1, 20), 1500), 3000) for burst in sent]
    found = list(bits(heard(rng, np.concatenate(bursts)).probe()))
    assert [is_new for is_new, _ in found] == [True] * 3
    assert all(bytes(burst[2:-2].tolist()) in bytes(got) for burst, (_, got) in zip(sent, found, strict=True))


@pytest.mark.parametrize(
    ("code", "chips"),
    [
        ("manchester", manchester),
        ("pwm", lambda data: np.concatenate([[1, 1, 1, 0] if bit else [1, 0, 0, 0] for bit in data])),
        ("ppm", lambda data: np.concatenate([[1, 0, 0, 0, 0] if bit else [1, 0, 0] for bit in data] + [[1]])),
    ],
)
def test_a_line_code_is_recognised_and_undone(rng, code, chips):
    data = rng.integers(2, size=200)
    ((_, got),) = bits(heard(rng, np.pad(np.repeat(chips(data), 30), 900) + 0j).probe(), "auto")
    assert bytes(data[1:-1].tolist()) in bytes(got)
    assert np.array_equal(line_codes.DECODERS[code](chips(data).astype(np.uint8)), data)
