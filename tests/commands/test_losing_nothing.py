"""An output that fails costs no other, and a signal always ends a command."""

import contextlib
import csv
import json
import os
import resource
import signal
import subprocess
import sys
import threading

import pytest

from gnuradio import amr
from gnuradio.amr.cli import doctor
from gnuradio.amr.cli.interruption import Interruption
from gnuradio.amr.cli.main import main


def test_a_reader_that_leaves_early_costs_no_other_output(recording, tmp_path):
    """As in `scan FILE -o out.csv --annotate 2>&1 | head`."""
    (tmp_path / "notes.txt").touch()  # so that there is a line for stderr too
    gone, pipe = os.pipe()
    os.close(gone)
    options = ["--rate", "1M", "-o", tmp_path / "out.csv", "--annotate"]
    done = subprocess.run([sys.executable, "-m", "gnuradio.amr", "scan", tmp_path, *options], stdout=pipe, stderr=pipe)
    os.close(pipe)
    with (tmp_path / "out.csv").open() as table:
        assert [row["label"] for row in csv.DictReader(table)] == ["QPSK", "2FSK", "OOK"]
    assert (
        done.returncode == 0 and len(json.loads(recording.with_suffix(".sigmf-meta").read_text())["annotations"]) == 3
    )


def test_a_file_that_fills_the_disk_keeps_its_old_contents_and_costs_no_other(recording, tmp_path, capsys):
    (tmp_path / "long.jsonl").write_text("old")
    files = ["-o", f"{tmp_path}/long.jsonl", "-o", f"{tmp_path}/short.txt", "--force"]
    amr.load_model("field")  # whose imports may write bytecode
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600, limits[1]))
    try:
        status = main(["scan", str(recording), "--rate", "1M", *files])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    printed = capsys.readouterr()
    assert status == 1 and "cannot write" in printed.err and (tmp_path / "long.jsonl").read_text() == "old"
    assert (tmp_path / "short.txt").read_text() == printed.out and len(printed.out.splitlines()) == 5


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
@pytest.mark.parametrize("scans", [False, True])
def test_a_signal_that_comes_during_a_destructor_still_ends_the_command(monkeypatch, capfd, number, scans):
    class Collected:
        def __del__(self):
            signal.raise_signal(number)

    def run(_):
        try:
            Collected()
            with Interruption() if scans else contextlib.nullcontext():
                threading.Event().wait(30)
            steps.append("carried on")
        finally:
            threading.Event().wait(0.12)  # longer than the time after which the signal is raised again
            steps.append("cleaned up")

    steps, usual = [], signal.signal(number, signal.SIG_DFL)  # the tests may be running under nohup
    monkeypatch.setattr(doctor, "run", run)
    with pytest.raises(SystemExit, match=str(128 + number)):
        main(["doctor"])
    signal.signal(number, usual)
    assert (steps, capfd.readouterr().err) == (["cleaned up"], "")
