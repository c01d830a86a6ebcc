"""The same samples in each container, as its own program writes it."""

import bz2
import gzip
import json
import lzma
import pickle
import shutil
import struct
import zlib

import h5py
import numpy as np
import pmt
import pytest
import soundfile
from backports import zstd
from radio import noise, tone
from scipy.io import savemat

from gnuradio import blocks, gr
from gnuradio.amr import AmrError
from gnuradio.amr.io.annotations import annotate
from gnuradio.amr.io.finding import search
from gnuradio.amr.io.recording import open_recording

RATE, CENTER, NAME = 250_000, 433_920_000, "a_433.92M_250k"
SENT = (0.5 * tone(100_000, 0.01) + noise(np.random.default_rng(0), 100_000) / 20).astype(np.complex64)
PAIRS = SENT.view(np.float32).reshape(-1, 2)
SHORTS, BYTES = np.rint(PAIRS * 2**15).astype("<i2"), np.rint(PAIRS * 2**7).astype("i1")
META = {"global": {"core:datatype": "cf32_le", "core:sample_rate": RATE}, "captures": [{"core:frequency": CENTER}]}
PORTAPACK = f"center_frequency={CENTER}\r\nsample_rate={RATE}\r\n".encode()


def sdriq(bits, samples):
    header = struct.pack("<IQQII", RATE, CENTER, 1_700_000_000_000, bits, 0)
    return header + struct.pack("<I", zlib.crc32(header)) + samples.tobytes()


def ziq(bits, data, is_compressed):
    frames = b"".join(zstd.compress(data[first : first + 50_000]) for first in range(0, len(data), 50_000))
    return struct.pack("<4s?BQQ", b"ZIQ_", is_compressed, bits, RATE, 2) + b"{}" + (frames if is_compressed else data)


def as_pmt(value):
    return value if isinstance(value, pmt.pmt_base) else pmt.to_pmt(value)


def file_meta_sink(path, is_detached=False, change=1, tags=((0, "rx_freq", float(CENTER)), (500, "burst", True))):
    tags = [gr.tag_utils.python_to_tag((at, pmt.intern(key), as_pmt(value))) for at, key, value in tags]
    graph = gr.top_block()
    sink = blocks.file_meta_sink(
        8, str(path), RATE / change, change, blocks.GR_FILE_FLOAT, True, 30_000, detached_header=is_detached
    )
    graph.connect(blocks.vector_source_c(SENT, tags=tags), sink)
    graph.run()
    sink.close()


def beside(name, contents, main):
    return lambda path: (path.with_name(name).write_bytes(contents), path.write_bytes(main))


def bundle(kind):
    def write(path):
        (folder := path.parent / ".unpacked").mkdir()
        SENT.tofile(folder / f"{NAME}.cf32")
        (folder / "README").write_text("a recording")
        shutil.move(shutil.make_archive(folder, kind, folder), path)

    return write


FORMS = {  # contents, or a function that writes them
    "a.sdriq": sdriq(16, SHORTS),
    "24.sdriq": sdriq(24, np.rint(PAIRS * 2**23).astype("<i4")),
    "renamed sdriq.bin": sdriq(16, SHORTS),
    "a.sdriq.gz": gzip.compress(sdriq(16, SHORTS), 1),
    f"{CENTER}Hz.ziq": ziq(8, BYTES.tobytes(), False),
    f"packed_{CENTER}Hz.ziq": ziq(16, SHORTS.tobytes(), True),
    "BBD_0001.C16": beside("BBD_0001.TXT", PORTAPACK, SHORTS.tobytes()),
    "bbd_0002.c8": beside("bbd_0002.txt", PORTAPACK.replace(b"\n", b""), BYTES.tobytes()),
    "inline.dat": file_meta_sink,
    "decimated.dat": lambda path: file_meta_sink(path, change=0.25),
    "detached": lambda path: file_meta_sink(path, is_detached=True),
    f"{NAME}.cs16.GZ": gzip.compress(SHORTS.tobytes(), 1),
    f"{NAME}.cs8.bz2": bz2.compress(BYTES.tobytes()),
    f"{NAME}.cs8.xz": lzma.compress(BYTES.tobytes(), preset=0),
    f"{NAME}.cf32.zst": zstd.compress(SENT.tobytes()),
    f"unpacked by a browser {NAME}.cf32.gz": SENT.tobytes(),
    "a.sigmf-data.zst": beside("a.sigmf-meta", json.dumps(META).encode(), zstd.compress(SENT.tobytes())),
    "a.zip": bundle("zip"),
    "a.tar.gz": bundle("gztar"),
    f"{NAME}.npy": lambda path: np.save(path, SENT),
    f"big-endian column {NAME}.npy": lambda path: np.save(path, SENT[:, None].astype(">c16")),
    f"columns {NAME}.npy": lambda path: np.save(path, SHORTS.astype(int)),
    f"rows {NAME}.npy": lambda path: np.save(path, PAIRS.T.copy()),
    f"Fortran {NAME}.npy": lambda path: np.save(path, np.asfortranarray(PAIRS)),
    f"fields {NAME}.npy": lambda path: np.save(path, SHORTS.view([("re", "<i2"), ("im", "<i2")])),
    "a.npz": lambda path: np.savez_compressed(path, iq=SENT, sample_rate=RATE, center_freq=CENTER, note={"a": 1}),
    "a.mat": lambda path: savemat(path, {"x": SENT, "t": np.arange(len(SENT)), "Fs": RATE, "fc": CENTER, "by": "me"}),
    f"{NAME}.mat": lambda path: savemat(path, {"I": PAIRS[:, 0], "Q": PAIRS[:, 1]}, do_compression=True),
    **{
        f"{CENTER}Hz.{suffix}": lambda path: soundfile.write(path, PAIRS, RATE)
        for suffix in ("flac", "au", "aiff", "caf", "w64")
    },
}


