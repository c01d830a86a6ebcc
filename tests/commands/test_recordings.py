import json
import struct

import numpy as np
import pytest
import sigmf
import soundfile
from radio import tone

from gnuradio.amr import AmrError
from gnuradio.amr.io.recording import open_recording

SENT = (0.5 * tone(150_000, 0.01)).astype(np.complex64)
PAIRS = SENT.view(np.float32)
RAW = {
    "cf32 fc32 cfile complex CF32": PAIRS,
    "cs16 sc16 complex32s": np.rint(PAIRS * 32768).astype("<i2"),
    "cs8 complex16s": np.rint(PAIRS * 128).astype("i1"),
    "cu8 complex16u data": np.rint(PAIRS * 128 + 127.5).astype("u1"),
    "complex32u": np.rint(PAIRS * 32768 + 32767.5).astype("<u2"),
}


def samples_of(path, **options):
    return np.concatenate(list(open_recording(path, **options).chunks()))


def chunk(name, body, size=None):
    return name + struct.pack("<I", len(body) if size is None else size) + body


def wav(path, *chunks):
    layout = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 2, 48000, 192000, 4, 16))
    path.write_bytes(chunk(b"RIFF", b"WAVE" + layout + b"".join(chunks)))
    return path


@pytest.mark.parametrize(("suffix", "values"), [(suffix, RAW[key]) for key in RAW for suffix in key.split()])
def test_raw_formats_even_when_cut_inside_a_sample(tmp_path, suffix, values):
    path = tmp_path / f"my capture.{suffix}"
    path.write_bytes(values.tobytes() + b"\1")
    np.testing.assert_allclose(samples_of(path, sample_rate=1e6), SENT, atol=0.006)


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_stereo_wav(tmp_path, container, subtype):
    soundfile.write(tmp_path / "iq.WAV", PAIRS.reshape(-1, 2), 96000, subtype, format=container)
    assert open_recording(tmp_path / "iq.WAV").sample_rate == 96000
    np.testing.assert_allclose(samples_of(tmp_path / "iq.WAV"), SENT, atol=0.012)


def test_wav_with_many_data_chunks_or_a_size_left_at_zero(tmp_path):
    data = RAW["cs16 sc16 complex32s"].tobytes()
    pieces = [
        chunk(b"kiwi", bytes(10)) + chunk(b"data", data[first : first + 2048]) for first in range(0, len(data), 2048)
    ]
    np.testing.assert_allclose(samples_of(wav(tmp_path / "kiwi.wav", *pieces)), SENT, atol=1e-4)
    np.testing.assert_allclose(samples_of(wav(tmp_path / "crash.wav", chunk(b"data", data, 0))), SENT, atol=1e-4)


def test_wav_gives_the_frequency_in_its_auxi_chunk(tmp_path):
    auxi = chunk(b"auxi", struct.pack("<16HI", *[2024, 1, 1, 60, 1, 1, 1, 1] * 2, 7_100_000) + bytes(32))
    assert open_recording(wav(tmp_path / "iq.wav", auxi, chunk(b"data", bytes(40)))).center_freq == 7.1e6


def test_mono_audio_keeps_its_pitch_power_and_length(tmp_path):
    soundfile.write(tmp_path / "voice_14200kHz_AF.wav", 0.5 * tone(100_000, 1500 / 48000).real, 48000)
    recording, samples = (
        open_recording(tmp_path / "voice_14200kHz_AF.wav"),
        samples_of(tmp_path / "voice_14200kHz_AF.wav"),
    )
    expected = 0.5 / np.sqrt(2) * tone(50_000, (1500 - recording.center_freq) / recording.sample_rate)
    assert len(samples) == 50_000
    np.testing.assert_allclose(samples[500:-500], expected[500:-500], atol=1e-3)


@pytest.mark.parametrize(
    ("datatype", "values"), [("cf32_le", PAIRS), ("ci16_be", np.rint(PAIRS * 32768).astype(">i2"))]
)
@pytest.mark.parametrize("suffix", [".sigmf-meta", ".sigmf-data"])
def test_sigmf_as_its_own_library_writes_it(tmp_path, datatype, values, suffix):
    values.tofile(tmp_path / "a.b.sigmf-data")
    header = {"core:datatype": datatype, "core:sample_rate": 2e6}
    meta = sigmf.SigMFFile(data_file=tmp_path / "a.b.sigmf-data", global_info=header)
    meta.add_capture(0, {"core:frequency": 868e6})
    meta.tofile(tmp_path / "a.b.sigmf-meta")
    recording = open_recording(tmp_path / f"a.b{suffix}")
    assert (recording.sample_rate, recording.center_freq) == (2e6, 868e6)
    np.testing.assert_allclose(samples_of(tmp_path / f"a.b{suffix}"), SENT, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "rate", "frequency"),
    [("g001_433.92M_250k.cu8", 250e3, 433.92e6), ("gqrx_20240101_120000_145000000_1800000_fc.raw", 1.8e6, 145e6)],
)
def test_names_give_rate_and_frequency_unless_overridden(tmp_path, name, rate, frequency):
    (tmp_path / name).write_bytes(bytes(64))
    named, given = open_recording(tmp_path / name), open_recording(tmp_path / name, 5.0, 0.0)
    assert (named.sample_rate, named.center_freq, given.sample_rate, given.center_freq) == (rate, frequency, 5, 0)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.cf32", bytes(64), "--rate"),
        ("a.bin", bytes(64), "--format"),
        ("a_1M_250k.cu8", b"", "no samples"),
        ("a.wav", bytes(64), "not a WAV"),
        ("a.wav", b"RIFF\0\0\0\0WAVE", "format chunk"),
        ("a.sigmf-meta", b"{", "not valid SigMF"),
        ("a.sigmf-meta", json.dumps({"global": {"core:datatype": "cq15"}}).encode(), "cq15"),
        (
            "a.sigmf-meta",
            json.dumps({"global": {"core:datatype": "cu8", "core:dataset": "../b"}}).encode(),
            "not valid",
        ),
    ],
)
def test_what_cannot_be_read_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AmrError, match=message):
        open_recording(tmp_path / name)
