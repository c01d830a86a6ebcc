"""Each modulator, checked by demodulating what it makes."""

import numpy as np
import pytest
from scipy.signal import correlate, resample_poly

from gnuradio.amr.training.synth.modulations import MODULATIONS
from gnuradio.amr.training.synth.strangers import HELD_OUT, TAUGHT

SEEDS = range(6)
MODULATORS = {label: modulation.modulator for label, modulation in MODULATIONS.items()} | HELD_OUT
POINTS = {"BPSK": 2, "QPSK": 4, "PI4DQPSK": 8, "8PSK": 8, "16APSK": 16, "32APSK": 32}
POINTS |= {f"{order}QAM": order for order in (16, 32, 64, 128, 256)}


def made(label, seed, cycles=3000):
    waveform = MODULATORS[label](np.random.default_rng(seed), cycles)
    return waveform, waveform.samples


def likeness(received, sent):
    """The correlation coefficient at the best delay."""
    received, sent = received - received.mean(), sent - sent.mean()
    return np.abs(correlate(received, sent)).max() / np.linalg.norm(received) / np.linalg.norm(sent)


def frequency(samples):
    return np.angle(samples[1:] * samples[:-1].conj()) / (2 * np.pi)


def delay(taps, sps):
    """Samples that shaping leaves out at the start."""
    return (-(-len(taps) // sps) - 1) // 2 * sps


def at_symbols(series, waveform, sps):
    """The series in the middle of each symbol's pulse."""
    taps = waveform.details["taps"]
    return series[(len(taps) - 1) // 2 - delay(taps, sps) :: sps][: len(waveform.details["sent"]) - 2]


def nearest(values, points):
    return points[np.abs(values[:, None] - points).argmin(axis=1)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("label", [*POINTS, "OQPSK"])
def test_constellations_demodulate_without_error(label, seed):
    waveform, samples = made(label, seed, 9000)
    sent, taps = waveform.details["sent"], waveform.details["taps"]
    step, count = round(1 / waveform.symbol_rate) // (2 if label == "OQPSK" else 1), 120
    # A least-squares receiver that knows only the pulse.
    pulses = np.array([np.convolve(np.arange(count * step) == step * index, taps) for index in range(count)])
    known = (count - 30) * step
    received = np.linalg.lstsq(pulses[:, delay(taps, step) :][:, :known].T, samples[:known], rcond=1e-6)[0][:40]
    points = np.unique(sent.round(3) + 0.0)
    np.testing.assert_allclose(nearest(received, points), sent[:40], atol=2e-3)
    if label == "OQPSK":
        assert not sent[::2].imag.any() and not sent[1::2].real.any()
    else:
        assert len(points) in (POINTS[label], POINTS[label] + 4 * (POINTS[label] >= 8))  # headers are QPSK
    if label == "PI4DQPSK":
        np.testing.assert_allclose((sent[1:] / sent[:-1]) ** 4, -1, atol=1e-3)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("label", "order"), [("2FSK", 2), ("MSK", 2), ("4FSK", 4), ("MFSK", None)])
def test_a_discriminator_recovers_the_symbols_and_the_index(label, order, seed):
    waveform, samples = made(label, seed)
    sps, index = round(1 / waveform.symbol_rate), waveform.details["index"]
    levels = at_symbols(frequency(samples), waveform, sps) * 2 * sps / index
    sent = waveform.details["sent"][: len(levels)]
    np.testing.assert_allclose(np.abs(samples), 1, atol=0.7 if label == "MFSK" else 1e-3)  # its tones may swell
    assert len(set(sent) - {0}) == order if order else len(set(sent) - {0}) > 4
    assert np.corrcoef(levels, sent)[0, 1] > 0.9
    assert 0.55 < levels @ sent / (sent @ sent) < 1.35  # smoothing and pre-emphasis move it
    assert (abs(index - 0.5) <= 0.02) == (label == "MSK") or order != 2


@pytest.mark.parametrize("seed", SEEDS)
def test_an_envelope_detector_recovers_ook(seed):
    waveform, samples = made("OOK", seed)
    levels = at_symbols(np.abs(samples), waveform, round(1 / waveform.symbol_rate))
    assert np.corrcoef(levels, np.abs(waveform.details["sent"][: len(levels)]))[0, 1] > 0.9


def product_detector(samples, details):
    upper = samples.conj() if details["lower"] else samples
    return (upper * np.exp(2j * np.pi * details["shift"] * np.arange(len(upper)))).real


DETECTORS = {
    "AM": lambda samples, _: samples.real,
    "SSB": product_detector,
    "FM": lambda samples, _: frequency(samples),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("label", DETECTORS)
def test_analogue_messages_come_back(label, seed):
    waveform, samples = made(label, seed)
    sent = resample_poly(waveform.details["sent"], waveform.details.get("factor", 1), 1)
    assert likeness(DETECTORS[label](samples, waveform.details), sent) > 0.95


@pytest.mark.parametrize("seed", SEEDS)
def test_ofdm_subcarriers_come_back_from_behind_the_prefix(seed):
    waveform, samples = made("OFDM", seed)
    sent, prefix, size = (waveform.details[key] for key in ("sent", "prefix", "size"))
    symbols = samples.reshape(len(sent), size + prefix)
    np.testing.assert_allclose(
        np.fft.fft(symbols[:, prefix:])[:, -(half := sent.shape[1] // 2) :], sent[:, :half], atol=1e-3
    )
    np.testing.assert_allclose(symbols[:, prefix // 2 : prefix], symbols[:, prefix // 2 - prefix :], atol=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_chirp_sweeps_its_band_at_one_rate(seed):
    waveform, samples = made("chirp", seed)
    sweep = frequency(samples.astype(complex)) / waveform.bandwidth
    assert np.ptp(sweep) == pytest.approx(1, abs=0.03)
    speed = np.abs(sweep[4:] - sweep[:-4])
    assert np.quantile(speed, 0.15) == pytest.approx(np.quantile(speed, 0.85), rel=0.1)


@pytest.mark.parametrize("seed", SEEDS)
def test_pm_keeps_a_carrier_at_a_constant_envelope(seed):
    _, samples = made("PM", seed)
    np.testing.assert_allclose(np.abs(samples), 1, atol=1e-3)
    assert 0.05 < abs(samples.mean()) ** 2 < 0.95


@pytest.mark.parametrize("seed", SEEDS)
def test_8vsb_has_its_pilot_at_one_edge(seed):
    waveform, samples = made("8VSB", seed)
    pilot = np.fft.fftfreq(len(samples))[np.abs(np.fft.fft(samples)).argmax()]
    assert abs(pilot) == pytest.approx(waveform.symbol_rate / 4, rel=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_pulses_are_mostly_silence(seed):
    assert 0 < np.mean(made("pulse", seed)[1] != 0) < 0.25


def test_a_carrier_is_constant():
    np.testing.assert_array_equal(made("carrier", 0)[1], 1)


@pytest.mark.parametrize("modulator", [*MODULATORS.values(), *TAUGHT])
def test_the_nominal_bandwidth_holds_the_power(modulator):
    least = 0.6 if modulator is MODULATORS["SSB"] else 0.78  # a deep voice leaks through the low edge of its filter
    for seed in SEEDS:
        waveform = modulator(np.random.default_rng(seed), 3000)
        power = np.abs(np.fft.fft(waveform.samples)) ** 2
        assert power[np.abs(np.fft.fftfreq(len(power))) <= waveform.bandwidth / 2].sum() > least * power.sum()
