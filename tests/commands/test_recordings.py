import json
import struct
import tarfile

import numpy as np
import pytest
import sigmf
import soundfile
from radio import noise, tone

from gnuradio.amr import AmrError
from gnuradio.amr.io.finding import find_recordings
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


@pytest.mark.parametrize(
    ("name", "rate", "frequency"),
    [
        ("G001_433.92M_250K (copy).CU8", 250e3, 433.92e6),
        ("GQRX_20240101_120000_145000000_1800000_FC - Kopie.RAW", 1.8e6, 145e6),
        ("RTL-SDR-20240101_120000-433_92MHz-2_4MSps-1MHz.complex16s", 2.4e6, 433.92e6),
        ("2024-01-01_12-00-00_6000000SPS_1701300000Hz.cs16", 6e6, 1701.3e6),
    ],
)
def test_names_as_other_programs_and_file_managers_leave_them(tmp_path, name, rate, frequency):
    (tmp_path / name).write_bytes(bytes(64))
    recording = open_recording(tmp_path / name)
    assert (recording.sample_rate, recording.center_freq) == (rate, frequency)


@pytest.mark.parametrize("stated", [4000, 1 << 31, (1 << 32) - 1])
def test_wav_whose_size_is_wrong_is_read_to_its_end_with_a_warning(tmp_path, stated):
    path = wav(tmp_path / "crash.wav", chunk(b"data", RAW["cs16 sc16 complex32s"].tobytes(), stated))
    np.testing.assert_allclose(samples_of(path), SENT, atol=1e-4)
    assert str(stated) in open_recording(path).span.damage


def test_wav_past_4_gib_ends_where_its_samples_do(tmp_path):
    path = wav(tmp_path / "long.wav", chunk(b"data", b"", 400))
    with path.open("r+b") as file:
        file.seek(44 + (1 << 32) + 400)
        file.write(chunk(b"LIST", b"INFO"))
    span = open_recording(path).span
    assert (span.samples, span.damage) == ((1 << 30) + 100, None)


@pytest.mark.parametrize(("name", "right"), [("SDRSharp_7100kHz_AF.wav", 0.5), ("voice.wav", 1.0)])
def test_stereo_audio_is_a_real_signal(tmp_path, name, right):
    soundfile.write(tmp_path / name, np.outer(SENT.real, [1, right]), 48000)
    recording, samples = open_recording(tmp_path / name), samples_of(tmp_path / name)
    pitch = recording.center_freq + np.fft.fftfreq(len(samples), 1 / 24000)[np.abs(np.fft.fft(samples)).argmax()]
    assert (recording.sample_rate, pitch) == (24000, pytest.approx(480))


def test_a_mislabelled_file_is_read_as_what_it_is_or_refused(tmp_path, rng):
    hiss = (noise(rng, 20_000) / 20).astype(np.complex64).view(np.float32)
    np.rint(hiss * 32768).astype("<i2").tofile(tmp_path / "shorts.cf32")
    np.rint(hiss * 128 + 127.5).astype("u1").tofile(tmp_path / "bytes.cfile")
    hiss.tofile(tmp_path / "floats.cs16")
    for name in ("shorts.cf32", "bytes.cfile", "floats.cs16"):
        with pytest.raises(AmrError, match="--format"):
            open_recording(tmp_path / name, 1e6)
    assert open_recording(tmp_path / "floats.cs16", 1e6, format_name="cf32").span.samples == 20_000
    assert open_recording(wav(tmp_path / "wave.cs16", chunk(b"data", bytes(40)))).sample_rate == 48000


def pair(stem, captures=({"core:sample_start": 0},), suffixes=(".sigmf-meta", ".sigmf-data"), **header):
    header = {"core:datatype": "cf32_le", "core:sample_rate": 1e6, **header}
    stem.with_suffix(suffixes[0]).write_text(json.dumps({"global": header, "captures": captures}), "utf-8-sig")
    SENT.tofile(stem.with_suffix(suffixes[1]))
    return stem.with_suffix(suffixes[0])


def test_sigmf_in_mixed_case_with_a_byte_order_mark(tmp_path):
    pair(tmp_path / "é 1", suffixes=(".SigMF-Meta", ".SIGMF-DATA"))
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(samples_of(path), SENT)
    assert len(find_recordings([tmp_path])) == 1


