"""Ctrl-C and SIGTERM as a request to finish."""

import os
import select
import signal
from types import FrameType

STDOUT = 1
PATIENCE_SECONDS = 2.0


def drop_stdout() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), STDOUT)


def _drop_stalled_stdout(number: int, _: FrameType | None) -> None:
    """The write that waits for it then succeeds, and the files can be completed."""
    if not select.select([], [STDOUT], [], 0)[1]:
        drop_stdout()


class Interruption:
    """Within `with`, the first signal is only noted in `number`. A second one does not wait."""

    def __init__(self) -> None:
        self.number = 0

    def __enter__(self) -> "Interruption":
        handlers = {signal.SIGINT: self._note, signal.SIGTERM: self._note, signal.SIGALRM: _drop_stalled_stdout}
        self._before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        return self

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def _note(self, number: int, _: FrameType | None) -> None:
        if self.number:
            raise KeyboardInterrupt
        self.number = number
        signal.setitimer(signal.ITIMER_REAL, PATIENCE_SECONDS, PATIENCE_SECONDS)
