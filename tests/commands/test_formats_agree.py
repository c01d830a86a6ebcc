"""One signal, saved as each program would save it, through the whole command."""

import csv
import json
import tarfile

import numpy as np
import pytest
import soundfile
from radio import ROOT, noise, placed, psk, tone
from scipy.signal import resample

from gnuradio.amr.io.recording import open_recording
from gnuradio.amr.io.sample_formats import FORMATS, RAW_SUFFIXES

CAPTURES = ROOT.parent / "shared/data/captures"
RATE, CENTER, OFFSET, BANDWIDTH = 250_000, 433_920_000, 50_000, 1.35 * 250_000 / 16


def stored(samples, dtype):
    values, dtype = samples.view(np.float32), np.dtype(dtype)
    if dtype.kind == "f":
        return values.astype(dtype)
    half = 2 ** (8 * dtype.itemsize - 1)
    return np.rint(values * half + (half - 0.5) * (dtype.kind == "u")).astype(dtype)


def test_every_format_gives_the_same_label_and_frequency(command, tmp_path, rng):
    samples = ((noise(rng, 60_000) + placed(psk(rng, 60_000, 16), 0.2, 1.35 / 16, 20)) / 20).astype(np.complex64)
    for suffix, name in RAW_SUFFIXES.items():
        stored(samples, FORMATS[name].dtype).tofile(tmp_path / f"g001_433.92M_250k{suffix.upper()}")
    samples.tofile(tmp_path / f"gqrx_20240101_120000_{CENTER}_{RATE}_fc.raw")
    for container in ("WAV", "RF64"):
        for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT"):
            path = tmp_path / f"{container} {subtype}_433920kHz_IQ.wav"
            soundfile.write(path, samples.view(np.float32).reshape(-1, 2), RATE, subtype, format=container)
    whole = (tmp_path / "WAV PCM_16_433920kHz_IQ.wav").read_bytes()
    pieces = [b"kiwi\2\0\0\0..data\x60\x09\0\0" + whole[first : first + 2400] for first in range(44, len(whole), 2400)]
    (tmp_path / f"kiwi_{CENTER}Hz.wav").write_bytes(whole[:36] + b"".join(pieces))
    for datatype, dtype in {"cf32_le": "<f4", "cf64_be": ">f8", "ci16_le": "<i2", "ci8": "i1", "cu8": "u1"}.items():
        stored(samples, dtype).tofile(tmp_path / f"{datatype}.sigmf-data")
        header = {"core:datatype": datatype, "core:sample_rate": RATE}
        metadata = {"global": header, "captures": [{"core:sample_start": 0, "core:frequency": CENTER}]}
        (tmp_path / f"{datatype}.sigmf-meta").write_text(json.dumps(metadata))
    with tarfile.open(tmp_path / "archive.sigmf", "w") as archive:
        for path in tmp_path.glob("ci8.*"):
            archive.add(path, f"a/a{path.suffix}")
    status, results, errors = command("scan", tmp_path)

    (tmp_path / "audio").mkdir()
    soundfile.write(tmp_path / "audio/usb.wav", (resample(samples, 120_000) * tone(120_000, 0.25)).real, 2 * RATE)
    results += command("scan", tmp_path / "audio", "--freq", CENTER - RATE / 2)[1]
    assert (status, errors) == (0, [])
    assert len({result["file"] for result in results}) == len(results) == len(RAW_SUFFIXES) + 19
    assert {result["label"] for result in results} == {"QPSK"}
    frequencies = [result["frequency"] for result in results]
    assert np.ptp(frequencies) < 0.01 * results[0]["bandwidth"]
    assert frequencies == pytest.approx([CENTER + OFFSET] * len(results), abs=0.01 * BANDWIDTH, rel=0)


@pytest.mark.skipif(not CAPTURES.exists(), reason="needs the reference recordings")
def test_every_reference_recording_opens():
    with (CAPTURES / "manifest.csv").open() as manifest:
        for row in csv.DictReader(manifest):
            rate = float(row["sample_rate"] or 1e6)
            recording = open_recording(CAPTURES / row["file"], rate if row["format"] in FORMATS else None)
            assert recording.stored_rate == rate and recording.span.format.is_complex == (
                row["format"] not in ("wav_real", "audio")
            )
            assert recording.span.notes == () or row["file"] == "lte_20mhz.cs8", row["file"]
            assert sum(map(len, recording.chunks())) == pytest.approx(recording.duration * recording.sample_rate, abs=1)
