import numpy as np
import pytest
from scipy import signal

from gnuradio.amr.cli.main import main
from gnuradio.amr.training.dataset import read_hdf5
from gnuradio.amr.training.hybrid14.dataset import FRAME_LENGTH, SETTLING, make_cell, received
from gnuradio.amr.training.hybrid14.left_out import LEFT_OUT
from gnuradio.amr.training.synth.tuned import OFDM_SIZES, RUN, SPS, TRANSMITTERS
from gnuradio.filter import firdes

RATE = 200e3


def sent(label, rng, count=12):
    return [TRANSMITTERS[label](rng)[SETTLING : SETTLING + FRAME_LENGTH] for _ in range(count)]


def frequency(samples):
    return np.angle(samples[1:] * samples[:-1].conj()) / (2 * np.pi) * RATE


def complex_frames(data):
    return data.frames[:, 0].astype(float) + 1j * data.frames[:, 1].astype(float)


def test_a_seed_gives_the_same_file_whatever_the_workers(tmp_path):
    for name, seed, workers in [("a", "4", "1"), ("b", "4", "2"), ("c", "5", "2")]:
        options = ["--per-cell", "3", "--seed", seed, "--workers", workers, "--channel", "mixed"]
        assert main(["generate", "hybrid14", str(tmp_path / name), *options]) == 0
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    first, other = read_hdf5(tmp_path / "a"), read_hdf5(tmp_path / "c")
    assert first.frames.shape == (14 * 7 * 3, 2, 4096) and set(first.snr) == set(range(-5, 30, 5))
    assert len({*first.columns["seed"], *other.columns["seed"]}) == 2 * len(first)
    assert np.mean(np.abs(complex_frames(first)) ** 2, axis=1) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("snr", [-5, 10, 25])
@pytest.mark.parametrize("label", ["AM", "SSB"])
def test_the_snr_measured_from_the_spectrum_is_the_stated_one(rng, label, snr):
    data = make_cell(label, snr, 40, rng)
    frequencies, density = signal.welch(complex_frames(data), nperseg=256, return_onesided=False, detrend=False)
    noise = density[:, np.abs(frequencies) > 0.25].mean()
    assert 10 * np.log10((1 - noise) / noise) == pytest.approx(snr, abs=0.2)
    assert data.columns["measured_snr"] == pytest.approx(snr, abs=0.3)


@pytest.mark.parametrize(("channel", "spread"), [("awgn", 0), ("rayleigh", 1), ("rician", 0.423), ("mixed", 0.474)])
def test_fading_keeps_the_mean_power_and_has_its_channels_spread(rng, channel, spread):
    """The variance of the power is (1 + 2K) ÷ (1 + K)²."""
    run = np.ones(RUN, np.complex64)
    powers = np.array([abs(received(run, 0, channel, rng)[0][0]) ** 2 for _ in range(3000)])
    assert (powers.mean(), powers.var()) == pytest.approx((1, spread), rel=0.12, abs=1e-3)


@pytest.mark.parametrize(("label", "points"), [("OOK", 2), ("BPSK", 2), ("QPSK", 4), ("8PSK", 8), ("16QAM", 16)])
def test_constellations_come_back_through_a_matched_filter(rng, label, points):
    taps = np.array(firdes.root_raised_cosine(1, SPS, 1, 0.35, 201))
    symbols = np.convolve(TRANSMITTERS[label](rng, roll_offs={0.35: 1}), taps)[100 + 10 * SPS :: SPS][:250]
    symbols = symbols / np.abs(symbols).max()
    is_first_of_its_kind = ~np.tril(np.abs(symbols[:, None] - symbols) < 0.06, -1).any(axis=1)
    assert is_first_of_its_kind.sum() == points


@pytest.mark.parametrize(("label", "order"), [("2FSK", 2), ("4FSK", 4)])
def test_tones_are_evenly_spaced_and_last_a_symbol(rng, label, order):
    runs = [np.r_[0, frequency(TRANSMITTERS[label](rng))].reshape(-1, SPS)[:, 1:] for _ in range(16)]
    sharp = [tones for tones in runs if np.ptp(tones, axis=1).max() < 50]
    assert len(sharp) >= 8
    for tones in sharp:
        steps = np.diff(np.sort(tones[:, 0]))
        assert steps[steps > 100] == pytest.approx([steps.max()] * (order - 1), rel=0.02) and steps.max() > 2400


def test_dsss_repeats_an_m_sequence_of_31_chips(rng):
    square = next(run for run in sent("DSSS", rng) if np.abs(run).std() < 1e-3)
    chips = square[-SETTLING % (31 * 4) :: 4][: 31 * 30].reshape(-1, 31)
    assert np.abs(chips @ chips[0].conj()) == pytest.approx(31)
    assert [chips[0].conj() @ np.roll(chips[0], lag) for lag in range(1, 31)] == pytest.approx([-1] * 30, abs=1e-4)


def test_fhss_hops_every_eight_symbols(rng):
    for run in [TRANSMITTERS["FHSS"](rng) for _ in range(6)]:
        dwells = np.r_[0, frequency(run)].reshape(-1, 8, SPS)[:, :, 5]
        assert np.ptp(dwells, axis=1).max() < 10.1e3 and np.ptp(dwells) > 40e3


def test_analogue_signals_have_their_envelopes_and_sidebands(rng):
    assert all(np.abs(run).std() < 1e-3 for label in ("FM", "chirp") for run in sent(label, rng))
    assert all(abs(run.mean()) ** 2 > 0.6 * np.mean(np.abs(run) ** 2) for run in sent("AM", rng))
    halves = np.abs(np.fft.fft(sent("SSB", rng) * np.hanning(4096))).reshape(-1, 2, 2048) ** 2
    upper = halves[:, 0].sum(axis=1) / halves.sum(axis=(1, 2))
    assert np.all(np.abs(upper - 0.5) > 0.47) and 0 < np.mean(upper > 0.5) < 1


def test_ofdm_has_its_cyclic_prefix(rng):
    for run in [TRANSMITTERS["OFDM"](rng) for _ in range(8)]:
        layouts = [(run.reshape(-1, size + prefix), size, prefix) for size, prefix in OFDM_SIZES]
        assert sum(np.allclose(rows[:, :prefix], rows[:, size:], atol=1e-6) for rows, size, prefix in layouts) == 1


@pytest.mark.parametrize("label", TRANSMITTERS)
def test_every_kind_of_transmission_can_be_made(rng, label):
    assert np.isfinite(make_cell(label, 0, 80, rng).frames).all()


def test_left_out_modulations_are_not_classes_and_can_be_made(rng):
    assert not set(LEFT_OUT) & set(TRANSMITTERS)
    for label in LEFT_OUT:
        assert np.isfinite(make_cell(label, 10, 2, rng, transmitters=LEFT_OUT).frames).all()
