import csv
import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import numpy as np
import pmt
import pytest
import zmq
from matplotlib.image import imread

from gnuradio import amr, blocks, gr
from gnuradio.amr.cli import scan
from gnuradio.amr.io import plot
from gnuradio.amr.io.outputs import line_format, logged
from gnuradio.amr.io.publisher import BACKLOG, Publisher
from gnuradio.amr.io.recording import open_recording
from gnuradio.amr.io.text import csv_line, table_row


@pytest.fixture
def subscriber():
    with zmq.Context() as context, context.socket(zmq.SUB) as socket:
        socket.subscribe(b"")
        socket.rcvtimeo, socket.linger = 30_000, 0
        yield socket


def join(subscriber, address, send):
    """A publisher drops what it sends before a subscription has reached it."""
    subscriber.connect(address)
    while not subscriber.poll(10):
        send({"hello": 0})
    send({"hello": 1})
    while subscriber.recv_json() != {"hello": 1}:
        pass


def test_files_hold_what_was_printed_and_are_not_replaced_unasked(command, recording, tmp_path):
    files = ["-o", tmp_path / "a.CSV", "-o", tmp_path / "a.jsonl"]
    _, results, _ = command("scan", recording, "--rate", "1M", *files)
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())) == results
    with (tmp_path / "a.CSV").open() as table:
        rows = list(csv.DictReader(table))
    assert [(row["label"], float(row["frequency"])) for row in rows] == [(r["label"], r["frequency"]) for r in results]
    before = (tmp_path / "a.CSV").read_bytes()
    assert "--force" in command("scan", recording, "--rate", "1M", *files)[2][0]
    assert command("scan", recording, recording.with_name("absent.cf32"), "--force", *files)[0] == 1
    assert (tmp_path / "a.CSV").read_bytes() == before


def test_a_bad_file_does_not_stop_a_batch(command, recording, tmp_path):
    (tmp_path / "a.wav").write_bytes(b"junk")
    (tmp_path / "notes.txt").write_text("not a recording")
    status, results, errors = command("scan", tmp_path, "--rate", "1M", "--annotate", "--plot", tmp_path)
    assert status == 1 and [result["file"] for result in results] == [str(recording)] * 3
    assert len(errors) == 3 and "passed over" in errors[0] and errors[0].endswith("notes.txt")
    assert "a.wav is not a WAV" in errors[1] and "1 of 2" in errors[2]
    assert len(json.loads(recording.with_suffix(".sigmf-meta").read_text())["annotations"]) == 3
    assert len(np.unique(imread(tmp_path / "band.png")[..., 1])) > 100


def test_options_override_a_named_file_and_only_fill_gaps_in_a_folder(command, recording, tmp_path):
    named = tmp_path / "g_433M_1000k.cf32"
    named.write_bytes(recording.read_bytes())
    _, results, (line,) = command("scan", tmp_path, "--rate", "2M")
    assert [round(r["frequency"], -4) for r in results if r["label"] == "QPSK"] == [-600e3, 432.7e6]
    assert "keeps its own --rate" in line
    assert round(command("scan", named, "--rate", "2M")[1][0]["frequency"], -4) == 432.4e6


def test_an_interrupted_scan_completes_its_files_and_annotates_nothing(command, recording, tmp_path, monkeypatch):
    def stream():
        for index, chunk in enumerate(open_recording(recording, 1e6).chunks()):
            if index == 3:
                signal.raise_signal(signal.SIGTERM)
            yield chunk

    monkeypatch.setattr(scan.Recording, "stream", lambda self: stream())
    with pytest.raises(SystemExit, match=str(128 + signal.SIGTERM)):
        command("scan", recording, "--rate", "1M", "--annotate", "-o", tmp_path / "a.jsonl")
    results = list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines()))
    assert [(result["label"], result["final"]) for result in results] == [("QPSK", True), ("2FSK", True)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "band.cf32"]


@pytest.mark.parametrize("label", ["=1+1", " +A1", "-2", "@SUM(A1)", "a;=1+1", "\t=1", "a\r\n=1"])
def test_labels_stay_text_in_a_spreadsheet(label):
    (line,) = csv_line([label, -3.5]).splitlines()
    assert next(csv.reader([line]))[1] == "-3.5"
    for separator in ",;":
        texts = next(csv.reader([csv_line([label])], delimiter=separator))
        assert not any(text.lstrip().startswith(tuple("=+-@")) for text in texts)


def test_labels_do_not_steer_the_terminal(band):
    result = {**amr.scan(band[:100_000], 1e6)[0], "label": "\x1b[2J\n", "file": "\x1b]0;x\x07"}
    assert table_row(result).isprintable()


