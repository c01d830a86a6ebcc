"""Running the user's program for each alert, without ever waiting for it."""

import math
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NamedTuple

from ..errors import AmrError, cause
from ..io.text import Report, json_line

MOST_RUNNING, MOST_WAITING = 32, 10_000
LONGEST_RUN = 60.0  # seconds
PATIENCE = 3.0  # seconds in which no run has ended, after which a scan that is over leaves them to themselves
POLL_SECONDS, COMPLAINT_SECONDS = 0.02, 60.0
LAST_WORDS = 300  # bytes of a failed run's output


class _Run(NamedTuple):
    process: subprocess.Popen[bytes]
    output: IO[bytes]
    deadline: float


def program_words(command: str) -> list[str]:
    """A program, or one with arguments that are split as a shell would. Nothing is expanded."""
    try:
        words = [command] if shutil.which(command) else shlex.split(command)
    except ValueError as error:
        raise AmrError(f"cannot split --run {command!r} into words: {error}") from error
    if not (words and shutil.which(words[0])):
        raise AmrError(f"--run {command!r} names no program that can be run; one in this folder needs ./ and chmod +x")
    return words


class Program:
    """Each run gets one result as a line of JSON on its standard input. `say` is told of trouble."""

    def __init__(self, words: list[str], say: Callable[[str], None]) -> None:
        self._words, self._say = words, say
        self._waiting: deque[Report] = deque()
        self._running: list[_Run] = []
        self._troubles, self._said_at, self._skipped = 0, -COMPLAINT_SECONDS, 0
        self._wake, self._closed_at = threading.Event(), math.inf
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def run(self, result: Report) -> None:
        if len(self._waiting) < MOST_WAITING:
            self._waiting.append(result)
            self._wake.set()
        else:
            self._skipped += 1

    def close(self) -> None:
        self._closed_at = time.monotonic()
        self._wake.set()
        self._thread.join()
        for run in self._running:
            run.output.close()
        if skipped := self._skipped + len(self._waiting):
            self._say(f"{self._words[0]} was too slow, and was not run for {skipped} alerts")
        if self._troubles > 1:
            self._say(f"{self._words[0]} failed {self._troubles} times")

    def _work(self) -> None:
        ended_at = 0.0
        while time.monotonic() < max(self._closed_at, ended_at) + PATIENCE:
            self._wake.clear()
            for run in [run for run in self._running if self._has_ended(run)]:
                self._running.remove(run)
                ended_at = time.monotonic()
            while self._waiting and len(self._running) < MOST_RUNNING:
                self._start(self._waiting.popleft())
            if not (self._running or self._waiting) and self._closed_at < math.inf:
                return
            self._wake.wait(POLL_SECONDS if self._running else None)

    def _start(self, result: Report) -> None:
        """Files and not pipes, which would hold us up when full, or break once we have gone."""
        try:
            with tempfile.TemporaryFile() as given:
                given.write(f"{json_line(result)}\n".encode())
                given.seek(0)
                output = tempfile.TemporaryFile()  # noqa: SIM115 (it is closed when the run ends)
                process = subprocess.Popen(
                    self._words, stdin=given, stdout=output, stderr=output, start_new_session=True
                )
            self._running.append(_Run(process, output, time.monotonic() + LONGEST_RUN))
        except OSError as error:
            self._complain(f"could not be started: {cause(error)}")

    def _has_ended(self, run: _Run) -> bool:
        if run.process.poll() is None:
            if time.monotonic() < run.deadline:
                return False
            with suppress(OSError):
                os.killpg(run.process.pid, signal.SIGKILL)
            run.process.wait()
            self._complain(f"was killed after {LONGEST_RUN:g} s")
        elif run.process.returncode:
            run.output.seek(max(run.output.seek(0, os.SEEK_END) - LAST_WORDS, 0))
            last_line = run.output.read().decode(errors="replace").strip().rpartition("\n")[2]
            self._complain(f"ended with status {run.process.returncode}{f': {last_line}' if last_line else ''}")
        run.output.close()
        return True

    def _complain(self, trouble: str) -> None:
        self._troubles += 1
        if self._troubles == 1 or time.monotonic() > self._said_at + COMPLAINT_SECONDS:
            self._said_at = time.monotonic()
            self._say(f"{self._words[0]} {trouble}")
