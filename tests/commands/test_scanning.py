import json
import subprocess
import sys

import pytest
import torch
from radio import ROOT

from gnuradio.amr.cli.main import main
from gnuradio.amr.results import Result


def run(*arguments, program=("-m", "gnuradio.amr")):
    return subprocess.run([sys.executable, *program, *map(str, arguments)], capture_output=True, text=True, timeout=100)


def test_scan_prints_one_json_object_for_each_signal_and_nothing_else(recording):
    done = run("scan", recording, "--rate", "1e6", "--freq", "100e6", "--json")
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (0, "")
    assert [(result["label"], round(result["frequency"], -4)) for result in results] == [
        ("QPSK", 99.7e6),
        ("2FSK", 100.1e6),
        ("OOK", 100.35e6),
    ]
    assert set(results[0]) == set(Result.__annotations__)


def test_scan_prints_a_table_within_the_limits_given(recording, capsys):
    assert main(["scan", str(recording), "--rate", "1e6", "--min-bandwidth", "60e3"]) == 0
    settings, header, row = capsys.readouterr().out.splitlines()
    assert settings == "1 MS/s (from --rate), centre 0 Hz (not stated)"
    assert "frequency" in header and "QPSK" in row and "62.5" in row


@pytest.mark.parametrize("name", ["scan", "live"])
def test_where_selects_and_ignores(name, recording, capfd):
    rules = ["--where", "label!=ook,snr_db>10", "--where", "frequency!=99.71M"]
    assert main([name, str(recording), "--rate", "1M", "--freq", "100M", "--json", *rules]) == 0
    assert {json.loads(line)["label"] for line in capfd.readouterr().out.splitlines()} == {"2FSK"}
    assert main([name, str(recording), "--rate", "1M", "--where", "snr>10"]) == 1
    assert "no key 'snr'" in capfd.readouterr().err


def test_the_live_app_plays_a_recording_to_its_end(recording):
    done = run(recording, "--rate", "1e6", "--json", program=[ROOT / "apps/live_amr.py"])
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert sorted(result["label"] for result in results if result["final"]) == ["2FSK", "OOK", "QPSK"]


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("name", ["scan", "live"])
def test_a_users_torchscript_file_takes_its_labels_from_the_options(command, recording, tmp_path, name):
    network = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(2 * 256, 2))
    torch.nn.init.zeros_(network[1].weight)
    network[1].bias.data = torch.tensor([0.0, 9.0])
    torch.jit.script(network).save(tmp_path / "mine.pt")
    options = ["--model", tmp_path / "mine.pt", "--labels", "first, second", "--frame-length", 256]
    status, results, _ = command(name, recording, "--rate", "1M", *options)
    assert status == 0 and {result["label"] for result in results} == {"second"}


def test_the_demo_names_what_it_sent(capsys):
    assert main(["demo"]) == 0
    assert "9 of 9 named right" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("scan absent.cf32 --rate 1e6", "absent.cf32 does not exist"),
        ("live absent.cf32 --rate 1e6", "absent.cf32 does not exist"),
        ("scan FILE --rate 1e6 --model feild", "no model 'feild'"),
        ("scan FILE --rate 1e6 --model FILE", "not a whole gr-amr model"),
        ("scan FILE --rate 0", "sample_rate is 0"),
        ("live driver=absent", "--freq"),
        ("live driver=absent --freq 1e8", "cannot use the radio"),
        ("live FILE --rate 1e6 --sweep 1M:2M", "needs a radio"),
        ("live ipc://absent", "--rate"),
        ("scan FILE --rate 1e6 -o results.xls", ".csv"),
        ("scan FILE --rate 1e6 --plot FILE", "--plot takes"),
        ("scan FILE --rate 1e6 --zmq port", "not a ZeroMQ address"),
        ("demo --save FILE", "--force"),
    ],
)
def test_a_mistake_gives_one_line_and_a_failing_status(recording, capfd, arguments, message):
    assert main([str(recording) if word == "FILE" else word for word in arguments.split()]) == 1
    output = capfd.readouterr()
    (line,) = output.err.splitlines()
    assert message in line and output.out == ""


def test_importing_the_blocks_imports_neither_torch_nor_qt():
    script = (
        "import sys; from gnuradio import amr\n"
        "[getattr(amr, name) for name in dir(amr) if name not in ('scan', 'load_model')]\n"
        "print({'torch', 'PyQt5', 'matplotlib'} & set(sys.modules))"
    )
    assert run(script, program=["-c"]).stdout == "set()\n"


def test_models_and_training_import_without_gnu_radio():
    script = (
        "import sys; sys.modules['gnuradio.gr'] = sys.modules['pmt'] = None\n"
        "import gnuradio.amr.training.field.recipe\n"
        "from gnuradio import amr; print(amr.load_model('field').frame_length)"
    )
    assert run(script, program=["-c"]).stdout == "4096\n"