def test_a_full_disk_leaves_whole_lines(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with logged(tmp_path / "a.jsonl", line_format("json")) as output, pytest.raises(amr.AmrError, match="cannot write"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            for number in range(100):
                output.write({"signal_id": number})
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (tmp_path / "a.jsonl").read_text() == "".join(f'{{"signal_id": {number}}}\n' for number in range(5))


def test_an_output_that_fails_ends_a_live_run_and_the_others_are_completed(command, recording, tmp_path):
    (tmp_path / "full.jsonl").symlink_to("/dev/full")
    status, results, (line,) = command("live", recording, "--rate", "1M", "-o", tmp_path / "full.jsonl", "--force")
    assert status == 1 and "No space left" in line and results[-1]["final"]


def test_sigterm_completes_the_files_though_nobody_reads_the_table(recording, tmp_path):
    unread, full = os.pipe()
    os.set_blocking(full, False)
    with suppress(BlockingIOError):
        while os.write(full, b"."):
            pass
    os.set_blocking(full, True)
    log = tmp_path / "log.jsonl"
    arguments = [sys.executable, "-m", "gnuradio.amr", "live", recording, "--rate", "1M", "--json", "-o", log]
    with subprocess.Popen(arguments, stdout=full) as live:
        while live.poll() is None and not (log.exists() and log.read_text()):
            time.sleep(0.05)
        live.terminate()
    os.close(unread)
    os.close(full)
    assert live.returncode == 0 and json.loads(log.read_text().splitlines()[-1])["final"]


def test_a_terminal_gets_a_table_that_redraws_itself(recording):
    ours, theirs = pty.openpty()
    arguments = [sys.executable, "-m", "gnuradio.amr", "live", recording, "--rate", "1M"]
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(arguments, stdout=theirs, env=environment) as live, suppress(OSError):
        os.close(theirs)
        screen = b""
        while data := os.read(ours, 4096):
            screen += data
    os.close(ours)
    assert live.returncode == 0 and all(text in screen for text in (b"QPSK", b"2FSK", b"OOK", b"\x1b[2K"))


def test_a_port_alone_is_on_loopback_and_a_stalled_subscriber_holds_nothing_up(subscriber):
    with closing(Publisher("*")) as publisher:
        assert publisher.address.startswith("tcp://127.0.0.1:")
        with pytest.raises(amr.AmrError, match="in use"):
            Publisher(publisher.address)
        subscriber.rcvhwm = 1
        join(subscriber, publisher.address, publisher.send)
        for number in range(4 * BACKLOG):
            publisher.send({"signal_id": number, "label": "x" * 1000})
        assert subscriber.recv_json()["signal_id"] == 0


@pytest.mark.parametrize("address", ["", "70000", "tcp://127.0.0.1", "bogus://x"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(amr.AmrError):
        amr.zmq_sink(address)


def test_the_block_publishes_a_recordings_results_to_the_last(subscriber, recording, tmp_path):
    source, scanner = amr.recording_source(recording, 1e6, 433e6), amr.scanner(sample_rate=48e3)
    sink, graph = amr.zmq_sink(f"ipc://{tmp_path}/results"), gr.top_block()
    join(subscriber, sink.address, lambda result: sink.handle(pmt.to_pmt(result)))
    graph.connect(source, scanner)
    graph.msg_connect(scanner, "result", sink, "result")
    graph.run()
    sink.handle(pmt.to_pmt({"end": 1}))
    ended = [result for result in iter(subscriber.recv_json, {"end": 1}) if result["final"]]
    assert sorted(round(result["frequency"], -4) for result in ended) == [432.7e6, 433.1e6, 433.35e6]


def test_a_repeated_recording_is_tagged_at_each_start(recording, band):
    source, sink, graph = amr.recording_source(recording, 1e6, repeat=True), blocks.vector_sink_c(), gr.top_block()
    graph.connect(source, blocks.head(gr.sizeof_gr_complex, 500_000), sink)
    graph.run(3001)
    np.testing.assert_array_equal(sink.data(), np.resize(band, 500_000))
    assert [tag.offset for tag in sink.tags() if str(tag.key) == "rx_rate"] == [0, 400_000]


def test_a_plots_labels_do_not_pile_up_and_no_line_lies_on_a_narrow_signal(band, recording, tmp_path, monkeypatch):
    first, figures = amr.scan(band[:100_000], 1e6)[0], []
    crowd = [
        {**first, "frequency": 1.2e4 * number, "bandwidth": 500, "duration": 0.4, "emitter_id": number}
        for number in range(30)
    ]
    crowd[0] |= {"label": "unknown", "confidence": 0.0, "frequency": -2e5}
    crowd[1] |= {"system": "DMR", "frequency": -3e5}
    monkeypatch.setattr(plot.Figure, "savefig", lambda figure, path, **_: (figures.append(figure), path.touch()))
    plot.plot(open_recording(recording, 1e6), crowd, tmp_path / "a.png", "a")
    axes = figures[0].axes[0]
    extents = [text.get_window_extent() for text in axes.texts]
    assert len(extents) >= 4 and all(extent.count_overlaps(extents) == 1 for extent in extents)
    assert axes.texts[0].get_text() == "unknown undecided" and axes.texts[1].get_text().startswith("QPSK (DMR)")
    assert max(np.ptp(line[:, 0]) for line in axes.collections[0].get_segments()) < 0.01
    assert [table_row(crowd[0]).split()[-4], table_row(crowd[1]).split()[-3]] == ["undecided", "DMR"]
