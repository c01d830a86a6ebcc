"""How long after the samples that they need results arrive, with samples that come as a radio's do."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pmt

from gnuradio import gr

from ..blocks.failure import WORK_DONE
from ..blocks.result_sink import RESULT_PORT
from ..blocks.scanner import scanner
from ..detect.settings import OVERSAMPLING
from ..dsp.detector import DEFAULTS
from ..io.text import quantity
from ..training.synth.air import Emission
from .scenes import SEED, SNR_DB, bursts, render
from .timing import Row

SECONDS = 12  # of each band, at scale 1
PACKET_SECONDS = 0.002  # that the radio delivers at a time
TARGET_MS = 300
FRAME_CYCLES = DEFAULTS.frame_length / OVERSAMPLING


class Plan(NamedTuple):
    rate: float  # Hz
    steady: list[tuple[str, float, float]]  # label, place, Hz; they start one after another
    bursts_a_second: float
    burst_bandwidths: tuple[float, float]  # Hz
    burst_durations: tuple[float, float]  # s


BURST_CHANNELS = 4
PLANS = [
    Plan(2.4e6, [("FM", -0.23, 150e3), ("4FSK", 0.02, 12.5e3), ("QPSK", 0.23, 100e3)], 8, (25e3, 100e3), (3e-3, 0.1)),
    Plan(48e3, [("FM", -0.23, 4e3), ("4FSK", 0.02, 2e3), ("QPSK", 0.23, 600)], 1, (3e3, 5e3), (0.1, 1)),
]


class _Radio(gr.sync_block):
    """Gives no sample before its time."""

    def __init__(self, samples: np.ndarray, rate: float) -> None:
        super().__init__("radio", None, [np.complex64])
        self._samples, self._rate, self.began = samples, rate, 0.0

    def work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        self.began = self.began or time.monotonic()
        sent = self.nitems_written(0)
        if sent >= len(self._samples):
            return WORK_DONE
        packet = self._samples[sent:][: min(int(PACKET_SECONDS * self._rate), len(output_items[0]))]
        time.sleep(max(0, self.began + (sent + len(packet)) / self._rate - time.monotonic()))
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


def _scene(plan: Plan, seconds: float) -> np.ndarray:
    rng, length = np.random.default_rng(SEED), int(seconds * plan.rate)
    widths, lengths = np.divide(plan.burst_bandwidths, plan.rate), np.multiply(plan.burst_durations, plan.rate)
    rounds = max(1, int(plan.bursts_a_second * seconds / BURST_CHANNELS))
    sent = bursts(rng, rounds * BURST_CHANNELS, BURST_CHANNELS, widths, lengths, length)
    for index, (label, place, width) in enumerate(plan.steady):
        start = index * length // 8
        sent.append(Emission(label, place, width / plan.rate, SNR_DB, start, length - start))
    return render(rng, sent, length)


def latency(folder: Path, scale: float) -> Iterator[Row]:
    """A first result needs a full frame, or the whole of a shorter burst. A later one needs its last sample."""
    for plan in PLANS:
        radio, block = _Radio(_scene(plan, scale * SECONDS), plan.rate), scanner(plan.rate, device="cpu")
        graph, arrivals = gr.top_block(), _Arrivals()
        graph.connect(radio, block)
        graph.msg_connect(block, RESULT_PORT, arrivals, RESULT_PORT)
        graph.run()
        delays: dict[str, list[float]] = {"a signal's first result": [], "a later one that is not final": []}
        (firsts, later), seen = delays.values(), set()
        for moment, message in arrivals.messages:
            result = pmt.to_python(message)
            since_start = moment - radio.began - result["start"]
            if result["signal_id"] not in seen:
                firsts.append(since_start - min(result["duration"], FRAME_CYCLES / result["bandwidth"]))
            elif not result["final"]:
                later.append(since_start - result["duration"])
            seen.add(result["signal_id"])
        for name, seconds in delays.items():
            if seconds:
                where = quantity(plan.rate, "S/s")
                yield Row(
                    f"at {where}, the longest of {len(seconds)} delays to {name}", 1e3 * max(seconds), "ms", TARGET_MS
                )
