"""What is taken from a file's name, when the name is wrong, and what the user is told of it."""

import json

import numpy as np
import pytest
import soundfile
from radio import noise, tone

from gnuradio.amr import AmrError
from gnuradio.amr.cli.main import main
from gnuradio.amr.io.recording import open_recording


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("2024-03-01_10-00-00_250000SPS_433920000Hz.s16", "<i2"),
        ("2024-03-01_10-00-00_250000SPS_433920000Hz.f32", "<f4"),
        ("2024-03-01_10-00-00-123_250000SPS_433920000Hz.u8", "u1"),
        ("2024-03-01_10-00-00_250000SPS_433920000Hz.cs32", "<i4"),
        ("name-f4.339200e+08-s2.500000e+05-t20240301100000.cfile", "<f4"),
        ("sigdigger_20240301_100000Z_250000_433920000_float32_iq.raw", "<f4"),
        ("sigdigger_250000_433920000_float32_iq.raw", "<f4"),
        ("250k_g003_433.92M.cs16", "<i2"),
        ("door-433.92MHz-250k.cu8", "u1"),
        ("250ksps,433.92M,cs8.bin", "i1"),
        ("lora_125kHz_433.92MHz_250ksps.cf32", "<f4"),
        ("bw_200000Hz_433920kHz_0.25Msps.cf32", "<f4"),
    ],
)
def test_names_give_the_type_the_rate_and_the_frequency(tmp_path, name, dtype):
    (tmp_path / name).write_bytes(bytes(64))
    recording = open_recording(tmp_path / name)
    assert (recording.span.format.dtype, recording.sample_rate, recording.center_freq) == (dtype, 250e3, 433.92e6)


@pytest.mark.parametrize(
    ("name", "center"),
    [
        ("20240101T120000Z_7100000_iq.wav", 7.1e6),
        ("20240101T120000Z_7100000_my_station_iq.wav", 7.1e6),
        ("kiwi.local_2024-01-01T12_00_00Z_7100.00_iq.wav", 7.1e6),
        ("20240101T120000Z_7100000_usb.wav", 3000),  # audio, whose band begins at 0
        ("HDSDR_20240101_120000Z_17kHz_RF.wav", 17e3),
    ],
)
def test_receivers_wav_files(tmp_path, rng, name, center):
    soundfile.write(tmp_path / name, rng.normal(0, 0.1, (999, 2)), 12_000)
    assert open_recording(tmp_path / name).center_freq == center


@pytest.mark.parametrize(
    ("name", "rate", "center"),
    [
        ("lte_20mhz.cs8", 19.2e6, 0),
        ("lte_20MHz_806MHz.cs8", 1.92e6, 806e6),
        ("nbfm_12.5kHz.cs8", 48e3, 0),
        ("wwv_10MHz.cs8", 48e3, 10e6),
        ("wideband_50M.cs8", 1e6, 0),
        ("cw_40m_48k.cs8", 48e3, 0),
        ("g001_433.92m_250k_9.6k.cs8", None, 433.92e6),
        ("g001_868M.cs8", 250e3, 868e6),
    ],
)
def test_a_bandwidth_is_not_taken_for_the_centre(tmp_path, name, rate, center):
    (tmp_path / name).write_bytes(bytes(64))
    recording = open_recording(tmp_path / name, rate)
    assert recording.center_freq == center
    assert ["may be a bandwidth" in note for note in recording.span.notes] == [True] * (not center and "z" in name)


@pytest.mark.parametrize(
    ("name", "message"), [("drm_828k.cs16", "sample rate"), ("g001_433.92M_250k.am.s16", "or a real signal")]
)
def test_an_ambiguous_name_is_not_guessed_at(tmp_path, name, message):
    (tmp_path / name).write_bytes(bytes(64))
    with pytest.raises(AmrError, match=message):
        open_recording(tmp_path / name)


def integers(samples, name):
    dtype = np.dtype({"cs8": "i1", "cu8": "u1", "cs16": "<i2", "cu16": "<u2"}[name])
    half, limits = 2 ** (8 * dtype.itemsize - 1), np.iinfo(dtype)
    values = samples.astype(np.complex64).view(np.float32) * half + (half - 0.5) * (dtype.kind == "u")
    return np.rint(values).clip(limits.min, limits.max).astype(dtype)


@pytest.mark.parametrize(("held", "named"), [("cs8", "cu8"), ("cu8", "cs8"), ("cs16", "cu16"), ("cu16", "cs16")])
@pytest.mark.parametrize(("hiss", "carrier"), [(0.01, 0), (0.3, 0), (0.02, 0.8)])
def test_the_wrong_sign_in_a_name_is_corrected_and_in_an_option_is_questioned(
    tmp_path, rng, held, named, hiss, carrier
):
    samples = hiss * noise(rng, 40_000) + carrier * tone(40_000, 0.0123)
    integers(samples, held).tofile(path := tmp_path / f"a.{named}")
    recording = open_recording(path, 1e6)
    np.testing.assert_allclose(np.concatenate(list(recording.chunks())), samples, atol=0.01)
    assert f"holds {held}" in recording.span.notes[0]
    assert f"look like {held}" in open_recording(path, 1e6, format_name=named).span.notes[0]


@pytest.mark.parametrize("name", ["cs8", "cu8", "cs16"])
@pytest.mark.parametrize("level", [0.004, 0.5, 1, 1.5, 3, 10, 1000])
def test_no_level_of_clipping_looks_like_the_wrong_sign(tmp_path, rng, name, level):
    for samples in (noise(rng, 40_000), tone(40_000, 0.2123) + noise(rng, 40_000) / 30):
        integers(level * samples, name).tofile(path := tmp_path / f"a.{name}")
        assert open_recording(path, 1e6).span.notes == ()


def test_each_table_says_what_its_rate_and_frequency_came_from(recording, tmp_path, capsys):
    named = recording.rename(tmp_path / "g_433.92M_1000k.cf32")
    soundfile.write(tmp_path / "voice.wav", np.zeros(999), 8000)
    (tmp_path / "unknown.iq").write_bytes(bytes(64))
    assert main(["scan", str(tmp_path), "--freq", "7.1M"]) == 0
    printed = capsys.readouterr()
    assert [line for line in printed.out.splitlines() if "S/s" in line] == [
        f"{named}: 1 MS/s (from its name), centre 433.92 MHz (from its name)",
        f"{tmp_path}/voice.wav: audio at 8 kS/s (from its header), dial 7.1 MHz (from --freq)",
    ]
    assert f"passed over, as of no known format: {tmp_path}/unknown.iq; for raw samples, give --format" in printed.err


def test_options_override_every_file_that_is_named_by_either_half_of_its_pair(command, band, tmp_path):
    for name in "ab":
        band[:100_000].tofile(tmp_path / f"{name}.sigmf-data")
        header = {"core:datatype": "cf32_le", "core:sample_rate": 1e6}
        (tmp_path / f"{name}.sigmf-meta").write_text(json.dumps({"global": header}))
    _, results, errors = command("scan", tmp_path / "a.sigmf-data", tmp_path / "b.sigmf-meta", "--rate", "2M")
    assert ([round(result["frequency"], -4) for result in results], errors) == ([-600e3, -600e3], [])
