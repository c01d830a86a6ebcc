"""What `scanner` and the file readers cost, against the stock chain and against each other."""

import wave
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ..blocks.scanner import scanner as scanner_block
from ..inference.load import load_model
from ..inference.scan import scan, scan_chunks
from ..io.recording import open_recording
from ..results import Result
from ..training.synth.air import Emission
from ..training.synth.matching import match
from .scenes import NARROW_SIGNALS, SEED, TEN_SIGNALS, bursts, render, steady, write_loop
from .timing import Row, Run, least, play, stock_chain

RATE = 20e6  # Hz
LOOP = 20_000_000  # samples that are generated; longer files repeat them
SECONDS, CROWD_SECONDS = 5, 2  # at scale 1
CROWDS = (1, 10, 100, 500)  # signals
BURST_RATES = (100, 1000)  # a second
BURST_CHANNELS = 20
BURST_BANDWIDTHS, BURST_DURATIONS = (200e3, 600e3), (0.5e-3, 3e-3)  # Hz, s
REPEATS = 3
COST = "CPU ns a sample"


def _loop(scale: float) -> int:
    return int(LOOP * min(max(scale, 0.25), 1))


def ten_signals(scale: float) -> tuple[list[Emission], np.ndarray]:
    rng, length = np.random.default_rng(SEED), _loop(scale)
    sent = steady(rng, TEN_SIGNALS, len(TEN_SIGNALS), RATE, length)
    return sent, render(rng, sent, length)


def _flowgraph(path: Path, results: list[Result]) -> Run:
    """Each call uses a new block. They are made here, so that loading the model is not timed."""
    blocks = [scanner_block(RATE, device="cpu") for _ in range(REPEATS)]
    blocks[0].classifier.listeners.append(results.append)
    return lambda: play(path, blocks.pop())


def _against_stock(name: str, path: Path, sent: Sequence[Emission]) -> Iterator[Row]:
    results: list[Result] = []
    times = least(_flowgraph(path, results), stock_chain(path), repeats=REPEATS)
    cost, stock = (seconds * 1e9 / (path.stat().st_size / np.complex64().nbytes) for seconds in times)
    yield Row(f"`scanner` at 20 MS/s, {name}, against the stock chain", cost, COST, stock)
    found, _ = match(sent, [result for result in results if result["final"]], RATE)
    named = sum(bool(result and result["label"] == one.label) for one, result in zip(sent, found, strict=True))
    yield Row("found and named, of those sent", named, "signals", len(sent))


def scanner(folder: Path, scale: float) -> Iterator[Row]:
    """A signal's first frames cost the most, so a short file is dearer than a long one."""
    sent, samples = ten_signals(scale)
    for seconds in (SECONDS, CROWD_SECONDS):
        path = write_loop(folder / "ten.cf32", samples, scale * seconds * RATE)
        yield from _against_stock(f"ten signals for {path.stat().st_size / samples.itemsize / RATE:g} s", path, sent)


def crowds(folder: Path, scale: float) -> Iterator[Row]:
    rng, length = np.random.default_rng(SEED), _loop(scale)
    widths, lengths = np.divide(BURST_BANDWIDTHS, RATE), np.multiply(BURST_DURATIONS, RATE)
    scenes = {
        **{
            f"{count} narrow signal{'s' * (count > 1)}": steady(rng, NARROW_SIGNALS, count, RATE, length)
            for count in CROWDS
        },
        **{
            f"{rate:,} bursts a second": bursts(rng, int(rate * length / RATE), BURST_CHANNELS, widths, lengths, length)
            for rate in BURST_RATES
        },
    }
    for name, sent in scenes.items():
        path = write_loop(folder / "crowd.cf32", render(rng, sent, length), scale * CROWD_SECONDS * RATE)
        yield from _against_stock(name, path, sent)


def _write_wav(path: Path, raw: Path) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, int(RATE), 0, "NONE", ""))
        file.writeframes(raw.read_bytes())
    return path


def readers(folder: Path, scale: float) -> Iterator[Row]:
    _, samples = ten_signals(scale)
    values, count = samples.view(np.float32).reshape(-1, 2), scale * CROWD_SECONDS * RATE
    values = values / np.abs(values).max()
    cf32 = write_loop(folder / "ten.cf32", samples, count)
    cs16 = write_loop(folder / "ten.cs16", np.round(values * 32767).astype("<i2"), count)
    cu8 = write_loop(folder / "ten.cu8", np.round(values * 127 + 127.4).astype(np.uint8), count)
    array, classifier = np.fromfile(cf32, np.complex64), load_model(device="cpu")

    def read(path: Path) -> None:
        list(scan_chunks(open_recording(path, RATE).stream(), classifier, sample_rate=RATE))

    files = {"cf32": cf32, "cs16": cs16, "cu8": cu8, "WAV": _write_wav(folder / "ten.wav", cs16)}
    runs: dict[str, Run] = {
        "`amr.scan` of an array": partial(scan, array, RATE, device="cpu"),
        **{f"`scan` of a {name} file": partial(read, path) for name, path in files.items()},
    }
    flowgraph, *times = least(_flowgraph(cf32, []), *runs.values(), repeats=REPEATS)
    for name, seconds in zip(runs, times, strict=True):
        yield Row(f"{name}, against the cf32 flowgraph", seconds / len(array) * 1e9, COST, flowgraph / len(array) * 1e9)
