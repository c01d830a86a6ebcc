import base64
import io
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.image import imread
from simulated_band import CENTER, MIDNIGHT, RATE

from gnuradio.amr.cli.main import main
from gnuradio.amr.io.timeline import Dwell, Timeline
from gnuradio.amr.monitor import chart
from gnuradio.amr.monitor.log import Log, Origin
from gnuradio.amr.monitor.monitor import Monitor

HOSTILE = "<script>alert(1)</script>'); DROP TABLE signals; -- $\\x$\x1b[2J"


def sql(log, statement):
    with closing(sqlite3.connect(log)) as database, database:
        return database.execute(statement).fetchall()


def begun(log, fingerprint=None):
    monitor = Monitor(Log(log))
    monitor.begin(Origin("radio\udc80", "", CENTER, fingerprint), Timeline([Dwell(0, 1e6, CENTER, RATE, MIDNIGHT)]), 0)
    return monitor


def test_occupancy_is_of_the_time_that_was_watched(bursts, watch, report):
    """A signal from 00:50 to 01:10, and a receiver that is off from 01:20 to 03:00."""
    watch([{**bursts([3000], label="FM", bandwidth=4e4)[0], "duration": 1200, "bandwidth": 4e4}], (0, 4800))
    watch([], (10800, 14400))
    found = report()
    (channel,), (band,), (emitter,) = found["channels"], found["bands"], found["emitters"]
    assert [hour[11:16] for hour in found["hours"]] == ["00:00", "01:00", "03:00"]
    assert channel["hourly"] == pytest.approx([1 / 6, 1 / 2, 0], abs=1e-4) and channel["watched"] == 8400
    assert (channel["busy_hour"][11:16], emitter["occupancy"]) == ("01:00", pytest.approx(1 / 7))
    assert band["occupancy"] == pytest.approx(1 / 70) and not emitter["new"]

    (later,) = report("--since", "2025-01-01T02:05+01:00")["emitters"]
    assert (later["count"], later["new"], later["occupancy"]) == (1, False, pytest.approx(300 / 4500))
    assert (later["first_seen"], later["last_seen"]) == ("2025-01-01T00:50:00.000000Z", "2025-01-01T01:10:00.000000Z")
    assert report("--since", "2025-01-01T00:49")["emitters"][0]["new"]
    assert report("--since", "2025-01-01T01:11")["emitters"] == report("--since", "1h")["emitters"] == []


