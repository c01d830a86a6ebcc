"""How long `report` takes on ten million results: ./run python benchmarks/large_log.py [--days N]

An hour of 500 beacons is logged as `live` would log it. Its rows are then copied to every other hour of a month, and
the log's writer summarises those. It needs 2 GB of disk.
"""

import argparse
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import simulated_band as band
from simulated_band import DAY, MIDNIGHT, Transmitter
from two_days import log_results

from gnuradio.amr.monitor.log import Log
from gnuradio.amr.monitor.monitor import Monitor
from gnuradio.amr.monitor.schema import HOUR
from gnuradio.amr.units import iso_time

BEACONS = 500


def write(path: Path, hours: int) -> int:
    rng = np.random.default_rng(0)
    offsets = np.linspace(-195e3, 195e3, BEACONS).tolist()
    plan = [
        Transmitter("2FSK", (each,), 400, rng.uniform(5, 35), rng.uniform(1, 5), rng.uniform(80, 190))
        for each in offsets
    ]
    log_results(path, rng, band.transmissions(rng, plan, 0, HOUR), 0, HOUR)
    with closing(sqlite3.connect(path)) as database:
        for table, moved in (("signals", {"time"}), ("watches", {"start", "end"})):
            columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})") if name != "id"]
            values = ", ".join(f"{name} + :shift" if name in moved else name for name in columns)
            (last,) = database.execute(f"SELECT max(id) FROM {table}").fetchone()
            copy = f"INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM {table} WHERE id <= {last}"
            for hour in range(1, hours):
                with database:
                    database.execute(copy, {"shift": hour * HOUR})
        (count,) = database.execute("SELECT count(*) FROM signals").fetchone()
    with closing(Log(path)) as log:
        Monitor(log).finish()
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--days", type=int, default=30)
    days = parser.parse_args().days
    with tempfile.TemporaryDirectory() as folder:
        log, since = Path(folder, "log.db"), str(iso_time((days - 1) * DAY + 1234, MIDNIGHT))
        print(f"{write(log, 24 * days):,} results in {log.stat().st_size / 1e9:.2f} GB", flush=True)
        for options in ([], ["--json"], ["--since", since], ["-o", f"{folder}/page.html"]):
            began, used = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(
                [sys.executable, "-m", "gnuradio.amr", "report", log, *options], check=True, stdout=subprocess.DEVNULL
            )
            used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
            print(f"report {' '.join(options[:1])}: {time.monotonic() - began:.2f} s, {used:.2f} s of CPU")


if __name__ == "__main__":
    main()