def written(folder, name):
    form = FORMS[name]
    form(folder / name) if callable(form) else (folder / name).write_bytes(form)
    return folder / name


def check(recording, samples=SENT):
    assert (recording.sample_rate, recording.center_freq, len(recording.span.tunings)) == (RATE, CENTER, 1)
    np.testing.assert_allclose(np.concatenate(list(recording.chunks())), samples, atol=0.006)


@pytest.mark.parametrize("name", FORMS)
def test_each_form_is_found_and_gives_the_samples_their_rate_and_their_frequency(tmp_path, name):
    check(recording := open_recording(written(tmp_path, name)))
    assert (recording.span.damage, recording.span.notes) == (None, ())
    (found,), _, passed_over = search([tmp_path])
    check(open_recording(found))
    assert passed_over == []


@pytest.mark.parametrize("name", FORMS)
def test_a_damaged_form_is_read_or_refused_in_one_line(tmp_path, rng, name):
    whole = (path := written(tmp_path, name)).read_bytes()
    for length in [0, 9, 30, 100, *[3000] * 10]:
        damaged = bytearray(whole[:length])
        if length == 3000:
            damaged[rng.integers(160)] = rng.integers(256)
        path.write_bytes(damaged)
        try:
            assert sum(map(len, open_recording(path).chunks())) < len(SENT)
        except AmrError as error:
            assert len(str(error).splitlines()) == 1


@pytest.mark.parametrize("name", [f"{NAME}.npy", "a.mat", "inline.dat", "detached", "a.sdriq.gz"])
def test_format_does_not_override_a_header(tmp_path, name):
    check(recording := open_recording(written(tmp_path, name), format_name="cu8"))
    assert "--format is not used" in recording.span.notes[0]


@pytest.mark.parametrize("name", [f"{NAME}.cs16.GZ", f"{NAME}.cf32.zst", f"{NAME}.npy", f"{CENTER}Hz.flac"])
def test_half_a_file_is_read_as_far_as_it_goes(tmp_path, name):
    (path := written(tmp_path, name)).write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    recording = open_recording(path)
    assert "cut short" in recording.span.damage and recording.span.samples > len(SENT) / 4
    check(recording, SENT[: recording.span.samples])


@pytest.mark.parametrize("name", ["24.sdriq", "inline.dat", "BBD_0001.C16", f"columns {NAME}.npy"])
def test_annotating_changes_no_sample(tmp_path, name):
    path = written(tmp_path, name)
    if "columns" in name:  # of 64 bits
        with pytest.raises(AmrError, match="SigMF has no such 64-bit type"):
            annotate(path, open_recording(path), [])
    else:
        check(open_recording(annotate(path, open_recording(path), [])))


@pytest.mark.parametrize("is_detached", [False, True])
def test_a_file_meta_sinks_retune_and_overflow(tmp_path, is_detached):
    lost = pmt.make_tuple(pmt.from_uint64(9), pmt.from_double(0.5))
    file_meta_sink(
        tmp_path / "a", is_detached, 1, [(0, "rx_freq", 1e8), (40_000, "rx_freq", 2e8), (50_000, "rx_time", lost)]
    )
    tunings = open_recording(tmp_path / "a").span.tunings
    assert [tuning[:2] for tuning in tunings] == [(0, 1e8), (40_000, 2e8), (50_000, 2e8)]


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.mat", lambda path: path.write_bytes(b"MATLAB 7.3 MAT-file" + bytes(999)), "save it with -v7"),
        ("a.h5", lambda path: h5py.File(path, "w").close(), "is an HDF5 file"),
        ("a.pkl", lambda path: path.write_bytes(pickle.dumps(SENT)), "is a Python pickle"),
        ("a.csv", lambda path: np.savetxt(path, PAIRS[:99]), "is text"),
        ("a.7z", lambda path: path.write_bytes(b"7z\xbc\xaf\x27\x1c" + bytes(99)), "unpack it"),
        ("a.npy", lambda path: np.save(path, np.array([{}, {}])), "values of type object"),
        ("a.npy", lambda path: np.save(path, np.ones((200, 2, 128))), "no one recording"),
        ("a.npz", lambda path: np.savez(path, one=SENT, other=SENT), r"several arrays of one length \(one, other\)"),
        ("a.mp3", lambda path: path.write_bytes(bytes(999)), "not audio"),
    ],
)
@pytest.mark.parametrize("format_name", [None, "cf32"])
def test_what_is_no_recording_names_the_real_cause(tmp_path, name, write, message, format_name):
    write(tmp_path / name)
    with pytest.raises(AmrError, match=message):
        open_recording(tmp_path / name, RATE, format_name=format_name)


def test_one_row_of_real_numbers_needs_to_be_explained(tmp_path):
    np.save(path := tmp_path / f"{NAME}.npy", SHORTS.ravel())
    with pytest.raises(AmrError, match=r"--format cs16 if they are I and Q.*--channel 0"):
        open_recording(path)
    check(open_recording(path, format_name="cs16"))
    assert open_recording(path, channel=0).sample_rate == RATE / 2