def test_a_sweep_counts_a_signal_between_two_steps_once(bursts, watch, report):
    steps = [(start, start + 1, 3e5 * (start // 2 % 2)) for start in range(0, 80, 2)]
    watch(bursts(range(0, 80, 2), 1.48e5, 1.0), *steps, reach=1.5e5)
    found = report()
    assert [(each["count"], round(each["occupancy"], 2)) for each in found["emitters"]] == [(20, 1)]
    assert [(each["high"] - each["low"], each["watched"]) for each in found["bands"]] == [(6e5, 20)]


def test_what_two_receivers_hear_counts_once(bursts, watch, report):
    watch(bursts(np.arange(1, 200, 5.0), duration=0.05), (0, 200))
    watch(bursts(np.arange(101.1, 300, 5.0), duration=0.05, snr_db=5), (100, 300), name="far")
    (emitter,) = report()["emitters"]
    assert (emitter["count"], emitter["period"]) == (60, pytest.approx(5, rel=0.01))
    assert emitter["occupancy"] == pytest.approx(0.01, rel=0.01)


def test_a_later_scan_replaces_an_earlier_one_unless_it_was_cut_short(bursts, watch, report, log):
    times = np.arange(1, 100, 5.0)
    watch(bursts(times) + bursts([7], 9e4), (0, 100), fingerprint="a")
    again = watch(bursts(times, label="MSK"), (0, 100), fingerprint="a")
    watch(bursts(times[:3], label="OOK"), (0, 12), fingerprint="a")
    assert [(each["emitter_id"], each["count"]) for each in report()["emitters"]] == [(0, 20)]
    assert not any(each["new"] for each in again) and report()["bands"][0]["watched"] == 100
    assert sql(log, "SELECT count(*), count(twin_of), count(DISTINCT source_id) FROM signals") == [(20, 0, 1)]


def test_two_scans_of_one_recording_at_once_count_it_once(bursts, report, log):
    monitors, heard = [begun(log, "a"), begun(log, "a")], bursts(range(1, 30, 3))
    for until, part in ((15, heard[:5]), (30, heard[5:])):
        for monitor in reversed(monitors):
            monitor.take(part, until, is_last=until == 30)
    assert [monitor.error for monitor in monitors] == [None, None] and report()["emitters"][0]["count"] == 10
    assert sql(log, "SELECT count(*), count(twin_of) FROM signals") == [(10, 0)]


def test_rows_that_the_user_deletes_leave_the_report(bursts, watch, report, log):
    watch(bursts(np.arange(1, 7200, 100.0)), (0, 7200))
    sql(log, f"DELETE FROM signals WHERE time < {MIDNIGHT + 3600}")
    sql(log, f"DELETE FROM watches WHERE start < {MIDNIGHT + 3600}")
    assert (report()["emitters"][0]["count"], len(report()["hours"])) == (36, 1)


def test_receivers_that_start_together_share_one_log(bursts, watch, report):
    heard = [bursts(np.arange(1, 100, 3.0 + number), number * 3e4) for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        given = list(pool.map(lambda results: watch(results, (0, 100)), heard))
    assert sorted(results[-1]["emitter_id"] for results in given) == [0, 1, 2, 3]
    assert [each["count"] for each in report()["emitters"]] == list(map(len, heard))


def test_a_signal_on_the_air_can_be_read_and_outlives_a_kill(bursts, report, log):
    if not (child := os.fork()):
        try:
            monitor = begun(log)
            for duration in (0.2, 3, 50):
                monitor.take(bursts([10], duration=duration, final=False), 10 + duration)
        finally:
            os.kill(os.getpid(), signal.SIGKILL)
    os.waitpid(child, 0)
    assert [(each["count"], round(each["occupancy"], 1)) for each in report()["emitters"]] == [(1, 0.8)]
    assert sql(log, "PRAGMA integrity_check") == [("ok",)] and sql(log, "SELECT final FROM signals") == [(0,)]


def test_a_full_disk_keeps_what_was_logged_and_the_results_flowing(bursts, report, log):
    monitor, limits, logged = begun(log), resource.getrlimit(resource.RLIMIT_FSIZE), 0
    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
    try:
        while (given := monitor.take(bursts([logged + 1]), logged + 2)[0])["emitter_id"] is not None:
            logged += 1
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "disk full" in str(monitor.error) and given["time"] and report()["emitters"][0]["count"] == logged > 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 2", "upgrade"),
        ("PRAGMA application_id = 0", "another program"),
        (None, "not a database"),
    ],
)
def test_another_file_is_refused_and_left_alone(watch, log, capfd, change, message):
    watch([], (0, 1))
    sql(log, change) if change else log.write_text("notes\n" * 100)
    before = log.read_bytes()
    with pytest.raises(ValueError, match=message):
        Log(log)
    assert main(["report", str(log)]) == 1 and message in capfd.readouterr().err and log.read_bytes() == before


@pytest.mark.parametrize("options", ["--since soon", "--since 2025-13-01", "-o page.txt", "--where colour=red"])
def test_a_bad_option_gets_one_line(watch, log, capfd, options):
    watch([], (0, 1))
    assert main(["report", str(log), *options.split()]) == 1 and len(capfd.readouterr().err.splitlines()) == 1


@pytest.fixture
def page(bursts, watch, log, tmp_path, capfd):
    watch(bursts(np.arange(1, 7200, 60.0)) + bursts(np.arange(4000, 7200, 90.0), 1e5, label=HOSTILE), (0, 7200))

    def write():
        assert main(["report", str(log), "--since", "2025-01-01T01", "-o", str(tmp_path / "a.html"), "--force"]) == 0
        return tmp_path / "a.html"

    return write


@pytest.mark.parametrize("most_signals", [10, 1000])
def test_the_page_stands_alone_and_labels_stay_text(page, report, capfd, monkeypatch, most_signals):
    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append((tag, dict(attributes)))

        def handle_data(self, data):
            texts.append(data)

    tags, texts = [], []
    monkeypatch.setattr(chart, "MOST_SIGNALS", most_signals)
    Parser().feed(page().read_text())
    table = capfd.readouterr().out.splitlines()
    assert "1 new since" in table[0] and table[3].startswith("new") and "".join(table).isprintable()
    assert HOSTILE.replace("\x1b", "?") in texts and "script" not in dict(tags)
    (source,) = [value for _, attributes in tags for key, value in attributes.items() if key in ("src", "href")]
    picture = imread(io.BytesIO(base64.b64decode(source.removeprefix("data:image/png;base64,"))))
    ring = (
        np.argwhere(np.abs(picture[..., :3] - [0.84, 0.15, 0.16]).max(axis=2) < 0.05).mean(axis=0) / picture.shape[:2]
    )
    assert ring == pytest.approx([0.11, 0.68], abs=0.06)
    assert [each["label"] for each in report("--where", "frequency>433.95M")["emitters"]] == [HOSTILE]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_the_label_and_runs_nothing(page, tmp_path):
    options = ["--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={tmp_path}/profile"]
    shown = subprocess.run(
        ["chromium", *options, "--dump-dom", page().as_uri()], capture_output=True, text=True, timeout=120
    )
    assert "&lt;script&gt;alert(1)" in shown.stdout and "<script" not in shown.stdout
