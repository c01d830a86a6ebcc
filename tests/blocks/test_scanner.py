import pytest
from comparing import like
from radio import noise, results_of, three_signals

from gnuradio import amr


def finals(samples, **options):
    results = results_of(samples, amr.scanner(sample_rate=1e6, center_freq=433e6), **options)
    return sorted((result for result in results if result["final"]), key=lambda result: result["start"])


def test_each_signal_is_named_once_even_at_the_end_of_the_stream(rng):
    found = [(result["label"], round(result["frequency"], -4)) for result in finals(three_signals(rng))]
    assert found == [("QPSK", 432.7e6), ("2FSK", 433.1e6), ("OOK", 433.35e6)]


@pytest.mark.parametrize("most_items", [None, 500])
def test_it_agrees_with_scan_over_an_array_whatever_the_chunk_size(rng, most_items):
    samples = three_signals(rng)
    expected = amr.scan(samples, 1e6, center_freq=433e6)
    assert finals(samples, most_items=most_items) == [like(result) for result in expected]


def test_noise_yields_nothing(rng):
    assert finals(noise(rng, 500_000)) == []


@pytest.mark.parametrize(
    ("setting", "message"), [({"model": "feild"}, "no model"), ({"min_bandwidth": -1}, "min_bandwidth")]
)
def test_bad_configuration_gives_the_remedy(setting, message):
    with pytest.raises(amr.AmrError, match=message):
        amr.scanner(**setting)


def test_the_classifier_s_thresholds_are_forwarded(rng):
    samples, scanner = three_signals(rng), amr.scanner(reject_threshold=1.0)
    assert {result["label"] for result in results_of(samples, scanner)} == {"unknown"}
    scanner = amr.scanner(reject_threshold=1.0)
    scanner.set_reject_threshold(None), scanner.set_novelty_threshold(1.0), scanner.set_expert_threshold(-1.0)
    assert {result["path"] for result in results_of(samples, scanner) if result["final"]} == {"expert"}
