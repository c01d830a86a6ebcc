import numpy as np
import pytest
from radio import framer, noise, placed, psk, results_of, three_signals

from gnuradio import amr

RATE = 200e3


def measure(samples, **options):
    block = amr.param_extract(sample_rate=RATE, center_freq=1e6)
    return results_of(samples, framer(block), block, **options)


def tuned_qpsk(rng, frames):
    return noise(rng, 4096 * frames) + placed(psk(rng, 4096 * frames, 8), 0.1, 1.35 / 8, 20)


def test_estimates_match_what_was_sent(rng):
    results = measure(tuned_qpsk(rng, 10))
    typical = {key: np.median([result[key] for result in results]) for key in results[0] if results[0][key]}
    assert typical["frequency"] == pytest.approx(1.02e6, abs=300)
    assert typical["bandwidth_3db"] == pytest.approx(25e3, rel=0.1)
    assert typical["bandwidth"] == pytest.approx(1.17 * 25e3, rel=0.07)
    assert typical["power_db"] == pytest.approx(10 * np.log10(100 * 1.35 / 8), abs=0.3)
    assert typical["snr_db"] == pytest.approx(20.6, abs=1)
    assert typical["symbol_rate"] == pytest.approx(25e3, rel=0.005)


def test_the_spikes_of_noiseless_bpsk_do_not_pass_for_its_clock(rng):
    assert measure(psk(rng, 4096, 3, order=2))[0]["symbol_rate"] == pytest.approx(RATE / 3, rel=0.005)


@pytest.mark.parametrize("value", [0, np.nan, np.inf, None])
def test_frames_without_a_signal_give_finite_numbers_and_no_symbol_rate(rng, value):
    (result,) = measure(noise(rng, 4096) if value is None else np.full(4096, value))
    assert [result.pop(key) for key in ("symbol_rate", "time", "details")] == [None] * 3
    assert np.isfinite(list(result.values())).all()
    assert result["snr_db"] <= 0


def test_every_whole_frame_is_measured_whatever_the_chunk_size(rng):
    samples = tuned_qpsk(rng, 8)[:-100]
    results = measure(samples)
    assert [result["start"] for result in results] == pytest.approx(np.arange(7) * 4096 / RATE)
    assert measure(samples, most_items=1) == [pytest.approx(result) for result in results]


def test_detected_signals_keep_their_place_and_gain_a_symbol_rate(rng):
    results = results_of(three_signals(rng), amr.signal_detector(sample_rate=1e6), amr.param_extract())
    rates = {round(result["frequency"], -4): result["symbol_rate"] for result in results if result["final"]}
    assert rates == pytest.approx({-300e3: 62.5e3, 100e3: 20e3, 350e3: 10e3}, rel=0.005)


@pytest.mark.parametrize("setting", [{"sample_rate": -1}, {"frame_length": 0}, {"center_freq": np.inf}])
def test_bad_configuration_names_the_setting(setting):
    with pytest.raises(amr.AmrError, match=next(iter(setting))):
        amr.param_extract(**setting)
