import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from radio import framer, fsk, noise, placed, psk, results_of

from gnuradio import amr
from gnuradio.amr.dsp.detector import Detector, Retune
from gnuradio.amr.models.catalogue import WEIGHTS

FEWER = settings(max_examples=settings.default.max_examples // 3)
LENGTH = 40_000
ODD_VALUES = [np.nan, np.inf, -np.inf, complex(0, np.nan), 0, 1e-44, 1e-30, 1e11, 3e38]
generators = st.integers(0, 1 << 30).map(np.random.default_rng)


def scene(rng, count=LENGTH):
    burst = placed(fsk(rng, count // 3, 20, 1.0), 0.2, 0.1, 20, count // 2, count)
    return (noise(rng, count) + placed(psk(rng, count, 10), -0.2, 0.135, 20) + burst).astype(np.complex64)


def spoilt(samples, faults):
    samples = samples.copy()
    for first, count, value in faults:
        samples[first : first + count] = value
    return samples


faults = st.lists(st.tuples(st.integers(0, LENGTH), st.integers(1, 5000), st.sampled_from(ODD_VALUES)), max_size=3)


@FEWER
@given(generators, faults, st.lists(st.integers(0, LENGTH), max_size=8))
def test_frames_are_finite_and_do_not_depend_on_the_chunks(rng, faults, cuts):
    samples, detector = spoilt(scene(rng), faults), Detector(sample_rate=1e6)
    whole = detector.frames(samples)
    chunked = [frame for batch in detector.stream(np.split(samples, sorted(cuts))) for frame in batch]
    assert [tag for tag, _ in chunked] == [tag for tag, _ in whole]
    for (tag, frame), (_, again) in zip(whole, chunked, strict=True):
        numbers = [value for value in (tag | (tag["cues"] or {})).values() if isinstance(value, float)]
        assert np.isfinite([*numbers, *frame]).all() and np.array_equal(frame, again)
        assert 0 <= tag["start"] < tag["start"] + tag["duration"] <= LENGTH / 1e6 + 1e-9
    assert sorted(tag["signal_id"] for tag, _ in whole if tag["last"]) == sorted({tag["signal_id"] for tag, _ in whole})


@FEWER
@given(generators, faults)
def test_odd_samples_do_not_hide_a_later_signal(rng, faults):
    count = 400_000
    samples = noise(rng, count) + placed(psk(rng, 50_000, 10), -0.2, 0.135, 20, 330_000, count)
    tags = [tag for tag, _ in Detector(sample_rate=1.0).frames(spoilt(samples, faults)) if tag["last"]]
    later = [(tag["frequency"], tag["snr_db"] / 100) for tag in tags if tag["start"] + tag["duration"] > 100_000]
    assert later == [pytest.approx((-0.2, 0.2), abs=0.02)]


def test_times_stay_exact_past_two_to_the_32(rng):
    samples, detector = scene(rng), Detector(sample_rate=1.0)
    early = [tag["start"] for tag, _ in detector.frames(samples)]
    late = [tag["start"] for batch in detector.stream([Retune(gap=2.0**40), samples]) for tag, _ in batch]
    assert early and np.subtract(late, 2.0**40) == pytest.approx(early, abs=1e-3)


def non_signals(rng, count):
    hiss = noise(rng, count)
    yield from (np.full(count, value, np.complex64) for value in ODD_VALUES)
    yield from (hiss * scale for scale in (1e-44, 1e-38, 1e-22, 1e11, 1e19, 1e37))
    yield from (spoilt(hiss, [(count // 2, 1, value)]) for value in ODD_VALUES)
    yield from (spoilt(hiss, [(count // 2, count // 4, value)]) for value in (np.nan, 0, 3e38))


def named(results):
    json.dumps(results, allow_nan=False)
    return [result["label"] for result in results if result["label"] != "unknown"]


@pytest.mark.parametrize("count", [0, 1, 100, 3000])
def test_scan_names_nothing_where_there_is_no_signal(rng, count):
    found = [named(amr.scan(samples.astype(np.complex64), 1e6)) for samples in non_signals(rng, count)]
    assert found == [[]] * len(found)


@pytest.mark.parametrize(("period", "gap"), [(300, 100), (2000, 1000), (3000, 20), (6000, 3000), (100_000, 60_000)])
def test_noise_between_runs_of_nan_is_no_signal(rng, period, gap):
    assert amr.scan(np.where(np.arange(300_000) % period < gap, np.nan, noise(rng, 300_000)), 1e6) == []


def test_a_signal_soon_after_a_long_run_of_nan_is_named(rng):
    samples = np.r_[np.full(300_000, np.nan), scene(rng, 150_000)]
    assert sorted(named(amr.scan(samples, 1e6))) == ["2FSK", "QPSK"]


def test_no_amplitude_gives_a_wrong_label(rng):
    samples = scene(rng, 150_000)
    for exponent in [*range(-22, -12), *np.arange(10, 15, 0.25)]:
        assert set(named(amr.scan(samples * np.float32(10.0**exponent), 1e6))) <= {"QPSK", "2FSK"}, exponent


@pytest.mark.parametrize("model", [path.stem for path in WEIGHTS.glob("*.safetensors")])
def test_a_tuned_stream_names_no_broken_frame_and_recovers(rng, model):
    block = amr.hybrid_classifier(model, frames_per_result=1)
    good = psk(rng, block.frame_length, 8) + 0.03 * noise(rng, block.frame_length)
    broken = [np.full(len(good), value) for value in ODD_VALUES] + [spoilt(good, [(9, 1, np.nan)])] * (model != "field")
    broken.append(good * 1e-41)
    first, *between, last = results_of(np.concatenate([good, *broken, good]), framer(block), block)
    assert len(between) == len(broken) and named(between) == []
    assert {**last, "start": 0} == pytest.approx(first, abs=1e-3)
