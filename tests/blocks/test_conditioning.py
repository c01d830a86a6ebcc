"""The classifier blocks bring a signal to the form that their model was trained on."""

import numpy as np
import pytest
from radio import framer, fsk, noise, ofdm, placed, psk, results_of, shaped, tone

from gnuradio import amr
from gnuradio.amr.dsp.conditioning import Form, carrier_line, conditioned, has_spreading_code
from gnuradio.amr.inference.continuity import Continuity
from gnuradio.amr.training.dataset import complex_frames
from gnuradio.amr.training.generation import recipe_module

COUNT = 8 * 4096
MODELS = ["field", "hybrid14", "rml2016"]
SIGNALS = {
    "BPSK": (lambda rng, sps: psk(rng, COUNT, sps, 2), {"BPSK"}),
    "QPSK": (lambda rng, sps: psk(rng, COUNT, sps), {"QPSK"}),
    "16QAM": (
        lambda rng, sps: shaped(rng.choice([-3, -1, 1, 3], (COUNT, 2)) @ [1, 1j], sps)[:COUNT],
        {"16QAM", "QAM16"},
    ),
    "MSK": (lambda rng, sps: fsk(rng, COUNT, sps, 0.5), {"MSK", "2FSK", "CPFSK"}),
}


@pytest.fixture(scope="module", params=MODELS)
def block(request):
    return (amr.dualbranch_classifier if request.param == "rml2016" else amr.hybrid_classifier)(request.param)


def labels(block, samples, **options):
    return [result["label"] for result in results_of(samples, framer(block), block, **options)]


@pytest.mark.parametrize(
    ("sps", "offset", "snr_db"), [(2, 0, np.inf), (4, 0.08, 22), (8, 0.002, np.inf), (13, -0.1, 22)]
)
@pytest.mark.parametrize("name", SIGNALS)
def test_any_oversampling_and_offset_with_noise_or_none(rng, block, name, sps, offset, snr_db):
    make, right = SIGNALS[name]
    samples = placed(make(rng, sps), offset, 1 / sps, 0) + noise(rng, COUNT) * 10 ** (-snr_db / 20)
    assert set(labels(block, samples)[1:]) <= right


def test_100_samples_a_symbol_once_enough_symbols_have_come(rng, block):
    count = 40 * 4096
    assert set(labels(block, placed(psk(rng, count, 100), 0.05, 0.0135, 20) + noise(rng, count))[16:]) == {"QPSK"}


def test_square_pulses_that_change_at_every_frames_edge(rng, block):
    samples = np.repeat(1j ** rng.integers(4, size=COUNT // 16), 16) * tone(COUNT, 0.01)
    assert set(labels(block, samples)[1:]) == {"QPSK"}


def test_a_new_signal_is_followed_whatever_the_chunk_size(rng, block):
    samples = np.r_[psk(rng, COUNT, 4, 2) * 4 * tone(COUNT, 0.2), psk(rng, COUNT, 10) * 10] + 0.1 * noise(
        rng, 2 * COUNT
    )
    found = labels(block, samples)
    assert found == ["BPSK"] * 8 + ["QPSK"] * 8 == labels(block, samples, most_items=1)


def test_a_tone_is_a_carrier_or_unknown(block):
    assert set(labels(block, tone(COUNT, 0.03))) == {"carrier" if "carrier" in block.labels else "unknown"}


def test_noiseless_ofdm_that_nearly_fills_the_band(rng, block):
    assert set(labels(block, ofdm(rng, COUNT, 64, 52, 16))) == {"OFDM" if "OFDM" in block.labels else "unknown"}


def test_noiseless_frames_are_named_one_by_one(rng):
    found = labels(amr.dualbranch_classifier(frames_per_result=1), psk(rng, COUNT, 8, 2))
    assert np.mean(np.array(found[16:]) == "BPSK") > 0.98


@pytest.mark.parametrize("model", MODELS[1:])
def test_behind_the_detector(rng, model):
    count, block = 200_000, amr.hybrid_classifier(model)
    air = placed(psk(rng, count, 13, 2), -0.2, 0.1, 22) + placed(psk(rng, count, 30), 0.3, 0.045, 22)
    results = results_of(air + noise(rng, count), amr.signal_detector(frame_length=block.frame_length), block)
    found = sorted((round(result["frequency"] / 1e5), result["label"]) for result in results if result["final"])
    assert found == [(-2, "BPSK"), (3, "QPSK")]


@pytest.mark.parametrize(("dataset", "each"), [("hybrid14", 6), ("rml2016", 30)])
def test_a_datasets_frames_keep_their_answers(rng, dataset, each):
    recipe, block = recipe_module(dataset).RECIPE, amr.hybrid_classifier(dataset, frames_per_result=1)
    cells = [recipe.make(label, snr, each, rng).frames for label in recipe.labels for snr in (0, 10)]
    frames = complex_frames(rng.permutation(np.concatenate(cells)))
    alone = [verdict["label"] for verdict in block.classifier.classify(frames)]
    assert np.mean(np.equal(labels(block, frames.ravel()), alone, dtype=object)) > 0.98


def test_a_stream_is_told_from_its_frames_in_another_order(rng):
    frames = (psk(rng, COUNT, 8) * 8 + 0.3 * noise(rng, COUNT)).reshape(-1, 128)
    assert Continuity().update(frames).all()
    assert not Continuity().update(rng.permutation(frames))[40:].any()


def test_conditioning_moves_resamples_and_fills_the_new_band_with_noise(rng):
    ready = conditioned(0.5 * tone(COUNT, 0.21) + noise(rng, COUNT), Form(0.2, 0.25, noise=1, added_noise=0.5))
    power, frequencies = np.abs(np.fft.fft(ready)) ** 2, np.fft.fftfreq(len(ready))
    assert frequencies[power.argmax()] == pytest.approx(0.01 / 4, abs=1e-5)
    assert np.median(power[np.abs(frequencies) > 0.2]) == pytest.approx(
        np.median(power[np.abs(frequencies) < 0.1]), rel=0.05
    )


@pytest.mark.parametrize("order", [2, 4, 8])
def test_the_carrier_of_psk(rng, order):
    samples = psk(rng, COUNT, 4, order) * 4 * tone(COUNT, 0.0031) + 0.05 * noise(rng, COUNT)
    assert carrier_line(samples, 0.01, (1, 2, 4, 8)) == pytest.approx(0.0031, abs=1e-5)
    assert carrier_line(noise(rng, COUNT), 0.01, (1, 2, 4, 8)) is None


def test_a_spreading_code_is_told_from_random_chips(rng):
    spread = np.kron(rng.choice([-1, 1], 33), rng.choice([-1, 1], 31))
    assert has_spreading_code(shaped(spread, 4), 1 / 4) and not has_spreading_code(psk(rng, 4096, 4, 2), 1 / 4)
