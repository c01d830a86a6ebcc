"""How long after a signal's last sample its results arrive, with samples that come as a radio's do."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pmt

from gnuradio import gr

from ..blocks.failure import WORK_DONE
from ..blocks.result_sink import RESULT_PORT
from ..blocks.scanner import scanner
from ..training.synth.air import Emission
from .scenes import SEED, SNR_DB, bursts, render
from .timing import Row

RATE = 2.4e6  # Hz
SECONDS = 15  # at scale 1
LOOP_SECONDS = 5
PACKET = 4096  # samples that the radio delivers at a time
STEADY_SIGNALS = [("FM", -0.23, 150e3), ("4FSK", 0.02, 12.5e3), ("QPSK", 0.23, 100e3)]  # label, place, Hz
BURSTS_A_SECOND, BURST_CHANNELS = 8, 4
BURST_BANDWIDTHS, BURST_DURATIONS = (25e3, 100e3), (3e-3, 0.1)  # Hz, s
TARGET_MS = 50
PAUSE_CYCLES = 500  # with its duration, this gives the silence that ends a burst; see docs/detector.md


class _Radio(gr.sync_block):
    """Gives no sample before its time."""

    def __init__(self, samples: np.ndarray, count: int) -> None:
        super().__init__("radio", None, [np.complex64])
        self._samples, self._count, self.began = samples, count, 0.0

    def work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        self.began = self.began or time.monotonic()
        sent = self.nitems_written(0)
        if sent >= self._count:
            return WORK_DONE
        packet = self._samples[sent % len(self._samples) :][: min(PACKET, len(output_items[0]))]
        time.sleep(max(0, self.began + (sent + len(packet)) / RATE - time.monotonic()))
        output_items[0][: len(packet)] = packet
        return len(packet)


class _Arrivals(gr.basic_block):
    def __init__(self) -> None:
        super().__init__("arrivals", None, None)
        self.messages: list[tuple[float, Any]] = []
        self.message_port_register_in(RESULT_PORT)
        self.set_msg_handler(RESULT_PORT, self.note)

    def note(self, message: Any) -> None:
        self.messages.append((time.monotonic(), message))


def _scene() -> np.ndarray:
    rng, length = np.random.default_rng(SEED), int(LOOP_SECONDS * RATE)
    widths, lengths = np.divide(BURST_BANDWIDTHS, RATE), np.multiply(BURST_DURATIONS, RATE)
    sent = bursts(rng, BURSTS_A_SECOND * LOOP_SECONDS, BURST_CHANNELS, widths, lengths, length)
    sent += [Emission(label, place, width / RATE, SNR_DB, 0, length) for label, place, width in STEADY_SIGNALS]
    return render(rng, sent, length)


def latency(folder: Path, scale: float) -> Iterator[Row]:
    """A result's last sample is the one at `start` + `duration`. A final result also waits out a silence."""
    radio, block, arrivals = _Radio(_scene(), int(scale * SECONDS * RATE)), scanner(RATE, device="cpu"), _Arrivals()
    graph = gr.top_block()
    graph.connect(radio, block)
    graph.msg_connect(block, RESULT_PORT, arrivals, RESULT_PORT)
    graph.run()
    results = [(moment - radio.began, pmt.to_python(message)) for moment, message in arrivals.messages]
    if not results:
        return
    delays = np.array([1e3 * (moment - result["start"] - result["duration"]) for moment, result in results])
    is_final = np.array([result["final"] for _, result in results])
    silences = np.array([1e3 * max(PAUSE_CYCLES / result["bandwidth"], result["duration"]) for _, result in results])
    firsts = np.unique([result["signal_id"] for _, result in results], return_index=True)[1]
    for name, chosen in {
        "a signal's first result": delays[firsts],
        "a result that is not final": delays[~is_final],
        "a final result, with the silence that ends its signal": delays[is_final],
        "a final result, from the end of that silence": (delays - silences)[is_final],
    }.items():
        if len(chosen):
            yield Row(f"at 2.4 MS/s, 99% of delays to {name}", float(np.quantile(chosen, 0.99)), "ms", TARGET_MS)
    yield Row(f"results of any kind within {TARGET_MS} ms", int((delays <= TARGET_MS).sum()), "results", len(delays))
