import numpy as np
import pytest
from radio import noise, tone

from gnuradio.amr.dsp.cutter import Stretch, cut, cut_signals, joined
from gnuradio.amr.dsp.detector import Retune
from gnuradio.amr.dsp.resampler import Resampler


def signal(start, duration, frequency, bandwidth=10e3, number=0):
    return {"signal_id": number, "start": start, "duration": duration, "frequency": frequency, "bandwidth": bandwidth}


@pytest.mark.parametrize(("out_rate", "width"), [(48e3, 20e3), (1e6, 100e3), (2.5e6, 1e6), (400, 200), (44_100, 9e3)])
def test_a_tone_keeps_its_level_phase_and_time_whatever_the_chunks(out_rate, width):
    offset, count = width / 7, 1_500_000 if out_rate < 1e3 else 200_000
    samples = (tone(count, (123_456.7 + offset) / 1e6) + tone(count, -0.4) * (width < 1e6)).astype(np.complex64)
    resampler = Resampler(1e6, out_rate, 123_456.7, width)
    parts = [resampler.push(chunk) for chunk in np.split(samples, [1, 1000, 77_777])]
    got = np.concatenate([*parts, resampler.push(samples[:0], is_last=True)])
    assert resampler.rate == pytest.approx(out_rate, rel=1e-5) and abs(len(got) - count * out_rate / 1e6) <= 2
    middle = slice(len(got) // 4, -len(got) // 4)
    assert np.abs(got - tone(len(got), offset / resampler.rate))[middle].max() < 0.01


def test_a_cut_has_the_whole_signal_and_its_margins(rng):
    samples = noise(rng, 300_000) / 100 + np.pad(tone(100_000, 0.2), 100_000)
    piece = cut(signal(0.1, 0.1, 5.2e6), Stretch(samples, 0.0, 1e6, 5e6))
    on = piece.start + np.flatnonzero(np.abs(piece.samples) > 0.5) / piece.sample_rate
    assert (piece.start, on[0], on[-1], piece.end) == pytest.approx((0.08, 0.1, 0.2, 0.22), abs=1e-4)


def test_no_cut_reaches_across_a_retune():
    chunks = [tone(50_000, 0.1), Retune(center_freq=1e6), *np.split(2 * tone(50_000, -0.1), 5)]
    wanted = [signal(0.03, 0.02, 100e3), signal(0.05, 0.02, 900e3, number=1)]
    pieces = list(cut_signals(wanted, chunks, 1e6, 0.0))
    first, second = (joined([piece for piece in pieces if piece.signal is each]) for each in wanted)
    assert (first.end, second.start) == pytest.approx((0.05, 0.05), abs=1e-4)
    assert [np.median(np.abs(each.samples)) for each in (first, second)] == pytest.approx([1, 2], abs=0.01)
