"""A running scan: the flowgraph on its threads, and the outputs on the caller's."""

import math
import queue
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pmt

from gnuradio import blocks, gr

from ..errors import AmrError, cause
from ..io.text import Report
from .monitoring import Monitoring
from .reporting import Outputs
from .sources import Source

BACKLOG = 1000  # results; beyond it the flowgraph waits for the outputs
BUFFER_SAMPLES = 1 << 19  # a radio's samples wait here when the machine is briefly busy
POLL_SECONDS = 0.02
LONGEST_STEP = 0.25  # seconds; a longer one was held up by Ctrl-Z, by a slow output or by a sleeping machine
SILENCE_SECONDS = 5.0  # without a sample, after which a radio is taken to be gone
FINISH_SECONDS = 5.0  # for the flowgraph to end by itself before it is stopped
WATCH_SECONDS = 0.5  # between notes in the log that the band is still being watched
FOREVER = 1 << 62  # samples


class Session:
    """Within `with`, call `step` until it returns False. Leaving raises the first error that there was.

    Whatever ends it, every signal that was reported gets a final result.
    """

    def __init__(
        self,
        source: Source,
        scanner: Any,
        sinks: Sequence[Any],
        outputs: Outputs,
        monitoring: Monitoring,
        seconds: float | None,
    ) -> None:
        self._source, self._outputs, self._monitoring = source, outputs, monitoring
        self._fallible = [*source.blocks, scanner, *sinks]
        self._results: queue.Queue[Report] = queue.Queue(BACKLOG)
        self._open: dict[int, Report] = {}
        self._error: Exception | None = None
        self._deadline: float | None = None
        self._is_over = False
        self._waited = 0.0  # seconds spent waiting for the flowgraph, on which its time limits run

        length = FOREVER if seconds is None else min(round(seconds * source.sample_rate), FOREVER)
        self._gate = blocks.head(gr.sizeof_gr_complex, length)
        self._gate.set_min_output_buffer(0, BUFFER_SAMPLES)
        self._graph = gr.top_block()
        source.connect(self._graph, self._gate, scanner)
        for sink in sinks:
            self._graph.connect(self._gate, sink)
        for block in (source.blocks[0], scanner.detector):
            block.set_log_level("critical")  # an error is reported once, from here
        scanner.classifier.listeners.append(self._enqueue)
        self._waiter = threading.Thread(target=self._graph.wait, daemon=True)

    def __enter__(self) -> "Session":
        self._graph.start()
        self._waiter.start()
        self._heard, self._heard_at, self._delivered_at, self._stepped_at = 0, 0.0, 0.0, time.monotonic()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._is_over = True
        self._graph.stop()
        self._waiter.join(FINISH_SECONDS)
        if kind is None and self._error:
            raise self._error

    def finish(self) -> None:
        """End the stream. Stopping the flowgraph would lose what the detector still holds."""
        if self._deadline is None:
            self._deadline = self._waited + FINISH_SECONDS
            self._gate.set_length(0)
            # The gate only acts when samples come. This ends a source that has none.
            done = pmt.cons(pmt.intern("done"), pmt.from_long(1))
            self._source.blocks[0].to_basic_block()._post(pmt.intern("system"), done)

    def step(self) -> bool:
        """Deliver the results that have come, waiting briefly for the first."""
        if self._is_over:
            time.sleep(POLL_SECONDS)
            return False
        now = time.monotonic()
        self._waited, self._stepped_at = self._waited + min(now - self._stepped_at, LONGEST_STEP), now
        is_late = self._deadline is not None and self._waited > self._deadline
        has_ended = is_late or not self._waiter.is_alive()
        results = []
        with suppress(queue.Empty):
            results.append(self._results.get(timeout=POLL_SECONDS))
            results += [self._results.get_nowait() for _ in range(self._results.qsize())]
        self._is_over = has_ended
        if results or has_ended or self._waited - self._delivered_at > WATCH_SECONDS:
            self._deliver(results)
        for block in self._fallible:
            if error := getattr(block, "error", None):
                self._fail(error)
        if self._source.is_radio and not has_ended:
            self._check_radio()
        if self._monitoring.error:
            self._fail(self._monitoring.error)
        if self._outputs.failures:
            self._fail(self._outputs.failures[0])
        return not has_ended

    @property
    def has_failed(self) -> bool:
        return self._error is not None

    def _enqueue(self, result: Report) -> None:
        while not self._is_over:
            with suppress(queue.Full):
                return self._results.put(result, timeout=POLL_SECONDS)
        return None

    def _deliver(self, results: list[Report]) -> None:
        for result in results:
            self._open[result["signal_id"]] = result
            if result["final"]:
                del self._open[result["signal_id"]]
        if self._is_over:
            results += [{**result, "final": True} for result in self._open.values()]
        self._delivered_at = self._waited
        for result in self._monitoring.take(results, math.inf, self._is_over):
            self._outputs.write(result)

    def _check_radio(self) -> None:
        heard, now = self._source.blocks[0].nitems_written(0), self._waited
        if heard != self._heard:
            self._heard, self._heard_at = heard, now
        elif now - self._heard_at > SILENCE_SECONDS and self._deadline is None:
            self._fail(
                AmrError(f"the radio has sent no samples for {SILENCE_SECONDS:.0f} s; check its cable and power")
            )

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, AmrError | OSError):
            error = AmrError(f"the scan failed: {cause(error)}")
        self._error = self._error or error
        self.finish()
