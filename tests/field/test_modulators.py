"""Each modulator, checked by demodulating what its flowgraph makes."""

import numpy as np
import pytest
from scipy.signal import correlate, resample_poly

from gnuradio import blocks
from gnuradio.amr.training.synth.modulations import MODULATIONS
from gnuradio.amr.training.synth.strangers import DISTINCT, HELD_OUT, LOOK_ALIKES
from gnuradio.amr.training.flowgraph import run_chain

SEEDS = range(6)
POINTS = {"BPSK": 2, "QPSK": 4, "PI4DQPSK": 8, "8PSK": 8, "16QAM": 16, "64QAM": 64, "32APSK": 32}


def made(modulator, seed, cycles=3000):
    waveform = modulator(np.random.default_rng(seed), cycles)
    return waveform, run_chain(waveform.source, waveform.blocks or [blocks.copy(8)])


def likeness(received, sent):
    """The correlation coefficient at the best delay."""
    received, sent = received - received.mean(), sent - sent.mean()
    return np.abs(correlate(received, sent)).max() / np.linalg.norm(received) / np.linalg.norm(sent)


def frequency(samples):
    return np.angle(samples[1:] * samples[:-1].conj()) / (2 * np.pi)


def at_symbols(series, waveform, sps):
    """The series in the middle of each symbol's pulse."""
    return series[(len(waveform.details["taps"]) - 1) // 2 :: sps][: len(waveform.details["sent"]) - 14]


def nearest(values, points):
    return points[np.abs(values[:, None] - points).argmin(axis=1)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("label", [*POINTS, "OQPSK"])
def test_constellations_demodulate_without_error(label, seed):
    waveform, samples = made((MODULATIONS | HELD_OUT)[label], seed)
    sent, taps = waveform.details["sent"], waveform.details["taps"]
    step = round(1 / waveform.symbol_rate) // (2 if label == "OQPSK" else 1)
    # A least-squares receiver that knows only the pulse.
    count = 200
    pulses = np.array(
        [np.convolve(np.arange(count * step) == step * index, taps)[: count * step] for index in range(count)]
    )
    received = np.linalg.lstsq(pulses.T, samples[: count * step], rcond=1e-6)[0][:150]
    points = np.unique(sent.round(3) + 0.0)
    np.testing.assert_allclose(nearest(received, points), sent[:150], atol=2e-3)
    if label == "OQPSK":
        assert not sent[::2].imag.any() and not sent[1::2].real.any()
    else:
        assert len(points) == POINTS[label]
    if label == "PI4DQPSK":
        np.testing.assert_allclose((sent[1:] / sent[:-1]) ** 4, -1, atol=1e-3)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("label", "order"), [("2FSK", 2), ("MSK", 2), ("4FSK", 4), ("8FSK", 8)])
def test_a_discriminator_recovers_the_symbols_and_the_index(label, order, seed):
    waveform, samples = made((MODULATIONS | HELD_OUT)[label], seed)
    sps, index = round(1 / waveform.symbol_rate), waveform.details["index"]
    levels = at_symbols(frequency(samples), waveform, sps) * 2 * sps / index
    sent = waveform.details["sent"][: len(levels)]
    np.testing.assert_allclose(np.abs(samples), 1, atol=1e-3)
    assert len(set(sent) - {0}) == order
    assert np.corrcoef(levels, sent)[0, 1] > 0.9
    assert 0.55 < levels @ sent / (sent @ sent) < 1.35  # smoothing and pre-emphasis move it
    assert (abs(index - 0.5) <= 0.02) == (label == "MSK") or order > 2


@pytest.mark.parametrize("seed", SEEDS)
def test_an_envelope_detector_recovers_ook(seed):
    waveform, samples = made(MODULATIONS["OOK"], seed)
    levels = at_symbols(np.abs(samples), waveform, round(1 / waveform.symbol_rate))
    assert np.corrcoef(levels, np.abs(waveform.details["sent"][: len(levels)]))[0, 1] > 0.9


def product_detector(samples, details):
    upper = samples.conj() if details["lower"] else samples
    return (upper * np.exp(1j * details["shift"] * np.arange(len(upper)))).real


DETECTORS = {
    "AM": lambda samples, _: samples.real,
    "SSB": product_detector,
    "FM": lambda samples, _: frequency(samples),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("label", DETECTORS)
def test_analogue_messages_come_back(label, seed):
    waveform, samples = made(MODULATIONS[label], seed)
    sent = resample_poly(waveform.details["sent"], waveform.details["factor"], 1)
    assert likeness(DETECTORS[label](samples, waveform.details), sent) > 0.95


@pytest.mark.parametrize("seed", SEEDS)
def test_ofdm_subcarriers_come_back_from_behind_the_prefix(seed):
    waveform, samples = made(MODULATIONS["OFDM"], seed)
    sent, prefix = waveform.details["sent"], waveform.details["prefix"]
    symbols = samples[: len(sent) * (sent.shape[1] + prefix)].reshape(len(sent), -1)
    np.testing.assert_allclose(np.fft.fft(symbols[:, prefix:]), sent, atol=1e-3)
    np.testing.assert_allclose(symbols[:, prefix // 2 : prefix], symbols[:, prefix // 2 - prefix :], atol=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_chirp_sweeps_its_band_at_one_rate(seed):
    waveform, samples = made(MODULATIONS["chirp"], seed)
    sweep = frequency(samples.astype(complex)) / waveform.bandwidth
    assert np.ptp(sweep) == pytest.approx(1, abs=0.03)
    speed = np.abs(sweep[4:] - sweep[:-4])
    assert np.quantile(speed, 0.15) == pytest.approx(np.quantile(speed, 0.85), rel=0.1)


def test_a_carrier_is_constant():
    np.testing.assert_array_equal(made(MODULATIONS["carrier"], 0)[1], 1)


@pytest.mark.parametrize("modulator", [*MODULATIONS.values(), *HELD_OUT.values(), *DISTINCT, *LOOK_ALIKES])
def test_the_nominal_bandwidth_holds_the_power(modulator):
    for seed in SEEDS:
        waveform, samples = made(modulator, seed)
        power = np.abs(np.fft.fft(samples)) ** 2
        assert power[np.abs(np.fft.fftfreq(len(power))) <= waveform.bandwidth / 2].sum() > 0.78 * power.sum()
