"""Ctrl-C, SIGTERM and a closed terminal: as an end to any command, or as a request to finish a scan."""

import os
import select
import signal
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any

STDOUT = 1
ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
STALL_SECONDS = 2.0  # for which a reader of standard output may hold up the end
RETRY_SECONDS = 0.05

Handler = Callable[[int, FrameType | None], None]


def drop_stdout() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), STDOUT)


def _drop_stalled_stdout(number: int, _: FrameType | None) -> None:
    """The write that waits for it then succeeds, and the files can be completed."""
    if not select.select([], [STDOUT], [], 0)[1]:
        drop_stdout()


@contextmanager
def _handling(on_end: Handler, on_alarm: Handler, always: Collection[int] = ()) -> Iterator[None]:
    """A signal that is being ignored, as SIGHUP is under nohup, stays so unless it is among `always`."""
    numbers = [number for number in ENDINGS if number in always or signal.getsignal(number) != signal.SIG_IGN]
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, on_alarm))
        stack.callback(signal.setitimer, signal.ITIMER_REAL, 0)
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, on_end))
        yield


class _Ended(SystemExit):
    """Unwinding removes half-written files and ends worker processes."""


def _is_unwinding() -> bool:
    error = sys.exc_info()[1]
    while error is not None and not isinstance(error, _Ended):
        error = error.__context__
    return error is not None


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Within `with`, a signal raises SystemExit with the status 128 + its number.

    Python discards an exception that is raised in a destructor or a weak reference's callback, which h5py and every
    import run all the time. So a timer raises it again until it gets through.
    """
    statuses: list[int] = []

    def end(number: int, _: FrameType | None) -> None:
        statuses.append(128 + number)
        signal.setitimer(signal.ITIMER_REAL, RETRY_SECONDS, RETRY_SECONDS)
        raise _Ended(statuses[0])

    def retry(number: int, _: FrameType | None) -> None:
        if statuses and not _is_unwinding():
            raise _Ended(statuses[0])

    def report(discarded: Any) -> None:
        if not isinstance(discarded.exc_value, _Ended):
            usual_report(discarded)

    usual_report, sys.unraisablehook = sys.unraisablehook, report
    try:
        with _handling(end, retry):
            yield
    finally:
        sys.unraisablehook = usual_report
        if statuses:  # also in place of whatever error a library made of it
            raise SystemExit(statuses[0])


class Interruption:
    """Within `with`, the first signal is only noted in `number`. A second Ctrl-C or SIGTERM does not wait."""

    def __init__(self) -> None:
        self.number = 0

    def __enter__(self) -> "Interruption":
        if signal.getitimer(signal.ITIMER_REAL)[1] == RETRY_SECONDS:  # a signal came just now, and was discarded
            signal.raise_signal(signal.SIGALRM)
        self._handlers = _handling(self._note, _drop_stalled_stdout, always=(signal.SIGINT, signal.SIGTERM))
        self._handlers.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._handlers.__exit__(None, None, None)

    def _note(self, number: int, _: FrameType | None) -> None:
        if self.number and number != signal.SIGHUP:  # which both the terminal and its shell send
            raise KeyboardInterrupt
        self.number = number
        signal.setitimer(signal.ITIMER_REAL, STALL_SECONDS, STALL_SECONDS)
