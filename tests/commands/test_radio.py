"""Through the real gr-soapy source, with the driver in replay_radio.cc."""

import csv
import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from gnuradio import amr, gr
from gnuradio.amr.blocks.radio_source import Radio
from gnuradio.amr.cli import live, session

PREFIX = Path(gr.prefix())
SENT = {("QPSK", 432.7e6), ("2FSK", 433.1e6), ("OOK", 433.35e6)}

pytestmark = pytest.mark.skipif(not (PREFIX / "include/SoapySDR").exists(), reason="needs SoapySDR's headers")


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    library = tmp_path_factory.mktemp("soapy") / "libreplay.so"
    flags = ["-std=c++17", "-shared", "-fPIC", f"-I{PREFIX}/include", f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib"]
    source = Path(__file__).with_name("replay_radio.cc")
    subprocess.run(["g++", *flags, source, "-lSoapySDR", "-o", library], check=True)
    ctypes.CDLL(library)  # which registers it in this process
    return library


@pytest.fixture
def radio(driver, recording):
    return f"driver=replay,file={recording}"


def named(results):
    return {(result["label"], round(result["frequency"], -4)) for result in results}


def finals(results):
    ended = [result for result in results if result["final"]]
    assert sorted(result["signal_id"] for result in ended) == sorted({result["signal_id"] for result in results})
    return ended


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_ends_every_signal_in_every_output(driver, radio, tmp_path, number):
    options = ["--rate", "1M", "--freq", "433M", "--json", "-o", tmp_path / "log.csv"]
    environment = {**os.environ, "SOAPY_SDR_PLUGIN_PATH": str(driver.parent)}
    arguments = [sys.executable, "-m", "gnuradio.amr", "live", radio, *options]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=environment) as process:
        results = []
        while not named(results) >= SENT:
            results.append(json.loads(process.stdout.readline()))
        process.send_signal(number)
        results += map(json.loads, process.stdout)
    assert process.returncode == 0 and named(finals(results)) >= SENT
    with (tmp_path / "log.csv").open() as log:
        assert [row["label"] for row in csv.DictReader(log)] == [result["label"] for result in results]


def test_gain_and_antenna_reach_the_radio(radio):
    source = Radio(radio)
    source.set_antenna("B")
    assert (source.set_gain(None), source.block.get_gain(0)) == (20, 20)  # the middle of its range
    assert (source.set_gain(25), source.block.get_gain(0), source.block.get_antenna(0)) == (None, 25, "B")


def test_more_gain_is_less_of_an_sdrplays_gain_reduction(radio):
    source = Radio(f"{radio},stage=IFGR")
    source.set_gain(30)
    assert source.block.get_gain(0, "IFGR") == 10


@pytest.mark.parametrize(("given", "taken"), [(None, 2e6), (2.6667e6, 32e6 / 12)])
def test_a_radio_with_a_divided_clock_takes_its_nearest_rate(radio, given, taken):
    source = Radio(f"{radio},clock=32e6")
    source.set_sample_rate(given)
    assert source.sample_rate == taken


def test_a_second_channel_with_i_and_q_swapped(command, radio):
    options = ["--rate", "1M", "--freq", "433M", "--duration", 0.4, "--channel", 1, "--swap-iq"]
    status, results, _ = command("live", f"{radio},channels=2", *options)
    assert status == 0 and named(finals(results)) == {(label, 866e6 - frequency) for label, frequency in SENT}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--freq 5G", "frequency 5 GHz is outside its range, 1 MHz to 2 GHz"),
        ("--sweep 1.99G:2.01G", "outside its range"),
        ("--freq 433M --gain 60", "gain 60 dB is outside"),
        ("--freq 433M --rate 9M", "give --rate 3 MS/s"),
        ("--freq 433M --channel 1", "no channel 1; it has 1"),
        ("--freq 433M --ppm nan", "ppm is nan"),
        ("--freq 433M --antenna C", "ntenna"),
    ],
)
def test_what_the_radio_cannot_do_is_refused(command, radio, options, message):
    status, results, (line,) = command("live", radio, *options.split())
    assert (status, results) == (1, []) and message in line


