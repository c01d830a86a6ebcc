import io
import os
import pickle
import struct
import subprocess
import sys
import tarfile
import zipfile

import h5py
import numpy as np
import pytest

from gnuradio.amr.errors import AmrError
from gnuradio.amr.training.readers import read_dataset

RNG = np.random.default_rng(0)
CELLS = {
    key: RNG.normal(size=(count, 2, 128)).astype(np.float32)
    for key, count in {("QPSK", 2): 3, ("AM-DSB", -20): 5, ("QPSK", -20): 1}.items()
}


def assert_holds(dataset, cells):
    assert len(dataset) == sum(map(len, cells.values()))
    assert dataset.frames.dtype == np.float32
    for (name, snr), frames in cells.items():
        rows = (dataset.classes == dataset.labels.index(name)) & (dataset.snr == snr)
        np.testing.assert_array_equal(dataset.frames[rows], frames)


def write_python2_pickle(file, cells):
    """Protocol 0 as Python 2 writes it, with every string and tuple put in the memo."""
    file.write(b"(dp0\n")
    for index, ((name, snr), frames) in enumerate(cells):
        file.write(
            f"(S'{name}'\nI{snr}\ntcnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR".encode()
        )
        file.write(
            f"(I1\n(I{len(frames)}\nI2\nI128\ntcnumpy\ndtype\n(S'f4'\nI0\nI1\ntR(I3\nS'<'\nNNNI-1\nI-1\nI0\ntb".encode()
        )
        file.write(f"I00\nS{repr(frames.tobytes())[1:]}\np{2 * index + 1}\ntp{2 * index + 2}\nbs".encode())
    file.write(b".")


def read_bytes(tmp_path, content):
    (tmp_path / "data").write_bytes(content)
    return read_dataset(tmp_path / "data")


@pytest.mark.parametrize("protocol", range(6))
@pytest.mark.parametrize("spell", [str, str.encode])
def test_python3_pickles_with_text_or_bytes_keys(tmp_path, protocol, spell):
    content = pickle.dumps({(spell(name), snr): frames for (name, snr), frames in CELLS.items()}, protocol)
    assert_holds(read_bytes(tmp_path, content), CELLS)


@pytest.mark.parametrize("core", [b"numpy.core", b"numpy._core"])
def test_python2_pickles_and_either_name_of_numpys_core(tmp_path, core):
    write_python2_pickle(content := io.BytesIO(), CELLS.items())
    assert_holds(read_bytes(tmp_path, content.getvalue().replace(b"numpy.core", core)), CELLS)


@pytest.mark.parametrize("protocol", [4, 5])
@pytest.mark.parametrize("change", [np.asfortranarray, np.float64, lambda frames: frames.astype(">f4")])
def test_other_sample_layouts(tmp_path, change, protocol):
    content = pickle.dumps({key: change(frames) for key, frames in CELLS.items()}, protocol)
    assert_holds(read_bytes(tmp_path, content), CELLS)


@pytest.mark.parametrize("kind", ["", "bz2", "gz", "xz", "zip"])
def test_archives(tmp_path, kind):
    members = {"LICENSE.TXT": b"terms", "._RML.pkl": b"resource fork", "RML.pkl": pickle.dumps(CELLS)}
    path = tmp_path / "archive"
    with zipfile.ZipFile(path, "w") if kind == "zip" else tarfile.open(path, f"w:{kind}") as archive:
        for name, content in members.items():
            (tmp_path / name).write_bytes(content)
            (archive.write if kind == "zip" else archive.add)(tmp_path / name, f"folder/{name}")
    assert_holds(read_dataset(path), CELLS)


def test_npz_and_hdf5(tmp_path, toy, toy_file):
    np.savez(tmp_path / "toy.npz", X=toy.frames, mod=np.array(toy.labels, "S")[toy.classes], snr=toy.snr)
    for dataset in map(read_dataset, (tmp_path / "toy.npz", toy_file)):
        np.testing.assert_array_equal(dataset.frames, toy.frames)
        assert [dataset.labels[index] for index in dataset.classes] == [toy.labels[index] for index in toy.classes]


def test_the_genuine_python2_pickle_matches_its_npz(genuine):
    with np.load(genuine / "rml2016_10a_440.npz") as arrays:
        frames, names, snrs = arrays["X"], arrays["mod"], arrays["snr"]
    cells = {(name, snr): frames[(names == name) & (snrs == snr)] for name, snr in zip(names, snrs, strict=True)}
    assert_holds(read_dataset(genuine / "rml2016_10a_440_python2.pkl"), cells)


def test_a_pickles_code_is_not_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(AmrError, match="mkdir"):
        read_bytes(tmp_path, pickle.dumps({("QPSK", 0): Trap()}))
    np.savez(tmp_path / "trap.npz", X=np.array([Trap()]), mod=["QPSK"], snr=[0])
    with pytest.raises(AmrError):
        read_dataset(tmp_path / "trap.npz")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "give an RML2016 or RML22 pickle"),
        (b"<html>not found</html>", "give an RML2016 or RML22 pickle"),
        (b"\x89HDF\r\n", "damaged"),
        (b"PK\x03\x04", "damaged"),
        (pickle.dumps(CELLS)[:5000], "damaged"),
        (b"\x80\x04\x8e" + struct.pack("<Q", 1 << 60), "memory|damaged"),
        (pickle.dumps([1, 2]), "not of"),
        (pickle.dumps({("A", 0): np.zeros((2, 2, 8), object)}), "only floats"),
        (pickle.dumps({("A", 0): np.zeros((2, 3, 8))}), "frames × 2 × length"),
        (pickle.dumps({("A", 0): np.zeros((2, 2, 8)), ("B", 0): np.zeros((2, 2, 9))}), "one length"),
        (pickle.dumps({("A", 0): np.full((2, 2, 8), np.nan)}), "NaN"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_in_one_line(tmp_path, content, complaint):
    with pytest.raises(AmrError, match=complaint) as refusal:
        read_bytes(tmp_path, content)
    assert "\n" not in str(refusal.value)
    assert str(tmp_path / "data") in str(refusal.value)


def test_arrays_of_unequal_length_are_refused(tmp_path):
    np.savez(tmp_path / "odd.npz", X=np.ones((3, 2, 128)), mod=["A", "B"], snr=[0, 0, 0])
    with pytest.raises(AmrError, match="3 frames"):
        read_dataset(tmp_path / "odd.npz")


def test_a_small_file_that_claims_terabytes_is_refused(tmp_path):
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        file.create_dataset("X", (1 << 32, 2, 128), np.float32, chunks=(1, 2, 128))
    with pytest.raises(AmrError, match="4096 GiB"):
        read_dataset(tmp_path / "huge.h5")


MEASURE = """
import re, sys
from gnuradio.amr.training.readers import read_dataset
peak = lambda: 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before = peak()
size = read_dataset(sys.argv[1]).frames.nbytes
print((peak() - before) / size)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize("writer", [write_python2_pickle, lambda file, cells: pickle.dump(dict(cells), file, 4)])
def test_loading_takes_little_more_memory_than_the_samples(tmp_path, writer):
    cells = ((("QPSK", snr), RNG.random((200, 2, 128), np.float32)) for snr in range(200))
    with (tmp_path / "large.dat").open("wb") as file:
        writer(file, cells)
    assert 0.5 < float(subprocess.check_output([sys.executable, "-c", MEASURE, tmp_path / "large.dat"])) < 1.5
