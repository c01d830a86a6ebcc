"""Telling audio from I and Q, choosing a channel, and correcting a receiver."""

import json

import numpy as np
import pytest
import soundfile
from radio import am, noise, psk, tone

from gnuradio import amr
from gnuradio.amr.io.annotations import user_labels
from gnuradio.amr.io.recording import open_recording

COUNT, RATE, PITCH = 96_000, 48_000, 1500
AUDIO = 0.3 * tone(COUNT, PITCH / RATE).real


def strongest(recording):
    """The frequency and the power of the strongest line, and the share of the power that lies near it."""
    samples = np.concatenate(list(recording.chunks()))
    power = np.abs(np.fft.fft(samples * np.hanning(len(samples)))) ** 2
    frequencies = recording.center_freq + np.fft.fftfreq(len(samples), 1 / recording.sample_rate)
    peak = frequencies[power.argmax()]
    return peak, np.mean(np.abs(samples) ** 2), power[np.abs(frequencies - peak) < 10].sum() / power.sum()


@pytest.mark.parametrize(
    ("suffix", "subtype"),
    [("mp3", None), ("ogg", "VORBIS"), ("ogg", "OPUS"), ("au", "ULAW"), ("flac", None), ("wav", "IMA_ADPCM")],
)
@pytest.mark.parametrize("channels", [1, 2])
def test_audio_in_any_coding_keeps_its_pitch_and_power_and_has_no_glitch(tmp_path, suffix, subtype, channels):
    soundfile.write(path := tmp_path / f"a.{suffix}", np.outer(AUDIO, np.ones(channels)), RATE, subtype)
    pitch, power, share = strongest(open_recording(path))
    coded = np.mean(soundfile.read(path)[0] ** 2)
    assert (pitch, power) == (pytest.approx(PITCH, abs=1), pytest.approx(coded, rel=0.01)) and share > 0.998


@pytest.mark.parametrize(
    ("left", "right", "level"), [(1, 1, 1), (1, 0.5, 0.75), (1, -1, 1), (1, 0, 1), (0, 1, 1), (0.1, 1, 1)]
)
def test_one_sound_in_two_channels_with_their_own_hiss_is_audio(tmp_path, rng, left, right, level):
    sound = np.outer(AUDIO, [left, right]) + rng.normal(1e-3, 3e-3, (COUNT, 2))
    soundfile.write(tmp_path / "a.wav", sound, RATE)
    pitch, power, share = strongest(open_recording(tmp_path / "a.wav"))
    assert (pitch, power) == (pytest.approx(PITCH), pytest.approx(0.045 * level**2, rel=0.02)) and share > 0.99


def test_audio_that_begins_late_in_a_long_file(tmp_path, rng):
    sound = rng.integers(-9, 10, (50 * COUNT, 2), np.int16)
    sound[-2 * COUNT : -COUNT] += (AUDIO[:, None] * 2**15).astype(np.int16)
    soundfile.write(tmp_path / "a.wav", sound, RATE)
    assert not open_recording(tmp_path / "a.wav").span.format.is_complex


@pytest.mark.parametrize("make", [lambda rng: psk(rng, COUNT, 16, order=2) * 4, lambda rng: am(rng, COUNT, 0.05) / 4])
def test_a_real_modulation_at_the_very_centre_is_still_i_and_q(tmp_path, rng, make):
    samples = (make(rng) * np.exp(0.2j) + noise(rng, COUNT) / 500).astype(np.complex64)
    soundfile.write(tmp_path / "a.wav", samples.view(np.float32).reshape(-1, 2), RATE, "FLOAT")
    np.testing.assert_array_equal(np.concatenate(list(open_recording(tmp_path / "a.wav").chunks())), samples)


def test_a_side_can_be_chosen_and_taken_as_a_lower_sideband(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.stack([AUDIO, 0.3 * tone(COUNT, 0.1).real], axis=1), RATE)
    assert strongest(open_recording(tmp_path / "a.wav", channel=1))[0] == pytest.approx(4800)
    lower = open_recording(tmp_path / "a.wav", center_freq=7.1e6, channel=0, swap_iq=True)
    assert strongest(lower)[0] == pytest.approx(7.1e6 - PITCH, abs=1)


@pytest.mark.parametrize("name", ["a.sigmf-meta", "a_IQ.wav", "a.npy"])
def test_each_of_several_channels(tmp_path, name):
    channels = np.stack([tone(COUNT, 0.1), tone(COUNT, -0.2), tone(COUNT, 0.3)], axis=1).astype(np.complex64)
    if name == "a.sigmf-meta":
        channels.tofile(tmp_path / "a.sigmf-data")
        (tmp_path / name).write_text(json.dumps({"global": {"core:datatype": "cf32_le", "core:num_channels": 3}}))
    elif name == "a.npy":
        np.save(tmp_path / name, channels.T.copy())
    else:
        soundfile.write(tmp_path / name, channels.view(np.float32), RATE, "FLOAT")
    assert "has 3 channels, and this is channel 0" in open_recording(tmp_path / name, RATE).span.notes[0]
    for channel in (None, 1, 2):
        block = amr.recording_source(tmp_path / name, RATE, channel=channel)
        np.testing.assert_array_equal(np.concatenate(list(block.recording.chunks())), channels[:, channel or 0])
    with pytest.raises(amr.AmrError, match="no channel 3; it has 3"):
        open_recording(tmp_path / name, RATE, channel=3)


def test_annotations_are_not_made_for_a_channel_that_they_cannot_name(command, band, tmp_path):
    np.save(path := tmp_path / "a.npy", np.stack([band * 0, band], axis=1))
    status, results, (line,) = command("scan", path, "--rate", "1M", "--channel", 1, "--annotate")
    assert (status, len(results), list(tmp_path.iterdir())) == (1, 3, [path]) and "which channel" in line


def test_corrections_reach_the_results_but_not_the_annotations(command, recording):
    options = ["--rate", "1M", "--freq", "100M", "--swap-iq", "--ppm", 500, "--annotate"]
    for _ in range(2):  # so that the second scan reads the metadata of the first
        qpsk = next(result for result in command("scan", recording, *options)[1] if result["label"] == "QPSK")
        assert qpsk["frequency"] == pytest.approx(100.3e6 * 1.0005, abs=1000)
        assert qpsk["symbol_rate"] == pytest.approx(62_500 * 1.0005, abs=10)
    meta = recording.with_suffix(".sigmf-meta")
    meta.write_text(meta.read_text().replace('"core:label": "QPSK"', '"core:label": "mine"'))
    (box,) = user_labels(recording)
    assert box.low < box.high and (box.low + box.high) / 2 == pytest.approx(99.7e6, abs=1000)