def test_an_overflow_parts_a_signal(command, radio):
    status, results, _ = command(
        "live", f"{radio},overflow=200000", "--rate", "1M", "--freq", "433M", "--duration", 0.4
    )
    spans = [(result["start"], result["duration"]) for result in finals(results) if result["label"] == "QPSK"]
    assert status == 0 and spans == [pytest.approx((0, 0.2), abs=0.012), pytest.approx((0.2, 0.2), abs=0.012)]


def test_a_sweep_hears_each_signal_only_where_it_is_though_the_radio_lags(command, radio, tmp_path):
    options = ["--rate", "1M", "--sweep", "432.625M:434.125M", "--dwell", 0.4, "--gain", 20, "--duration", 1.2]
    status, results, errors = command("live", f"{radio},at=433e6,lag=100000", *options, "-o", tmp_path / "log.db")
    assert (status, errors) == (0, [])
    assert {frequency for _, frequency in named(finals(results))} == {frequency for _, frequency in SENT}
    first, second = (result for result in finals(results) if result["label"] == "QPSK")
    assert second["start"] - first["start"] > 0.8 + 2 * 0.1  # the time spent settling counts
    (report,) = command("report", tmp_path / "log.db", "--since", "1h")[1]
    assert [(band["low"], band["high"], band["watched"]) for band in report["bands"]] == [
        pytest.approx((432.625e6, 434.125e6, 0.6), rel=1e-5)
    ]
    steady = report["emitters"][0]
    assert (steady["count"], steady["first_seen"], steady["occupancy"]) == (
        2,
        first["time"],
        pytest.approx(1, abs=0.02),
    )


def test_a_slow_classifier_sheds_a_radios_frames_and_says_how_many(command, radio, monkeypatch):
    def slow_scanner(**settings):
        def wait(_):
            while scanner.detector.nitems_read(0) < 5e6 and not scanner.shed_frames:
                time.sleep(0.01)

        made.append(scanner := amr.scanner(frames_per_second=100, **settings))
        scanner.classifier.listeners.append(wait)
        scanner.detector.set_log_level("error")  # under pytest, GNU Radio logs to stdout
        return scanner

    made = []
    monkeypatch.setattr(live, "scanner", slow_scanner)
    status, results, errors = command("live", radio, "--rate", "1M", "--freq", "433M", "--duration", 5.1)
    assert status == 0 and named(finals(results)) >= SENT
    assert made[0].shed_frames > 0 and f"{made[0].shed_frames} frames were shed" in errors[-1]


def test_a_radio_that_disappears_ends_the_run_with_one_line(command, radio, monkeypatch):
    monkeypatch.setattr(session, "SILENCE_SECONDS", 1)
    status, results, (line,) = command("live", f"{radio},unplug=400000", "--rate", "1M", "--freq", "433M", "--gain", 9)
    assert status == 1 and "radio has sent no samples" in line
    assert named(finals(results)) == SENT


def test_a_run_that_was_suspended_carries_on(command, radio, monkeypatch):
    """Ctrl-Z stops the radio's thread too, so the first step after `fg` finds the clock ahead and no new samples."""

    def suspended(self, step=session.Session.step):
        if not jumps:
            step(self)
            jumps.append(60)
        return step(self)

    jumps, now = [], time.monotonic
    monkeypatch.setattr(session, "time", SimpleNamespace(monotonic=lambda: now() + sum(jumps), sleep=time.sleep))
    monkeypatch.setattr(session.Session, "step", suspended)
    # At this rate, the driver's first buffer takes several steps to fill.
    status, _, errors = command("live", radio, "--rate", "100k", "--freq", "433M", "--gain", 9, "--duration", 0.3)
    assert (status, errors) == (0, [])
