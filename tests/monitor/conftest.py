import json
from contextlib import closing

import pytest
from simulated_band import CENTER, MIDNIGHT, RATE, Transmission, Transmitter, result

from gnuradio.amr.cli.main import main
from gnuradio.amr.io.timeline import Dwell, Timeline
from gnuradio.amr.monitor.log import Log, Origin
from gnuradio.amr.monitor.monitor import Monitor


@pytest.fixture
def bursts(rng):
    """Results for a transmitter that starts at these times, with a detector's errors."""

    def make(times, offset=0.0, duration=0.1, snr_db=20, label="2FSK", bandwidth=5e3, **given):
        own = Transmitter(label, (offset,), bandwidth, snr_db, duration, 1)
        return [result(rng, 0, float(time), Transmission(time, duration, offset, own), **given) for time in times]

    return make


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.db"


@pytest.fixture
def watch(log):
    """Logs one source's results, singly as `live` does. Times are from MIDNIGHT; it watches these spans."""

    def run(results, *spans, name="radio", fingerprint=None, reach=RATE):
        dwells = [Dwell(start, end, CENTER + sum(offset), RATE, MIDNIGHT) for start, end, *offset in spans]
        with closing(Log(log)) as opened:
            monitor, given = Monitor(opened), []
            monitor.begin(Origin(name, "", CENTER, fingerprint), Timeline(dwells), 0, reach)
            for number, each in enumerate(sorted(results, key=lambda each: each["start"])):
                given += monitor.take([{**each, "signal_id": number}])
            monitor.take([], is_last=True)
            monitor.finish()
            assert monitor.error is None
        return given

    return run


@pytest.fixture
def report(log, capfd):
    def run(*options):
        assert main(["report", str(log), "--json", *map(str, options)]) == 0
        return json.loads(capfd.readouterr().out)

    return run
