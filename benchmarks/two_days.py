"""Two generated days of 33 emitters, and what `report` says of the second.

./run python benchmarks/two_days.py [--recordings N] [--seconds S] [--seed N] [--keep LOG.db]
./run python benchmarks/two_days.py --results

By default it scans recordings that are spread over the two days. With --results it watches both days without a break,
and simulates the results of the scan in place of the samples.
"""

import argparse
import contextlib
import io
import json
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import simulated_band as band
from simulated_band import DAY, MIDNIGHT, Transmission

from gnuradio.amr.cli.main import main as gr_amr
from gnuradio.amr.io.timeline import Dwell, Timeline
from gnuradio.amr.monitor.log import Log, Origin
from gnuradio.amr.monitor.monitor import Monitor
from gnuradio.amr.units import iso_time

BATCH = 20  # results in one transaction


def printed(*words: object) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert gr_amr(list(map(str, words))) == 0
    return output.getvalue()


def log_results(path: Path, rng: np.random.Generator, sent: list[Transmission], start: float, end: float) -> None:
    """As `live` would, from one time to another."""
    timeline = Timeline([Dwell(0, end - start, band.CENTER, band.RATE, MIDNIGHT + start)])
    with closing(Log(path)) as log:
        monitor = Monitor(log)
        monitor.begin(Origin("simulated", "", band.CENTER), timeline, 0)
        for first in range(0, len(sent), BATCH):
            batch = enumerate(sent[first : first + BATCH], first)
            results = [band.result(rng, number, each.start - start, each) for number, each in batch]
            monitor.take(results, results[-1]["start"] + 5)
        monitor.take([], is_last=True)
        monitor.finish()
        assert not monitor.error


def errors(path: Path, sent: list[Transmission], watched: float) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Of the second day: for each transmitter, and the emitters that are none of them."""
    emitters = json.loads(printed("report", path, "--since", iso_time(DAY, MIDNIGHT), "--json"))["emitters"]
    return list(band.comparisons([each for each in sent if each.start >= DAY], watched, emitters)), emitters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--results", action="store_true")
    parser.add_argument("--recordings", type=int, default=12)
    parser.add_argument("--seconds", type=float, default=30.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    plan, sent = band.band_plan(rng, 60 if options.results else 1), []
    with tempfile.TemporaryDirectory() as folder:
        log = options.keep or Path(folder, "log.db")
        if options.results:
            sent, watched = band.transmissions(rng, plan, 0, 2 * DAY), DAY
            log_results(log, rng, sent, 0, 2 * DAY)
        else:
            watched = options.recordings // 2 * options.seconds
            for start in (np.arange(options.recordings) + 0.25) * 2 * DAY / options.recordings:
                sent += (now := band.transmissions(rng, plan, start, start + options.seconds))
                printed(
                    "scan",
                    band.write_sigmf(Path(folder, "a"), band.samples(rng, now, start, options.seconds), start),
                    "-o",
                    log,
                )
        found, others = errors(log, sent, watched)
    print(f"{len(sent)} transmissions of {len(plan)} emitters, in {time.process_time():.0f} s of CPU")
    for key, limit in {"count": 0.02, "occupancy": 0.01, "period": 0.01}.items():
        within, worst = sum(each[key] <= limit for each in found), max(each[key] for each in found)
        print(f"{key}: {within} within {limit:.0%}; the worst {worst:.2%}")
        for each in (each for each in found if each[key] > limit):
            print(f"    {each[key]:.1%} for {each['transmitter']}")
    print(f"new or not: {sum(each['is_new_right'] for each in found)} right")
    signals, new = (sum(each[key] for each in others) for key in ("count", "new"))
    print(f"other emitters: {len(others)}, with {signals} signals; {new} of them new")


if __name__ == "__main__":
    main()
