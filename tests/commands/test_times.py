import json
import os
import struct
import time
import zlib

import numpy as np
import pmt
import pytest
from scipy.io import wavfile

from gnuradio import amr, blocks, gr
from gnuradio.amr.blocks.host_clock import HostClock
from gnuradio.amr.io.recording import open_recording
from gnuradio.amr.units import iso_time, unix_time

NOON = 1709294400  # 2024-03-01T12:00:00Z


@pytest.fixture
def two_hours_east(monkeypatch):
    monkeypatch.setenv("TZ", "EET-2")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def began(path):
    return (
        open_recording(path, 1e6, format_name=None if path.suffix in (".wav", ".sdriq") else "cs16").dwells()[0].epoch
    )


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("gqrx_20240301_120000_145000000_1800000_fc", 0),
        ("SDRSharp_20240301_120000Z_14053kHz_IQ", 0),
        ("2024-03-01_12-00-00-250_6000000SPS_1701300000Hz", 0.25),
        ("host_2024-03-01T12_00_00Z_7100.00_iq", 0),
        ("name-f4.339200e+08-s2.500000e+05-t20240301120000", -7200),
        ("RTL-SDR-20240301_120000-433_92MHz-1MSps", -7200),
        ("baseband_100000000Hz_12-00-00_01-03-2024", -7200),
        ("g001_433.92M_250k", None),
        ("run_20241341_120000", None),
    ],
)
def test_a_name_gives_the_time_in_its_writers_zone(tmp_path, two_hours_east, name, seconds):
    (path := tmp_path / f"{name}.raw").write_bytes(bytes(400))
    assert began(path) == (None if seconds is None else NOON + seconds)


@pytest.mark.parametrize(
    ("chunk", "body"),
    [
        (b"auxi", struct.pack("<8H16xI", 2024, 3, 5, 1, 12, 0, 0, 0, 7_100_000)),
        (b"auxi", f'<Definition RadioCenterFreq="7100000" UTCSeconds="{NOON}"/>'.encode("utf-16-le")),
        (b"rcvr", struct.pack("<III", 7_100_000, 0, NOON)),
    ],
)
def test_a_wav_header_gives_the_time_before_the_name(tmp_path, rng, chunk, body):
    wavfile.write(path := tmp_path / "20200101_000000Z.wav", 48000, rng.integers(-99, 99, (100, 2), np.int16))
    data = path.read_bytes()
    path.write_bytes(data[:36] + chunk + struct.pack("<I", len(body)) + body + data[36:])
    assert (began(path), open_recording(path).center_freq) == (NOON, 7.1e6)


@pytest.mark.parametrize(("stated", "seconds"), [(NOON, NOON), (1000 * NOON + 500, NOON + 0.5), (0, None)])
def test_sdrangel_counts_seconds_or_milliseconds(tmp_path, stated, seconds):
    header = struct.pack("<IQQII", 48000, 7_100_000, stated, 16, 0)
    (tmp_path / "a.sdriq").write_bytes(header + struct.pack("<I", zlib.crc32(header)) + bytes(400))
    assert began(tmp_path / "a.sdriq") == seconds


@pytest.mark.parametrize("text", ["2024-03-01T12:00:00.000000000Z", "20240301T0630-0530", "2024-03-01 13:00+01"])
def test_iso_times(text):
    assert iso_time(unix_time(text)) == "2024-03-01T12:00:00.000000Z"


@pytest.mark.parametrize("name", ["scan", "live"])
def test_each_sigmf_capture_keeps_its_own_time(command, band, tmp_path, name):
    np.tile(band[:100_000], 3).tofile(tmp_path / "a.sigmf-data")
    captures = [
        {"core:datetime": iso_time(NOON)},
        {"core:datetime": iso_time(NOON + 60)},
        {"core:global_index": 2_100_000},
    ]
    captures = [{**capture, "core:sample_start": 100_000 * index} for index, capture in enumerate(captures)]
    header = {"core:datatype": "cf32_le", "core:sample_rate": 1e6}
    (tmp_path / "a.sigmf-meta").write_text(json.dumps({"global": header, "captures": captures}))
    ended = [each for each in command(name, tmp_path / "a.sigmf-meta")[1] if each["final"]]
    times = [(each["start"], unix_time(each["time"]) - NOON) for each in ended]
    assert np.array(times) == pytest.approx(np.array([(0, 0), (0.1, 60), (0.2, 62)]), abs=1e-3)


