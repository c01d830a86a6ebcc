import json
import re
import shutil

import numpy as np
import pytest
from radio import framer, results_of, tone

from gnuradio import amr
from gnuradio.amr.dsp.detector import energy

RATE = 250e3


def heard(model, samples):
    return max(amr.scan(samples, RATE, model), key=energy)["label"]


def test_new_recordings_get_the_users_labels_and_all_else_stays_unknown(adapted, studio):
    expected = {"eight tones": "Töne [8]", "five phases": "five phases"}
    for kind in [*expected, "amplitudes", "QPSK", "rising"]:
        assert {heard(adapted[0], studio.recording(kind)) for _ in range(4)} == {expected.get(kind, "unknown")}, kind
    assert amr.scan(studio.received(np.zeros(50_000)), RATE, adapted[0]) == []


def test_the_summary_counts_held_out_recordings_and_unlabelled_strangers(adapted):
    assert "100% (4 of 4 labels in 4 recordings" in adapted[1] and "2 of 2  Töne [8]" in adapted[1]
    total, strangers = map(int, re.search(r"Of (\d+) unlabelled signals, (\d+) are like no", adapted[1]).groups())
    assert total - strangers == 30 and strangers >= 15


@pytest.mark.parametrize("block", [amr.hybrid_classifier, amr.dualbranch_classifier])
def test_the_model_runs_in_both_classifiers_behind_the_detector_or_tuned(adapted, studio, block):
    samples, classifier = studio.received(studio.signal("eight tones", snr_db=22)), block(model=adapted[0])
    results = results_of(samples, amr.signal_detector(sample_rate=RATE), classifier)
    assert max(results, key=energy)["label"] == "Töne [8]"
    classifier = block(model=adapted[0])
    assert [result["label"] for result in results_of(samples, framer(classifier), classifier)] == ["Töne [8]"] * 5


def test_the_model_runs_in_the_scanner(adapted, studio):
    scanner = amr.scanner(sample_rate=RATE, model=adapted[0])
    assert max(results_of(studio.recording("five phases"), scanner), key=energy)["label"] == "five phases"


def test_builtin_classes_can_be_kept_and_a_sweep_is_not_its_mirror_image(gr_amr, studio, tmp_path):
    for kind in ["rising", "falling", "QPSK"]:
        studio.fill(tmp_path / "in" / kind, kind, 1)
    model = tmp_path / "model"
    status, printed = gr_amr("adapt", tmp_path / "in", "--rate", RATE, "--keep-builtin", "-o", model)
    assert status == 0 and "too few recordings to tell" in printed
    assert sorted(amr.load_model(model).labels) == sorted([*amr.load_model().labels, "falling", "rising"])
    for kind in ["rising", "falling", "QPSK"]:
        assert heard(model, studio.recording(kind)) == kind
    assert heard(model, studio.received(tone(30_000, 0.2))) == "carrier"


def test_untidy_recordings_are_sorted_out_and_named(gr_amr, studio, tmp_path):
    tones, phases = tmp_path / "in/tones", tmp_path / "in/phases"
    studio.fill(tones, "eight tones", 2)
    studio.fill(phases, "five phases", 2)
    studio.save(tones / "misfiled.cf32", studio.recording("five phases"))
    studio.save(tones / "quiet.cf32", studio.received(np.zeros(30_000)))
    studio.save(tones / "spur.cf32", studio.received(tone(30_000, 0.2)))
    studio.save(tones / "empty.cf32", np.zeros(0))
    crowd = studio.signal("five phases", 0.3, 16) + studio.signal("amplitudes", -0.3, 24) + 9 * tone(24_000, 0.05)
    studio.save(phases / "crowd.cf32", studio.received(crowd))
    studio.save(tmp_path / "in/silent/0.cf32", studio.received(np.zeros(30_000)))
    studio.fill(tmp_path / "in/Noise", "QPSK", 1)
    studio.fill(unsorted := tmp_path / "in/unsorted", "rising", 1)
    status, printed = gr_amr(
        "adapt", tmp_path / "in", "--unlabelled", unsorted, "--rate", RATE, "-o", tmp_path / "model"
    )

    def said(*words):
        return any(all(word in line for word in words) for line in printed.splitlines())

    assert status == 0
    assert said("looks wrong", "misfiled.cf32", "like 'phases'") and printed.count("looks wrong") == 1
    assert said("no signal", "quiet.cf32") and said("no signal", "spur.cf32") and said("empty.cf32", "no samples")
    assert said("crowd.cf32", "than a stronger signal") and said("'silent' is left out") and said("Noise is no class")
    assert amr.load_model(tmp_path / "model").labels == ["phases", "tones", "noise", "unknown"]
    assert heard(tmp_path / "model", studio.recording("amplitudes")) == "unknown"


def test_a_copy_of_a_recording_is_not_held_out_from_it(gr_amr, studio, tmp_path):
    for kind in ["eight tones", "five phases"]:
        studio.fill(tmp_path / "in" / kind, kind, 1)
        shutil.copy(tmp_path / "in" / kind / f"{kind}-0.cf32", tmp_path / "in" / kind / "copy.cf32")
    assert "too few recordings to tell" in gr_amr("adapt", tmp_path / "in", "--rate", RATE, "-o", tmp_path / "m")[1]


def test_annotations_may_divide_one_signal_in_time_and_leave_out_its_band(gr_amr, studio, tmp_path):
    air = np.concatenate([studio.signal(kind, 0.2, 20, 60_000) for kind in ["eight tones", "five phases"]])
    studio.save(tmp_path / "one.sigmf-data", studio.received(air))
    boxes = [
        {"core:sample_start": start, "core:sample_count": 30_000, "core:label": label}
        for start, label in [(10_000, "first"), (80_000, "second")]
    ]
    header = {"core:datatype": "cf32_le", "core:sample_rate": RATE, "core:version": "1.0.0"}
    (tmp_path / "one.sigmf-meta").write_text(json.dumps({"global": header, "captures": [], "annotations": boxes}))
    assert gr_amr("adapt", tmp_path / "one.sigmf-meta", "-o", tmp_path / "model")[0] == 0
    assert heard(tmp_path / "model", studio.recording("eight tones")) == "first"
    assert heard(tmp_path / "model", studio.recording("five phases")) == "second"


def test_mistakes_get_one_line_and_no_model(gr_amr, studio, tmp_path):
    studio.fill(tmp_path / "in/tones", "eight tones", 1)
    (tmp_path / "empty").mkdir()
    (tmp_path / "taken").write_text("mine")
    folder, rate = tmp_path / "in", ["--rate", RATE]
    for words, message in [
        ([folder], "give --rate"),
        ([tmp_path / "absent"], "does not exist"),
        ([folder / "tones", *rate], "sub-folder named after it"),
        ([folder, *rate, "--unlabelled", tmp_path / "empty"], "holds no recordings"),
        ([folder, *rate, "-o", tmp_path / "taken"], "--force"),
    ]:
        status, printed = gr_amr("adapt", "-o", tmp_path / "model", *words)
        assert status == 1 and message in printed and printed.count("\n") == 1, printed
    assert not (tmp_path / "model").exists() and (tmp_path / "taken").read_text() == "mine"
