import shutil
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import sigmf
import soundfile
from radio import noise, placed, psk, tone
from scipy import signal
from system_encoders import ENCODERS

from gnuradio import amr
from gnuradio.amr.dsp.cutter import cut_signals
from gnuradio.amr.io.recording import open_recording
from gnuradio.amr.io.signal_files import write_raw
from gnuradio.amr.io.spool import Spooler


@pytest.fixture
def extract(command, recording, tmp_path):
    return lambda *options: command(
        "extract", recording, "--rate", "1M", "--freq", "433M", "-o", tmp_path / "cuts", *options
    )


def test_iq_is_valid_sigmf_that_holds_the_signal_and_replaces_nothing(extract, tmp_path):
    (_, (first,), _), (status, (second,), _) = (extract("--where", "label=2FSK,deviation>10k") for _ in range(2))
    assert status == 0 and first["file"] != second["file"] and len(list(tmp_path.glob("cuts/*"))) == 4
    (written := sigmf.fromfile(first["file"])).validate()
    assert written.get_captures()[0]["core:frequency"] == pytest.approx(433.1e6, abs=2e3)
    assert written.get_annotations()[0]["amr:details"]["tones"] == 2
    (again,) = amr.scan(written.read_samples(), written.sample_rate)
    assert (again["label"], again["start"], again["duration"]) == pytest.approx(("2FSK", 0.02, 0.06), abs=1e-3)


def test_raw_iq_names_its_rate_and_frequency(extract):
    _, (result,), _ = extract("--where", "label=OOK", "--out-rate", "250k", "--out-format", "cu8")
    written = open_recording(Path(result["file"]))
    assert (written.sample_rate, written.center_freq) == pytest.approx((250e3, 433.35e6), abs=100)


def test_bits_are_those_of_amr_extract(extract, band):
    _, (result,), _ = extract("--where", "label=2FSK", "--as", "bits")
    (found,) = amr.extract(band, 1e6, "label=2FSK", "bits")
    assert Path(result["file"]).read_text().split() == ["".join(map(str, burst)) for burst in found.data]
    assert [len(burst) for burst in found.data] == [pytest.approx(1200, abs=8)]


@pytest.mark.parametrize("label", ["AM", "FM", "SSB"])
def test_audio_has_the_tone_that_was_sent(rng, label):
    sound = np.cos(2 * np.pi * 0.005 * np.arange(100_000))
    sent = {"AM": 1 + 0.5 * sound, "FM": np.exp(0.1j * np.cumsum(sound)), "SSB": tone(100_000, -0.003)}[label]
    result = {"label": label, "start": 0, "duration": 0.5, "frequency": 40e3, "power_db": 0, "snr_db": 30}
    result["bandwidth"] = 8e3 if label == "FM" else 2.6e3
    (found,) = amr.extract(sent * tone(100_000, 0.2) + noise(rng, 100_000) / 30, 200e3, kind="audio", results=[result])
    frequencies, density = signal.welch(found.data, found.sample_rate, nperseg=4800)
    assert len(found.data) == pytest.approx(24_000, abs=3) and frequencies[density.argmax()] == 1000


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--as", "bits", "--out-rate", "8k"], "no sample rate"),
        (["--as", "audio", "--out-format", "cu8"], "16-bit WAV"),
        (["--line-code", "pwm"], "only in bits"),
        (["--out-rate", "0"], "output rate"),
        (["--where", "colour=red"], "no key 'colour'"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_folder(extract, tmp_path, options, words):
    status, _, (error,) = extract(*options)
    assert status == 1 and words in error and not (tmp_path / "cuts").exists()


def test_a_long_signal_is_written_in_bounded_memory(tmp_path):
    chunk, count = tone(1 << 16, 0.125).astype(np.complex64), 100
    result = {"signal_id": 0, "start": 0, "duration": count * len(chunk) / 1e6, "frequency": 125e3, "bandwidth": 200e3}
    tracemalloc.start()
    (whole,) = Spooler(tmp_path).whole(cut_signals([result], [chunk] * count, 1e6, 0))
    size, peak = write_raw(whole, tmp_path, "cf32").stat().st_size, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == count * chunk.nbytes and peak < size / 5


@pytest.mark.skipif(
    not (shutil.which("gen_packets") and shutil.which("multimon-ng")), reason="needs direwolf and multimon-ng"
)
def test_multimon_decodes_a_packet_from_a_busy_band(rng, command, tmp_path):
    packet, rate = ENCODERS["direwolf 1200 Bd"][0](rng)
    packet = signal.resample_poly(packet[: int(1.8 * rate)], 10, 1)
    count, band = len(packet), placed(packet, 0.2, 0.02, 20) + noise(rng, len(packet))
    for frequency, sps in ((0.24, 30), (0.15, 25), (-0.2, 5)):
        band += placed(psk(rng, count, sps), frequency, 1.35 / sps, 26)
    (band / 100).astype(np.complex64).tofile(tmp_path / "busy.cf32")
    options = "--rate", 10 * rate, "--where", "system=APRS", "--as", "audio", "--out-rate", 22_050, "-o", tmp_path
    _, (result,), _ = command("extract", tmp_path / "busy.cf32", *options)
    sound = soundfile.read(result["file"], dtype="int16")[0].tobytes()
    decoded = subprocess.run(["multimon-ng", "-a", "AFSK1200", "-t", "raw", "-"], input=sound, capture_output=True)
    assert b"fm K1ABC" in decoded.stdout
