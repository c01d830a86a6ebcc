import os
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from radio import framer, noise, three_signals

from gnuradio import amr, blocks, gr
from gnuradio.amr.atomic import replacing
from gnuradio.amr.blocks import frame_sink, result_sink
from gnuradio.amr.cli.main import main
from gnuradio.amr.inference.cascade import Cascade

GENERATE = [sys.executable, "-m", "gnuradio.amr", "generate", "field", "--workers", "1"]


@pytest.fixture
def recording(tmp_path, rng):
    three_signals(rng).astype(np.complex64).tofile(path := tmp_path / "g_433M_1000k.cf32")
    return str(path)


@pytest.mark.parametrize("command", ["scan", "live"])
@pytest.mark.parametrize(
    ("error", "message"),
    [
        (torch.cuda.OutOfMemoryError("CUDA out of memory. Tried to\nallocate"), "GPU is out of memory"),
        (RuntimeError("CUDA error: unspecified launch failure\nmore"), "launch failure"),
    ],
)
def test_a_failing_model_ends_the_run_with_one_line(recording, monkeypatch, capfd, command, error, message):
    def fail(*_):
        raise error

    monkeypatch.setattr(Cascade, "_run", fail)
    assert main([command, recording, "--json"]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert message in line


STARVED = """
import resource, sys
from gnuradio.amr.bench.footprint import memory_mb
from gnuradio.amr.cli.main import main
from gnuradio.amr.cli.session import Session

def starve(session, enter=Session.__enter__):
    enter(session)
    resource.setrlimit(resource.RLIMIT_AS, (int(1e6 * memory_mb("VmSize")) + (20 << 20),) * 2)
    session._fallible[1].set_sample_rate(20e6)  # which needs a larger spectrogram
    return session

Session.__enter__ = starve
sys.exit(main(["live", sys.argv[1], "--realtime", "--json"]))
"""


def test_a_detector_out_of_memory_ends_the_run_with_one_line(tmp_path):
    np.zeros(2_000_000, np.complex64).tofile(path := tmp_path / "g_433M_100k.cf32")
    done = subprocess.run([sys.executable, "-c", STARVED, path], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (1, "gr_amr: the detector failed: out of memory\n")


def test_a_missing_package_points_to_doctor(recording, monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "gnuradio.amr.inference.load", None)
    assert main(["scan", recording]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert "gr_amr doctor" in line


def test_standard_output_on_a_full_disk(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    script = "from gnuradio.amr.cli import doctor, main; doctor.run = print; raise SystemExit(main.main(['doctor']))"
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([sys.executable, "-c", script], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "gr_amr: [Errno 28] No space left on device\n")


def test_a_dataset_that_fills_the_disk_leaves_the_old_one(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    (path := tmp_path / "data.h5").write_text("old")
    done = subprocess.run(
        [*GENERATE, path, "--per-cell", "1", "--force"], preexec_fn=limit, capture_output=True, text=True
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr and str(path) in done.stderr.splitlines()[-1]
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_sigterm_leaves_no_part_of_a_dataset(tmp_path):
    arguments = [*GENERATE, tmp_path / "data.h5", "--per-cell", "200"]  # far too many to finish before the signal
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.01)
        process.terminate()
        errors = process.stderr.read()  # which ends only when the workers have too
    assert process.returncode == 128 + signal.SIGTERM and b"Traceback" not in errors and not any(tmp_path.iterdir())


def test_a_pipe_is_never_replaced_by_a_file(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with pytest.raises(amr.AmrError, match="ordinary file"), replacing(path) as partial:
        partial.touch()
    assert path.is_fifo()


def test_a_slow_sink_holds_back_its_producers_and_loses_nothing_of_any(rng, monkeypatch):
    def take(result):
        taken.append((result["frequency"] > 5e6, result["start"]))
        queued.append(sink.nmsgs(result_sink.RESULT_PORT))
        time.sleep(2e-4)

    monkeypatch.setattr(result_sink, "BACKLOG", 10)
    monkeypatch.setattr(frame_sink, "BATCH_SAMPLES", 1024)
    taken, queued, counts = [], [], [5, 2000]
    graph, sink = gr.top_block(), result_sink.ResultSink("slow", take)
    producers = [amr.param_extract(center_freq=frequency, frame_length=256) for frequency in (0, 1e7)]
    for block, count in zip(producers, counts, strict=True):
        graph.connect(blocks.vector_source_c(noise(rng, 256 * count)), framer(block), block)
        graph.msg_connect(block, "result", sink, "result")
    graph.run()
    for owner, count in enumerate(counts):
        assert [start for whose, start in taken if whose == owner] == pytest.approx(np.arange(count) * 256e-6)
    assert max(queued) < 100
