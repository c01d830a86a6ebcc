"""`live` through SoapySDR's own drivers, with usb_stand_ins.cc in place of their USB libraries."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from radio import psk

from gnuradio import gr

MODULES = " ".join(path.name.lower() for path in Path(gr.prefix()).glob("lib/*/SoapySDR/modules*/*"))
RATES = {"rtlsdr": 2.048e6, "hackrf": 2e6, "airspy": 2.5e6}
SENT, SAMPLES_A_SYMBOL = 434.2e6, 40
TUNED = "--freq 433.92M --duration 0.15"
SWEPT = "--sweep 432M:435M --dwell 0.15 --duration 0.3 --ppm 60"  # two steps, with the signal in the second
RUNS = [  # the arguments, where the signal is, and the error of the oscillator
    *[(f"driver={driver} {TUNED}", SENT, 0) for driver in RATES],
    *[(f"driver={driver} {SWEPT}", SENT, 60) for driver in RATES],
    (f"driver=rtlsdr {TUNED} --ppm -40.5 --gain 30", SENT, -40.5),
    ("driver=rtlsdr,direct_samp=2 --freq 7.1M --duration 0.15", 7.3e6, 0),
    ("driver=rtlsdr --freq 7.1M", SENT, 0),
    ("driver=hackrf --freq 433.92M --rate 2.4M", SENT, 0),
    ("driver=airspy --freq 433.92M --rate 2M", SENT, 0),
    ("driver=hackrf --freq 433.92M --gain 116 --duration 0.001", SENT, 0),
]
# One process for all, since the stand-ins must be loaded before the drivers and torch is slow to import.
SCRIPT = """
import contextlib, io, json, os, sys
from gnuradio.amr.cli.main import main
for number, (arguments, frequency, ppm) in enumerate(json.loads(sys.argv[1])):
    os.environ.update(AIR_FILE="sent", AIR_LOG=f"{number}.log", AIR_FREQUENCY=str(frequency), AIR_PPM=str(ppm))
    with contextlib.redirect_stdout(out := io.StringIO()), contextlib.redirect_stderr(errors := io.StringIO()):
        status = main(["live", *arguments.split(), "--json"])
    print(json.dumps([status, out.getvalue(), errors.getvalue()]))
"""

pytestmark = pytest.mark.skipif(not all(name in MODULES for name in RATES), reason="needs those SoapySDR modules")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drivers")
    source, library = Path(__file__).with_name("usb_stand_ins.cc"), folder / "libstand_ins.so"
    subprocess.run(["g++", "-std=c++17", "-O1", "-shared", "-fPIC", "-pthread", source, "-o", library], check=True)
    sent = psk(np.random.default_rng(7), 400_000, SAMPLES_A_SYMBOL)
    (0.08 * sent / sent.std()).astype(np.complex64).tofile(folder / "sent")
    environment = {**os.environ, "LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {library}"}
    command = [sys.executable, "-c", SCRIPT, json.dumps(RUNS)]
    printed = subprocess.check_output(command, cwd=folder, env=environment, text=True, timeout=200)
    outcomes = {}
    for number, ((arguments, *_), line) in enumerate(zip(RUNS, printed.splitlines(), strict=True)):
        status, out, errors = json.loads(line)
        log = folder / f"{number}.log"
        settings = {name: float(value) for name, value in map(str.split, log.open() if log.exists() else [])}
        results = [result for result in map(json.loads, out.splitlines()) if result["final"]]
        outcomes[arguments] = SimpleNamespace(status=status, results=results, errors=errors, settings=settings)
    return outcomes


def check_heard(run, frequency, rate):
    assert run.status == 0, run.errors
    assert [result["frequency"] for result in run.results] == pytest.approx([frequency] * len(run.results), abs=1500)
    longest = max(run.results, key=lambda result: result["duration"])  # a busy machine may overflow, and part it
    assert (longest["label"], longest["symbol_rate"]) == ("QPSK", pytest.approx(rate / SAMPLES_A_SYMBOL, rel=0.01))


@pytest.mark.parametrize("driver", RATES)
def test_a_frequency_is_all_that_a_radio_needs(runs, driver):
    run = runs[f"driver={driver} {TUNED}"]
    check_heard(run, SENT, RATES[driver])
    assert (run.settings["rate"], run.settings["frequency"]) == (RATES[driver], 433.92e6)


@pytest.mark.parametrize(
    ("driver", "gains"),
    [
        ("rtlsdr", {"tuner_gain_mode": 0}),  # which is automatic
        ("hackrf", {"amp_enable": 0, "lna_gain": 24, "vga_gain": 20}),
        ("airspy", {"lna_agc": 1, "mixer_agc": 1, "vga_gain": 8}),
    ],
)
def test_each_radio_gets_a_gain(runs, driver, gains):
    run = runs[f"driver={driver} {TUNED}"]
    assert {name: run.settings[f"{driver}_set_{name}"] for name in gains} == gains
    assert ("set to 44 dB" in run.errors) == (driver == "hackrf")


def test_a_hackrfs_highest_gain_is_within_each_stage(runs):
    settings = runs["driver=hackrf --freq 433.92M --gain 116 --duration 0.001"].settings
    assert [settings[f"hackrf_set_{name}"] for name in ("amp_enable", "lna_gain", "vga_gain")] == [1, 40, 62]


@pytest.mark.parametrize("driver", RATES)
def test_a_sweep_keeps_its_ppm_past_a_retune(runs, driver):
    check_heard(runs[f"driver={driver} {SWEPT}"], SENT, RATES[driver])  # uncorrected, it would be 26 kHz lower


def test_ppm_and_gain_at_one_frequency(runs):
    check_heard(run := runs[f"driver=rtlsdr {TUNED} --ppm -40.5 --gain 30"], SENT, 2.048e6)
    assert (run.settings["rtlsdr_set_tuner_gain_mode"], run.settings["rtlsdr_set_tuner_gain"]) == (1, 300)


def test_only_direct_sampling_reaches_below_the_tuner(runs):
    check_heard(run := runs["driver=rtlsdr,direct_samp=2 --freq 7.1M --duration 0.15"], 7.3e6, 2.048e6)
    assert run.settings["rtlsdr_set_direct_sampling"] == 2
    assert "7.1 MHz is outside its range" in runs["driver=rtlsdr --freq 7.1M"].errors


def test_a_rate_that_the_radio_lacks_names_the_nearest(runs):
    assert runs["driver=hackrf --freq 433.92M --rate 2.4M"].errors.endswith("give --rate 2 MS/s or 3 MS/s\n")
    assert runs["driver=airspy --freq 433.92M --rate 2M"].errors.endswith("give --rate 2.5 MS/s\n")