def test_sigmf_captures_break_only_at_a_retune_or_a_loss(tmp_path):
    captures = [
        {"core:sample_start": 0, "core:frequency": 1e8, "core:datetime": "2024-01-01T00:00:00Z"},
        {"core:sample_start": 20_000, "core:frequency": 1e8, "core:datetime": "2024-01-01T00:00:00.020000000Z"},
        {"core:sample_start": 50_000, "core:frequency": 2e8},
        {"core:sample_start": 90_000, "core:frequency": 2e8, "core:global_index": 95_000},
    ]
    stretches = open_recording(pair(tmp_path / "a", captures)).captures()
    sizes = [(frequency, sum(map(len, chunks))) for frequency, chunks in stretches]
    assert sizes == [(1e8, 50_000), (2e8, 40_000), (2e8, 60_000)]


@pytest.mark.parametrize("suffix", ["sigmf", "sigmf.gz", "sigmf.xz", "sigmf.zip"])
def test_archives_as_the_sigmf_library_writes_them(tmp_path, suffix):
    SENT[:5000].tofile(tmp_path / "a.sigmf-data")
    header = {"core:datatype": "cf32_le", "core:sample_rate": 2e6}
    sigmf.SigMFFile(data_file=tmp_path / "a.sigmf-data", global_info=header).tofile(tmp_path / f"b.{suffix}")
    path = (tmp_path / f"b.{suffix}").rename(tmp_path / f"B.{suffix.upper()}")
    np.testing.assert_array_equal(samples_of(path), SENT[:5000])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    with pytest.raises(AmrError, match="not a whole SigMF archive"):
        samples_of(path)


def test_an_archive_yields_each_recording_and_follows_no_link(tmp_path):
    with tarfile.open(tmp_path / "all.sigmf", "w") as archive:
        for name in ("a", "b"):
            archive.add(pair(tmp_path / name), f"{name}/{name}.sigmf-meta")
        archive.add(tmp_path / "a.sigmf-data", "a/a.sigmf-data")
        archive.add(tmp_path / "a.sigmf-meta", "../a.sigmf-meta")
        link = tarfile.TarInfo("b/b.sigmf-data")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "b.sigmf-data")
        archive.addfile(link)
    whole, linked = find_recordings([tmp_path / "all.sigmf"])
    np.testing.assert_array_equal(samples_of(whole), SENT)
    with pytest.raises(AmrError, match="not beside it"):
        open_recording(linked)


def test_a_folder_lists_each_recording_once_and_no_stray_file(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    pair(tmp_path / "a")
    pair(tmp_path / "b", suffixes=(".sigmf-meta", ".cf32"), **{"core:dataset": "b.cf32"})
    for name in ("deep/c.WAV", "notes.txt", "._b.cf32", "d.iq"):
        (tmp_path / name).write_bytes(bytes(8))
    found = find_recordings([tmp_path, tmp_path / "a.sigmf-data", tmp_path / "b.sigmf-meta"])
    assert [path.name for path in found] == ["a.sigmf-meta", "b.cf32", "c.WAV"]
    assert tmp_path / "d.iq" in find_recordings([tmp_path], untyped=True)


def test_damage_to_any_header_is_read_or_refused_in_one_line(tmp_path, rng):
    captures = [{"core:sample_start": 0, "core:header_bytes": 16}, {"core:sample_start": 99, "core:frequency": 1e8}]
    meta = pair(tmp_path / "a", captures)
    SENT[:500].tofile(tmp_path / "a.sigmf-data")
    riff = wav(tmp_path / "a.wav", chunk(b"auxi", bytes(40)), *[chunk(b"data", rng.bytes(64))] * 2)
    outcomes = set()
    for path in (meta, riff):
        whole = path.read_bytes()
        for _ in range(400):
            damaged = bytearray(whole[: rng.integers(len(whole) * 4)])
            for place in rng.integers(max(len(damaged), 1), size=2 * bool(damaged)):
                damaged[place] = rng.choice([*b'0129-e"[\0\xff'])
            path.write_bytes(damaged)
            try:
                outcomes.add(samples_of(path).dtype.name)
            except AmrError as error:
                outcomes.add(len(str(error).splitlines()))
    assert outcomes == {"complex64", 1}
