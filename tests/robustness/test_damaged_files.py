"""Whatever is done to a file, it is read or refused in one line."""

import json
import pickle
import re
import shutil
import wave
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gnuradio.amr import AmrError
from gnuradio.amr.dsp.detector import Detector
from gnuradio.amr.io.annotations import user_labels
from gnuradio.amr.io.compression import COMPRESSIONS
from gnuradio.amr.io.containers import by_content
from gnuradio.amr.io.finding import find_recordings
from gnuradio.amr.io.recording import open_recording
from gnuradio.amr.io.sample_formats import FORMATS
from gnuradio.amr.training.dataset import Dataset, write_dataset
from gnuradio.amr.training.readers import read_dataset

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FRAMES = np.random.default_rng(0).standard_normal((4, 2, 16), np.float32)
META = {
    "global": {"core:datatype": "cf32_le", "core:sample_rate": 1e6},
    "captures": [{"core:sample_start": 0}, {"core:sample_start": 32, "core:datetime": "2024-01-01T00:00:00Z"}],
    "annotations": [{"core:sample_start": 3, "core:label": "A", "core:freq_lower_edge": 1, "core:freq_upper_edge": 2}],
}
KEYS = {
    "global": "datatype sample_rate offset trailing_bytes num_channels dataset",
    "captures": "sample_start header_bytes frequency global_index datetime",
    "annotations": "sample_start sample_count label comment uuid freq_lower_edge",
}
PLACES = [(part, f"core:{key}") for part, keys in KEYS.items() for key in keys.split()]

numbers = st.integers(-9, 99) | st.floats() | st.sampled_from([2**31, 2**63, 10**400])
json_values = st.recursive(
    numbers | st.none() | st.booleans() | st.text(max_size=4) | st.sampled_from(["../a", "/", "x" * 300]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=1), inner, max_size=1),
    max_leaves=2,
)


@st.composite
def damaged(draw, whole):
    rng = np.random.default_rng(draw(st.integers(0, 1 << 30)))  # spreads the places evenly
    data = bytearray(whole)
    for patch in draw(
        st.lists(st.binary(min_size=1, max_size=4) | st.sampled_from([b"\xff" * 8, bytes(4)]), max_size=3)
    ):
        place = rng.choice(np.flatnonzero(np.frombuffer(whole, np.uint8)))  # not in the padding
        data[place : place + len(patch)] = patch
    return data[: rng.integers(len(data))] if draw(st.booleans()) and draw(st.booleans()) else data


@contextmanager
def done_or_refused():
    try:
        yield
    except AmrError as error:
        assert len(str(error).splitlines()) == 1


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (pair := folder / "pair").mkdir()
    (pair / "a.sigmf-meta").write_text(json.dumps(META))
    FRAMES.tofile(pair / "a.sigmf-data")
    (pair / "a.pkl").write_bytes(pickle.dumps({("A", 0): FRAMES, ("B", 2): FRAMES + 1}, 2))
    (folder / "a.pkl").write_bytes(pickle.dumps({("A", 0): FRAMES, ("B", 2): FRAMES + 1}, 5))
    for kind, name in {"tar": "a.sigmf", "gztar": "a.sigmf.gz", "xztar": "a.sigmf.xz", "zip": "a.sigmf.zip"}.items():
        shutil.move(shutil.make_archive(folder / "packed", kind, pair), folder / name)
    with wave.open(str(folder / "a.wav"), "wb") as file:
        file.setparams((2, 2, 48000, 0, "NONE", ""))
        file.writeframes(FRAMES[0].tobytes())
    np.savez(folder / "a.npz", X=FRAMES, mod=list("AABB"), snr=[0, 0, 2, 2])
    write_dataset(folder / "a.h5", [Dataset(FRAMES, np.arange(4) // 2, np.zeros(4), ["A", "B"])])
    return folder


def read_damaged_dataset(whole, path, data):
    path.write_bytes(data.draw(damaged(whole.read_bytes())))
    with done_or_refused():
        dataset = read_dataset(path)
        assert np.isfinite(dataset.frames).all() and dataset.classes.max() < len(dataset.labels)


def read_whole(path):
    for found in find_recordings([path]):
        recording = open_recording(found)
        count = sum(map(len, recording.chunks()))
        assert count == recording.span.samples or not recording.span.format.is_complex
        assert all(label.duration > 0 for label in user_labels(found))


@pytest.mark.parametrize("name", ["a.wav", "a.sigmf", "a.sigmf.gz", "a.sigmf.xz", "a.sigmf.zip"])
@given(st.data())
def test_recordings(files, tmp_path_factory, name, data):
    path = tmp_path_factory.mktemp("damaged") / name
    path.write_bytes(data.draw(damaged((files / name).read_bytes())))
    with done_or_refused():
        read_whole(path)


@given(st.dictionaries(st.sampled_from(PLACES), json_values, min_size=1, max_size=2))
def test_sigmf_fields_of_any_value(tmp_path, changes):
    document = json.loads(json.dumps(META))
    for (part, key), value in changes.items():
        (document[part] if part == "global" else document[part][-1])[key] = value
    (path := tmp_path / "a.sigmf-meta").write_text(json.dumps(document))
    FRAMES.tofile(tmp_path / "a.sigmf-data")
    with done_or_refused():
        read_whole(path)
        recording = open_recording(path)
        list(Detector(sample_rate=recording.sample_rate).stream(recording.stream()))


@given(st.sampled_from(list(FORMATS)), st.binary(min_size=16, max_size=200))
def test_any_bytes_are_read_as_far_as_they_are_whole_samples(tmp_path, name, data):
    assume(not by_content(data) and not any(re.match(each.magic, data) for each in COMPRESSIONS))
    (path := tmp_path / "raw").write_bytes(data)
    recording, (count, rest) = open_recording(path, 1e6, None, name), divmod(len(data), FORMATS[name].bytes)
    assert sum(map(len, recording.chunks())) == count and bool(recording.span.damage) == bool(rest)


@pytest.mark.parametrize("name", ["a.pkl", "pair/a.pkl", "a.npz", "a.sigmf", "a.sigmf.gz", "a.sigmf.zip"])
@given(st.data())
def test_datasets(files, tmp_path, name, data):
    read_damaged_dataset(files / name, tmp_path / "dataset", data)


@settings(max_examples=settings.default.max_examples // 5)  # each starts a process
@given(st.data())
def test_hdf5_datasets(files, tmp_path, data):
    read_damaged_dataset(files / "a.h5", tmp_path / "dataset", data)


def test_labels_on_which_libhdf5_would_loop(files, tmp_path):
    data = bytearray((files / "a.h5").read_bytes())
    data[data.index(b"GCOL") + 24] = 235  # the size of the heap's first string
    (tmp_path / "dataset").write_bytes(data)
    with pytest.raises(AmrError, match="damaged"):
        read_dataset(tmp_path / "dataset")


def test_the_undamaged_files_are_read(files):
    for name in ["a.wav", "a.sigmf", "a.sigmf.gz", "a.sigmf.xz", "a.sigmf.zip", "pair/a.sigmf-meta"]:
        assert open_recording(files / name).span.samples in (32, 64)
    for name in ["a.pkl", "pair/a.pkl", "a.npz", "a.h5", "a.sigmf", "a.sigmf.gz", "a.sigmf.zip"]:
        assert read_dataset(files / name).labels == ["A", "B"]
