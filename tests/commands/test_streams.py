import json
import os
import signal
import struct
import subprocess
import sys
import threading

import numpy as np
import pmt
import pytest
import zmq

from gnuradio import blocks, gr, zeromq
from gnuradio.amr import AmrError
from gnuradio.amr.io.sample_formats import FORMATS
from gnuradio.amr.io.stream_tags import StatedTuning
from gnuradio.amr.io.streams import read_zmq
from gnuradio.filter import firdes, freq_xlating_fir_filter_ccf


def as_cu8(samples):
    return np.rint(samples.view(np.float32) * 128 + 127.5).astype("u1").tobytes()


def named(results):
    return sorted((result["label"], round(result["frequency"], -4)) for result in results if result["final"])


def test_ctrl_c_finishes_the_signals_of_a_standard_input_that_has_stalled(band):
    arguments = [sys.executable, "-m", "gnuradio.amr", "live", "-", "--format", "cu8", "--rate", "1M", "--json"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as live:
        live.stdin.write(as_cu8(np.tile(band, 2)[:440_000]))  # the pipe holds the last 32,768
        live.stdin.flush()
        results = [json.loads(live.stdout.readline())]
        live.send_signal(signal.SIGINT)
        results += map(json.loads, live.stdout)
    assert live.returncode == 0 and named(results) == [("2FSK", 1e5), ("OOK", 3.5e5), ("QPSK", -3e5)]


def test_a_named_pipe_written_in_odd_pieces(command, band, tmp_path):
    def write():
        with pipe.open("wb", buffering=0) as file:
            data = as_cu8(band)
            for first in range(0, len(data), 4001):
                file.write(data[first : first + 4001])

    os.mkfifo(pipe := tmp_path / "g_100M_1000k.cu8")
    threading.Thread(target=write, daemon=True).start()
    status, results, _ = command("live", pipe, "--swap-iq", "--ppm", 500)
    assert status == 0 and named(results) == [("2FSK", 99.95e6), ("OOK", 99.7e6), ("QPSK", 100.35e6)]


@pytest.mark.parametrize("pass_tags", [False, True])
def test_a_flowgraphs_push_sink_with_its_retune(command, band, tmp_path, pass_tags):
    retune = [(400_000, "other", pmt.to_pmt({"a": [1, 2]})), (400_000, "rx_freq", pmt.from_double(2e8))]
    tags = [gr.tag_utils.python_to_tag((at, pmt.intern(key), value)) for at, key, value in retune]
    address, graph = f"ipc://{tmp_path}/iq", gr.top_block()
    sink = zeromq.push_sink(gr.sizeof_gr_complex, 1, address, 100, pass_tags)
    graph.connect(blocks.vector_source_c(np.tile(band, 3), tags=tags), sink)
    graph.start()
    status, results, _ = command("live", address, "--rate", "1M", "--freq", "100M", "--duration", 0.8)
    graph.stop()
    graph.wait()
    qpsk = [frequency for label, frequency in named(results) if label == "QPSK"]
    assert status == 0 and qpsk == ([99.7e6, 199.7e6] if pass_tags else [99.7e6])


def test_the_users_rate_and_frequency_hold_behind_a_translating_filter(command, band, tmp_path):
    radio = [(0, "rx_rate", 1e6), (0, "rx_freq", 100e6), (400_000, "rx_rate", 1e6), (400_000, "rx_freq", 200e6)]
    tags = [gr.tag_utils.python_to_tag((at, pmt.intern(key), pmt.from_double(value))) for at, key, value in radio]
    address, graph = f"ipc://{tmp_path}/iq", gr.top_block()
    translate = freq_xlating_fir_filter_ccf(4, firdes.low_pass(1, 1e6, 125e3, 10e3), -300e3, 1e6)
    sink = zeromq.push_sink(gr.sizeof_gr_complex, 1, address, 100, True)
    graph.connect(blocks.vector_source_c(np.tile(band, 3), repeat=True, tags=tags), translate, sink)
    graph.start()
    status, results, errors = command("live", address, "--rate", "250k", "--freq", "99.7M", "--duration", 0.79)
    graph.stop()
    graph.wait()
    assert status == 0 and named(results) == [("QPSK", 99.7e6), ("QPSK", 199.7e6)]
    assert [result["symbol_rate"] for result in results if result["final"]] == pytest.approx([62.5e3] * 2, rel=0.01)
    assert [line.rpartition(", but ")[2] for line in errors] == ["--rate holds", "--freq holds"]


@pytest.mark.parametrize(
    ("stated", "tagged", "taken"),
    [(99.7e6, 100e6, 99.7e6), (99.7e6, 150e6, 150e6), (None, 100e6, 100e6)],
    ids=["an overflow", "a retune", "no --freq"],
)
def test_the_first_tags_of_a_stream_that_was_joined_late(stated, tagged, taken):
    items = [np.ones(9), {"rx_rate": pmt.from_double(1e6), "rx_freq": pmt.from_double(tagged)}]
    items += [{"rx_rate": pmt.from_double(2e6)}, {"rx_rate": pmt.PMT_NIL}]
    _, *tags = StatedTuning(250e3, stated, 1.001, say=print).restate(items)
    assert pmt.to_double(tags[0]["rx_freq"]) == pytest.approx(taken * 1.001)
    assert [pmt.to_double(each["rx_rate"]) for each in tags] == pytest.approx([250_250, 500_500, 500_500])


def test_a_publishers_lost_message_is_marked_and_a_bad_one_refused(tmp_path):
    def after(*messages):
        for message in messages:
            sender.send_multipart([b"key", message])
        while isinstance(item := next(items), np.ndarray) and not len(item):
            pass
        return item

    def tagged(first):
        return struct.pack("<HBQQ", 0x5FF0, 1, first, 0) + np.full(10, first, np.complex64).tobytes()

    with zmq.Context() as context, context.socket(zmq.XPUB) as sender:
        sender.bind(f"ipc://{tmp_path}/iq")
        items = read_zmq(f"ipc://{tmp_path}/iq", FORMATS["cf32"])
        while not sender.poll(0):  # for the subscription
            next(items)
        assert after(tagged(0), tagged(10), tagged(30)).tolist() == [0] * 10
        assert after().tolist() == [10] * 10 and list(after()) == ["rx_rate"] and after().tolist() == [30] * 10
        with pytest.raises(AmrError, match="--format"):
            after(bytes(12))
