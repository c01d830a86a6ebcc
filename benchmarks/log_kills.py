"""SIGKILL at random moments of writing one log: ./run python benchmarks/log_kills.py [--kills N]

First `live` is killed while it reads a band from a pipe in real time. Then a writer that does nothing else is, so that
most of the kills fall inside a transaction.
"""

import argparse
import json
import multiprocessing
import os
import sqlite3
import tempfile
import time
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import simulated_band as band
from simulated_band import RATE, Transmitter
from two_days import log_results, printed

from gnuradio.amr.cli.main import main as gr_amr

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["gnuradio.amr.inference.load", "gnuradio.amr.inference.measuring", "two_days"])
PLAN = [Transmitter("2FSK", (4e4 * number,), 6e3, 20.2 + number / 4, 0.2, 1.1 + number / 5) for number in range(1, 4)]
LONGEST, STEP = 5.0, 0.02  # seconds before a kill, and of samples in one write


def run_live(pipe: Path, log: Path, output: Path) -> None:
    os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
    gr_amr(["live", str(pipe), "--rate", str(RATE), "--freq", str(band.CENTER), "--json", "-o", str(log)])


def keep_writing(log: Path, first_minute: int) -> None:
    rng = np.random.default_rng(first_minute)
    for start in count(60 * first_minute, 60):
        log_results(log, rng, band.transmissions(rng, PLAN, start, start + 60), start, start + 60)


def checked(log: Path, query: str) -> list[Any]:
    """The log must be whole, and `report` must count each of its signals that has an emitter."""
    counted = sum(each["count"] for each in json.loads(printed("report", log, "--json"))["emitters"])
    with closing(sqlite3.connect(log)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        assert database.execute("SELECT count(emitter_id) FROM signals").fetchone() == (counted,)
        return database.execute(query).fetchall()


def kill_live(folder: Path, rng: np.random.Generator) -> tuple[float, float]:
    """Returns the seconds of the watch that were lost, and how long before the kill the first lost burst ended."""
    pipe, log, output = folder / "pipe.cf32", folder / "live.db", folder / "printed.jsonl"
    sent = band.transmissions(rng, PLAN, 0, LONGEST)
    samples, played = band.samples(rng, sent, 0, LONGEST) * np.float32(0.01), rng.uniform(2, LONGEST)
    os.mkfifo(pipe)
    (process := PROCESSES.Process(target=run_live, args=[pipe, log, output])).start()
    with pipe.open("wb") as file:
        began = time.time()
        for step, chunk in enumerate(samples.reshape(-1, round(STEP * RATE))[: int(played / STEP)], 1):
            time.sleep(max(began + step * STEP - time.time(), 0))
            file.write(chunk.tobytes())
        time.sleep(rng.uniform(0, STEP))
        process.kill()
        played = time.time() - began
    process.join()
    pipe.unlink()
    latest = "(SELECT max(id) FROM sources)"
    logged = checked(log, f"SELECT signal_id, start FROM signals WHERE source_id = {latest}")
    assert {json.loads(line)["signal_id"] for line in output.read_text().splitlines()} <= dict(logged).keys()
    ((watched,),) = checked(log, f"SELECT seconds FROM sources WHERE id = {latest}")
    lost = [each for each in sent if all(abs(each.start - start) > 0.05 for _, start in logged)]
    return played - watched, max([played - each.start - each.duration for each in lost] + [0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=20)
    kills, rng = parser.parse_args().kills, np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        watch, burst = np.max([kill_live(Path(name), rng) for _ in range(kills)], axis=0)
        print(f"live: {kills} kills, no damage, and every printed signal was in the log", flush=True)
        print(f"    at most {watch:.2f} s of the watch was lost, and no burst that had ended {burst:.2f} s before")
        log, rows = Path(name, "busy.db"), 0
        for kill in range(kills):
            (process := PROCESSES.Process(target=keep_writing, args=[log, 1000 * kill])).start()
            time.sleep(rng.uniform(0.4, 0.8))
            process.kill()
            process.join()
            before, ((rows,),) = rows, checked(log, "SELECT count(*) FROM signals")
            assert rows >= before
        print(f"a busy writer: {kills} kills, no damage; {rows} signals")


if __name__ == "__main__":
    main()
