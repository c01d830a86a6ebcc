import json
import os
import sqlite3
import sys
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from gnuradio.amr.dsp.cutter import Piece, Stretch
from gnuradio.amr.io.recording import open_recording
from gnuradio.amr.io.samples import RecentSamples
from gnuradio.amr.monitor import program
from gnuradio.amr.monitor.alerts import Alerts
from gnuradio.amr.monitor.kept import KeptSignals
from gnuradio.amr.monitor.program import Program
from gnuradio.amr.rules import Rule
from gnuradio.amr.units import unix_time

SIGNAL = {
    "signal_id": 0,
    "start": 1.0,
    "time": None,
    "duration": 0.1,
    "frequency": 1e6,
    "bandwidth": 1e4,
    "final": True,
}
SIGNAL |= {"label": "FM", "confidence": 0.9, "snr_db": 10.0, "power_db": -9.0, "symbol_rate": None, "details": {}}


@pytest.fixture
def piped(recording, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.cf32")
    threading.Thread(target=lambda: pipe.write_bytes(recording.read_bytes()), daemon=True).start()
    return pipe


@pytest.mark.parametrize("name", ["scan", "live"])
def test_an_alert_keeps_the_iq_and_runs_the_program_and_only_once_is_new(command, recording, tmp_path, request, name):
    given, folder, log = tmp_path / "given; $(x).json", tmp_path / "kept", tmp_path / "log.db"
    source = [recording, "--time", "2024-03-01"] if name == "scan" else [request.getfixturevalue("piped")]
    options = [
        "--rate",
        "1M",
        "--alert",
        "label=2FSK,new=true",
        "--keep-iq",
        folder,
        "--run",
        f"tee -a '{given}'",
        "-o",
        log,
    ]
    status, results, errors = command(name, *source, *options)
    alert = json.loads(given.read_text())
    assert (status, errors, alert.pop("new"), alert.pop("emitter_label")) == (0, [], True, "2FSK")
    kept = open_recording(tmp_path / alert.pop("iq_file"))
    lead = round((unix_time(alert["time"]) - kept.dwells()[0].epoch) * kept.sample_rate)
    power = np.abs(np.concatenate(list(kept.chunks()))) ** 2
    assert alert in results and lead >= 0.019 * kept.sample_rate and len(list(folder.iterdir())) == 2
    assert power[lead : -lead - 1].min() > 3 * max(power[: lead - 30].mean(), power[-lead + 30 :].mean())
    assert abs(unix_time(alert["time"]) - (time.time() if name == "live" else 1709251200)) < 100

    assert command("scan", recording, *options)[0] == 0 and len(given.read_text().splitlines()) == 1
    with closing(sqlite3.connect(log)) as database:
        counts = database.execute("SELECT count(*), count(DISTINCT emitter_id) FROM signals").fetchone()
    assert counts == (3 if name == "scan" else 6, 3)  # the same recording is there once


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--run", "no-such-program"], "names no program"),
        (["--alert", "colour=red"], "no key"),
        (["--keep-limit", "12"], "not a size"),
        (["-o", "a.db", "-o", "b.db"], "give only one"),
        (["--time", "1970-01-02"], "2000"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_made(command, recording, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    status, results, (line,) = command("scan", recording, "--rate", "1M", "--keep-iq", "kept", *options)
    assert (status, results, list(tmp_path.iterdir())) == (1, [], [recording]) and message in line


def test_a_signal_is_acted_on_once_and_not_for_a_label_that_it_soon_loses():
    acted = []
    with closing(Alerts([lambda result: result["label"] == "FM"], acted.append, None, print)) as alerts:
        for number, duration, label, final in [(0, 0.1, "FM", False), (0, 0.5, "AM", True), (1, 1, "FM", False)]:
            alerts.take({**SIGNAL, "signal_id": number, "duration": duration, "label": label, "final": final}, None)
        for duration in (3, 4, 5):
            alerts.take({**SIGNAL, "signal_id": 1, "duration": duration, "final": duration == 5}, None)
    assert [(each["signal_id"], each["duration"]) for each in acted] == [(1, 3)]


@pytest.mark.parametrize(
    ("snr_db", "confidence", "usual", "fires"),
    [
        *[(20, 0.9, "unknown", True), (20, 0.9, "FM", True), (20, 0.1, "unknown", True), (5, 0.9, "unknown", True)],
        *[(20, 0.1, "FM", False), (5, 0.9, "FM", False), (5, 0.6, "unknown", False)],
    ],
)
def test_an_alert_on_unknown_is_for_what_is_strange_and_not_for_doubt(snr_db, confidence, usual, fires):
    acted, result = (
        [],
        {**SIGNAL, "label": "unknown", "snr_db": snr_db, "confidence": confidence, "emitter_label": usual},
    )
    with closing(Alerts([Rule("label=unknown")], acted.append, None, print)) as alerts:
        alerts.take(result, None)
    assert acted == [result] * fires


def test_iq_that_has_gone_is_owned_up_to(tmp_path):

    acted, said, samples = [], [], RecentSamples(1)
    samples.add(Stretch(np.ones(1000, np.complex64), 50.0, 1e3, 1e6))
    with closing(Alerts([bool], acted.append, KeptSignals(tmp_path, 1e6), said.append)) as alerts:
        alerts.take(SIGNAL, samples)
    assert acted[0]["iq_file"] is None and "had gone" in said[0] and not list(tmp_path.iterdir())


def test_the_folder_keeps_to_its_limit_across_restarts_and_spares_the_users_files(tmp_path):
    def keep(start, samples=10_000):
        cut = Piece({**SIGNAL, "start": start}, np.ones(samples, np.complex64), 4e3, 1e6, start - 0.1, True)
        path = KeptSignals(tmp_path, 300_000).keep(cut)
        for each in (path, path.with_suffix(".sigmf-data")):
            os.utime(each, (start, start))
        return path

    (notes := tmp_path / "notes.sigmf-meta").write_text("mine")
    (annotated := keep(1.0)).touch()
    paths = [keep(float(start)) for start in range(2, 8)]
    assert sorted(tmp_path.glob("*-meta")) == [annotated, *paths[-3:], notes]
    assert keep(9.0, 1_000_000).with_suffix(".sigmf-data").stat().st_size < 300_000 and not paths[-1].exists()


def test_a_stuck_program_holds_nothing_up_and_is_killed(tmp_path, monkeypatch):
    for name, value in {"MOST_RUNNING": 2, "MOST_WAITING": 3, "LONGEST_RUN": 0.05}.items():
        monkeypatch.setattr(program, name, value)
    said = []
    with closing(Program(["sleep", "1000"], said.append)) as stuck:
        for _ in range(1000):
            stuck.run(SIGNAL)
    assert "killed" in said[0] and "too slow, and was not run for 99" in said[1]


def test_a_failing_program_is_reported_once_and_counted():
    said = []
    with closing(
        Program([sys.executable, "-Suc", "print('x' * 200_000); raise SystemExit('no route')"], said.append)
    ) as failing:
        for _ in range(3):
            failing.run(SIGNAL)
    assert [line.removeprefix(sys.executable) for line in said] == [" ended with status 1: no route", " failed 3 times"]
