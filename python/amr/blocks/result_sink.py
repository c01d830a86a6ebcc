"""What the blocks that take `result` messages share."""

from collections.abc import Callable
from typing import Any

import pmt

from gnuradio import gr

from ..io.text import Report
from .frame_sink import RESULT_PORT


class ResultSink(gr.basic_block):
    """Gives each message to `take` as a dictionary. The first exception is logged and kept in `error`."""

    def __init__(self, name: str, take: Callable[[Report], None]) -> None:
        super().__init__(name, None, None)
        self._take = take
        self.error: Exception | None = None
        self.message_port_register_in(RESULT_PORT)
        self.set_msg_handler(RESULT_PORT, self.handle)

    def handle(self, message: Any) -> None:
        try:
            if not isinstance(result := pmt.to_python(message), dict):
                raise TypeError("a message is not a dictionary; connect the result port of an AMR block")
            self._take(result)
        except Exception as error:
            if self.error is None:
                self.error = error
                gr.logger(self.name()).error(str(error))

    def stop(self) -> bool:
        # A block without streams may be ended with its producer's last messages still in its queue.
        for _ in range(self.nmsgs(RESULT_PORT)):
            self.handle(self.delete_head_nowait(RESULT_PORT))
        return True
