"""What the blocks that take `result` messages share."""

import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

import pmt

from gnuradio import gr

from ..io.text import Report
from .failure import fail
from .lifetime import HeldByFlowgraph

RESULT_PORT = pmt.intern("result")
BACKLOG = 1000  # messages; beyond it the producer waits
POLLING = 0.002  # s


class ResultSink(HeldByFlowgraph, gr.basic_block):
    """Gives each message to `take` as a dictionary. The first exception is logged and kept in `error`."""

    def __init__(self, name: str, take: Callable[[Report], None]) -> None:
        super().__init__(name, None, None)
        self._take, self._has_stopped, self._lock = take, False, threading.Lock()
        self.error: Exception | None = None
        self.message_port_register_in(RESULT_PORT)
        self.set_msg_handler(RESULT_PORT, self.handle)
        _sinks[self.symbol_name()] = self

    def handle(self, message: Any) -> None:
        try:
            if not isinstance(result := pmt.to_python(message), dict):
                raise TypeError("a message is not a dictionary; connect the result port of an AMR block")
            self._take(
                result | {"details": {}} if result.get("details", {}) is None else result
            )  # PMT has no empty one
        except Exception as error:
            if self.error is None:
                fail(self, error)

    def start(self) -> bool:
        with self._lock:
            self._has_stopped = False
        return True

    def stop(self) -> bool:
        self._has_stopped = True
        self.catch_up()
        return True

    def catch_up(self) -> None:
        """Return once the queue is short.

        A block without streams is stopped when its first producer ends, with that one's last messages still in its
        queue and the others' yet to come. From then on, the caller's thread handles them.
        """
        while not self._has_stopped and self.nmsgs(RESULT_PORT) > BACKLOG:
            time.sleep(POLLING)
        with self._lock:
            for _ in range(self.nmsgs(RESULT_PORT) if self._has_stopped else 0):
                self.handle(self.delete_head_nowait(RESULT_PORT))


_sinks = weakref.WeakValueDictionary[str, ResultSink]()


def let_sinks_catch_up(producer: gr.basic_block) -> None:
    """Call after publishing. GNU Radio's message queues have no limit, so this is their back-pressure."""
    if not _sinks:
        return
    subscribers = producer.message_subscribers(RESULT_PORT)
    names = {str(pmt.car(pmt.nth(index, subscribers))) for index in range(pmt.length(subscribers))}
    for reference in _sinks.valuerefs():
        if (sink := reference()) is not None and sink.alias() in names:
            sink.catch_up()
