import json
import struct

import numpy as np
import pytest
import sigmf
import soundfile
from radio import noise

from gnuradio.amr import AmrError
from gnuradio.amr.io.annotations import annotate, user_labels
from gnuradio.amr.io.finding import find_recordings
from gnuradio.amr.io.recording import open_recording

pytestmark = pytest.mark.filterwarnings("error")  # sigmf only warns of an undeclared extension


def result(label="QPSK", start=0.01, frequency=433.1e6):
    measures = {"bandwidth": 2e3, "confidence": 0.9, "snr_db": 20.0, "power_db": -30.0, "symbol_rate": None}
    return {"label": label, "start": start, "duration": 0.02, "frequency": frequency, **measures}


FOUND = [result(), result("FM", 0.05, 432.8e6), result("a label that is far too long", 0.06)]


def scanned(path, results=FOUND, **options):
    return annotate(path, open_recording(path, **options), results)


def edit(meta, change):
    document = json.loads(meta.read_text())
    change(document["annotations"])
    meta.write_text(json.dumps(document))


def annotations(meta):
    return json.loads(meta.read_text())["annotations"]


@pytest.fixture
def raw(tmp_path, rng):
    noise(rng, 100_000).astype(np.complex64).tofile(tmp_path / "g1_433M_1000k.cf32")
    return tmp_path / "g1_433M_1000k.cf32"


def test_metadata_validates_and_describes_the_raw_file_where_it_lies(raw):
    meta = scanned(raw)
    described = sigmf.fromfile(meta)
    described.validate()
    np.testing.assert_array_equal(described.read_samples(), np.fromfile(raw, np.complex64))
    box = [described.get_annotations()[0][f"core:{key}"] for key in ("sample_start", "sample_count", "freq_lower_edge")]
    assert box == [10_000, 20_000, 433.099e6]
    assert sorted(raw.parent.iterdir()) == [raw, meta] and find_recordings([raw.parent]) == [raw]


@pytest.mark.parametrize("kind", ["iq", "mono", "stereo_AF", "kiwi"])
def test_a_wav_file_reads_the_same_through_its_metadata(tmp_path, rng, kind):
    path = tmp_path / f"{kind}.wav"
    soundfile.write(path, rng.uniform(-1, 1, (9600, 1 if kind == "mono" else 2)), 48000)
    with path.open("ab") as file:
        file.write(b"data" + struct.pack("<I", 400) + rng.bytes(400) if kind == "kiwi" else b"LIST\4\0\0\0INFO")
    before = np.concatenate(list(open_recording(path).chunks()))
    meta = scanned(path, [result(frequency=5e3)])
    sigmf.validate.validate(json.loads(meta.read_text()))
    np.testing.assert_array_equal(np.concatenate(list(open_recording(meta).chunks())), before)
    edit(meta, lambda found: found[0].update({"core:label": "mine"}))
    assert user_labels(path) == [("mine", 0.01, 0.02, 4e3, 6e3)]


@pytest.mark.parametrize(
    "dropped", [(), ("amr:",), ("amr:", "core:generator", "core:uuid"), ("core:g", "core:c", "core:u")]
)
def test_only_corrected_confirmed_and_new_labels_are_the_users(raw, dropped):
    def change(found):
        found[:] = [{key: value for key, value in fields.items() if not key.startswith(dropped)} for fields in found]
        found[0]["core:label"] = "Télécommande"
        found[1]["core:comment"] = f"OK {found[1].get('core:comment', '')}"
        found.append({"core:sample_start": 90_000, "core:label": "mine"})

    meta = scanned(raw)
    assert user_labels(raw) == []
    edit(meta, change)
    expected = [
        ("Télécommande", 0.01, 0.02, 433.099e6, 433.101e6),
        ("FM", 0.05, 0.02, 432.799e6, 432.801e6),
        ("mine", 0.09, 0.01, None, None),
    ]
    assert user_labels(raw) == user_labels(meta) == expected
    scanned(raw)
    assert user_labels(raw) == expected
    assert sum(fields["core:sample_start"] == 10_000 for fields in annotations(meta)) == 1