def test_recordings_with_no_time_and_one_date_are_each_counted_and_a_copy_is_not(command, band, tmp_path):
    for name, gain in (("a", 1), ("b", 1.1), ("c", 1)):
        (band[90_000:170_000] * np.float32(gain)).tofile(tmp_path / f"{name}.cf32")
        os.utime(tmp_path / f"{name}.cf32", (NOON, NOON))
    (line,) = command("scan", tmp_path, "--rate", "1M", "-o", tmp_path / "log.db")[2]
    (report,) = command("report", tmp_path / "log.db")[1]
    assert "file's date" in line and [each["count"] for each in report["emitters"]] == [2, 2]
    assert unix_time(report["start"]) == pytest.approx(NOON - 0.08, abs=1e-3)


def test_a_time_that_is_given_outlives_annotating(command, recording):
    assert command("scan", recording, "--rate", "1M")[1][0]["time"] is None
    command("scan", recording, "--rate", "1M", "--time", "2024-03-01T12:00Z", "--annotate")
    assert open_recording(recording).dwells()[0].epoch == NOON


@pytest.mark.parametrize(("seconds", "host_clock"), [(NOON, True), (50, True), (50, None)])
def test_a_radios_tag_holds_if_it_is_utc_and_otherwise_the_hosts_clock(band, seconds, host_clock):
    stamp = pmt.make_tuple(pmt.from_uint64(seconds), pmt.from_double(0.5))
    tag = gr.tag_utils.python_to_tag((0, pmt.intern("rx_time"), stamp, pmt.PMT_F))
    graph, sink, before = gr.top_block(), blocks.vector_sink_c(4096), time.time()
    graph.connect(
        blocks.vector_source_c(band[:100_000], False, 1, [tag]), amr.signal_detector(host_clock=host_clock), sink
    )
    graph.run()
    (epoch,) = {pmt.to_python(tag.value)["epoch"] for tag in sink.tags()}
    if seconds == NOON:
        assert epoch == NOON + 0.5
    else:
        assert before - 0.1 <= epoch <= time.time() if host_clock else epoch is None


@pytest.mark.parametrize("is_tuned", [False, True])
def test_a_blocks_results_have_the_recordings_time(recording, is_tuned):
    graph, block, results = gr.top_block(), amr.param_extract(), []
    block.listeners.append(results.append)
    framer = blocks.stream_to_vector(8, block.frame_length) if is_tuned else amr.signal_detector(identify=False)
    graph.connect(amr.recording_source(recording, 1e6, time=NOON), framer, block)
    graph.run()
    assert [unix_time(each["time"]) - NOON for each in results] == pytest.approx(
        [each["start"] for each in results], abs=2e-6
    )
    assert results[-1]["start"] > 0.05


@pytest.mark.parametrize("ppm", [-100, 100])
def test_the_hosts_clock_is_followed_through_drift_a_loss_and_being_set(rng, ppm):
    clock, errors = HostClock(), []
    for stream_time in np.arange(0, 3000, 0.1):
        uptime = stream_time * (1 + ppm * 1e-6) + 40 * (stream_time > 1000)
        utc, delay = NOON + uptime - 500 * (stream_time > 2000), rng.exponential(0.01)
        clock.observe(stream_time, utc + delay, uptime + delay)
        errors.append(abs(clock.epoch + stream_time - utc))
    assert max(errors) < 0.05 and np.median(errors) < 0.006


def test_a_file_in_a_pipe_keeps_its_own_pace():
    clock = HostClock()
    for stream_time in range(1000):
        clock.observe(stream_time, NOON + stream_time / 50, stream_time / 50)
    assert clock.epoch == pytest.approx(NOON, abs=1.1)
