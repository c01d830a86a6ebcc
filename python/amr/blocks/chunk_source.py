"""A source block for samples that Python code supplies."""

import time
from collections.abc import Iterator

import numpy as np
import pmt

from gnuradio import gr

from ..io.streams import NOTHING, WAIT_SECONDS, Tags
from .failure import WORK_DONE, fail
from .lifetime import HeldByFlowgraph

BUFFER_SAMPLES = 1 << 18  # few, large calls keep Python's cost per sample small
PACED_SECONDS = 0.02  # of samples in one call


class ChunkSource(HeldByFlowgraph, gr.sync_block):
    """Plays chunks, each with the tags that came before it, at `pace` samples a second or as fast as they are taken.

    An exception ends it; it is logged and kept in `error`.
    """

    def __init__(self, name: str, items: Iterator[np.ndarray | Tags], pace: float | None = None) -> None:
        super().__init__(name, None, [np.complex64])
        self.set_min_output_buffer(0, BUFFER_SAMPLES)
        self._items, self._waiting, self._pace, self._due = items, NOTHING, pace, 0.0
        self._tags: Tags = {}
        self.error: Exception | None = None

    def work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        began = time.monotonic()
        try:
            while not len(self._waiting):
                if time.monotonic() - began >= WAIT_SECONDS:
                    return 0
                if isinstance(item := next(self._items), dict):
                    self._tags |= item
                else:
                    self._waiting = item
        except StopIteration:
            return WORK_DONE
        except Exception as error:
            return fail(self, error, quietly=self.log_level() == "critical")  # as a program that reports it itself sets
        count = min(len(self._waiting), len(output_items[0]))
        if self._pace:
            count = min(count, int(self._pace * PACED_SECONDS) + 1)
            self._due = max(self._due, began - WAIT_SECONDS if self._due else began) + count / self._pace
            time.sleep(max(self._due - time.monotonic(), 0))
        while self._tags:
            key, value = self._tags.popitem()
            self.add_item_tag(0, self.nitems_written(0), pmt.intern(key), value)
        output_items[0][:count], self._waiting = self._waiting[:count], self._waiting[count:]
        return count