def test_a_label_replaced_throughout_the_file_is_a_correction(raw):
    meta = scanned(raw)
    meta.write_text(meta.read_text().replace("QPSK", "mine"))
    assert [annotation.label for annotation in user_labels(raw)] == ["mine"]


@pytest.mark.parametrize("name", ["b.cf32", "b.sigmf-data"])
def test_labels_follow_a_pair_that_is_renamed(raw, name):
    meta = scanned(raw)
    edit(meta, lambda found: found[0].update({"core:label": "mine"}))
    raw, meta = raw.rename(raw.with_name(name)), meta.rename(meta.with_stem("b"))
    assert user_labels(raw)[0].label == "mine" and len(find_recordings([raw.parent])) == 1
    assert scanned(raw) == meta and json.loads(meta.read_text())["global"]["core:dataset"] == name


def test_a_link_made_for_iqengine_is_the_same_recording(raw):
    meta = scanned(raw)
    meta.with_suffix(".sigmf-data").symlink_to(raw.name)
    assert find_recordings([raw.parent]) == [raw] and scanned(raw) == meta


def test_scanning_again_replaces_only_our_untouched_annotations(raw):
    meta = scanned(raw)
    theirs = {"core:sample_start": 5, "core:comment": "burst", "core:generator": "another program"}
    edit(meta, lambda found: (found[1].update({"core:sample_count": 19_000}), found.append(theirs)))
    moved = annotations(meta)[1]
    scanned(raw, [result("8PSK"), FOUND[1]])
    first, second, third = annotations(meta)
    assert (first, second["core:label"], third) == (theirs, "8PSK", moved)
    assert user_labels(raw) == []


def test_options_do_not_change_or_misplace_anything_in_others_metadata(raw):
    meta = raw.with_name("a.sigmf-meta")
    raw.rename(raw.with_name("a.sigmf-data"))
    theirs = {"core:sample_start": 1000, "core:label": "x", "core:freq_lower_edge": 1e3, "core:freq_upper_edge": 2e3}
    header = {"core:datatype": "cf32_le", "core:sample_rate": 5e5, "core:offset": 1000, "core:author": "Zoë"}
    meta.write_text(json.dumps({"global": header, "captures": [{"core:sample_start": 1000}], "annotations": [theirs]}))
    scanned(meta, FOUND[:1], sample_rate=1e6, center_freq=433e6)
    kept, ours = annotations(meta)
    assert kept == theirs and header.items() <= json.loads(meta.read_text())["global"].items()
    assert (ours["core:sample_start"], ours["core:freq_lower_edge"]) == (11_000, 49_500)
    assert user_labels(meta, 1e6, 433e6) == [("x", 0, 0.1, 433.002e6, 433.004e6)]


def test_files_that_differ_only_in_suffix_get_their_own_metadata(raw):
    twin = raw.with_suffix(".cs16")
    twin.write_bytes(bytes(400_000))
    assert scanned(raw) != scanned(twin)
    assert [open_recording(path).span.format.dtype for path in find_recordings([raw.parent])] == ["<f4", "<i2"]


def test_our_metadata_does_not_outlive_its_recording(tmp_path, rng):
    path = tmp_path / "a.cu8"
    path.write_bytes(rng.bytes(200_000))
    scanned(path, sample_rate=2e6)
    meta = scanned(path, sample_rate=1e6)
    assert open_recording(path).sample_rate == 1e6
    edit(meta, lambda found: found[0].update({"core:label": "mine"}))
    path.write_bytes(rng.bytes(200_000))
    with pytest.raises(AmrError, match="--rate"):
        open_recording(path)
    for action in (lambda: user_labels(path), lambda: scanned(path, sample_rate=1e6)):
        with pytest.raises(AmrError, match="earlier"):
            action()
