"""Acting on the signals that meet a rule: keeping their IQ and running a program, on threads of their own."""

import queue
import threading
import time
from collections.abc import Callable, Sequence

from ..errors import AmrError, cause
from ..io.samples import LONGEST_CUT, MOST_RECENT, Samples
from ..io.text import Report
from ..results import UNKNOWN
from .kept import KeptSignals
from .signal import SETTLED_SECONDS, is_settled

RECENT_SECONDS, LEAST_RECENT = 16.0, 1 << 24  # of a stream's samples to keep; the second is for a pipe that runs fast
MOST_WAITING = 10_000
LAG_SECONDS, POLL_SECONDS = 0.5, 0.01  # by which the samples may reach their store later than the detector
WEAK_DB, FEW_CYCLES = 10.0, 500  # of SNR and of duration × bandwidth, below which ordinary signals are often `unknown`
CONFIDENT = 0.8


def _as_believed(result: Report) -> Report:
    """An `unknown` is doubt and no strange signal if two of these hold: it is weak or brief, the model is not
    confident, and its emitter usually has a label."""
    if result["label"] != UNKNOWN:
        return result
    usual = None if result.get("emitter_label") == UNKNOWN else result.get("emitter_label")
    is_slight = result["snr_db"] < WEAK_DB or result["duration"] * result["bandwidth"] < FEW_CYCLES
    doubts = is_slight + (result["confidence"] < CONFIDENT) + (usual is not None)
    return {**result, "label": usual or "undecided"} if doubts >= 2 else result


class Alerts:
    """Each signal that meets any of the rules is given to `notify` once: when it has ended, or has lasted 2 s.

    With `kept`, that waits until its IQ has been saved, and it has the key `iq_file`.
    """

    def __init__(
        self,
        rules: Sequence[Callable[[Report], bool]],
        notify: Callable[[Report], None],
        kept: KeptSignals | None,
        say: Callable[[str], None],
    ) -> None:
        self._rules, self._notify, self._say = rules, notify, say
        self.error: AmrError | None = None
        self._open: dict[int, bool] = {}  # the signals that have met a rule, each with whether it has been acted on
        self._waiting: queue.Queue[tuple[Report, Samples] | None] = queue.Queue()
        self._missed = 0
        self._keeper = kept and threading.Thread(target=self._keep_each, args=[kept], daemon=True)
        if self._keeper:
            self._keeper.start()

    def take(self, result: Report, samples: Samples | None) -> None:
        number = result["signal_id"]
        if number not in self._open and is_settled(result) and any(rule(_as_believed(result)) for rule in self._rules):
            self._open[number] = False
        if self._open.get(number) is False:
            if not (self._keeper and samples):
                self._open[number] = True
                self._notify(result)
            elif result["final"] or result["duration"] >= self._longest(samples):
                self._open[number] = True
                self._queue(result, samples)
        if result["final"]:
            self._open.pop(number, None)

    @staticmethod
    def _longest(samples: Samples) -> float:
        """That can be waited for, since a fast stream's past is short."""
        return min(LONGEST_CUT, max(MOST_RECENT / samples.timeline.at(samples.end).sample_rate / 3, SETTLED_SECONDS))

    def _queue(self, result: Report, samples: Samples) -> None:
        if samples.is_growing and self._waiting.qsize() >= MOST_WAITING:
            self._missed += 1
            self._notify({**result, "iq_file": None})
        else:
            self._waiting.put((result, samples))

    def _keep_each(self, kept: KeptSignals) -> None:
        for result, samples in iter(self._waiting.get, None):
            path = None
            try:
                path = None if self.error else self._keep(kept, result, samples)
            except Exception as error:  # which would end the thread unseen
                reason = getattr(error, "strerror", None) or cause(error)
                self.error = AmrError(f"cannot keep IQ in {kept.folder}: {reason}")
            self._notify({**result, "iq_file": path})

    def _keep(self, kept: KeptSignals, result: Report, samples: Samples) -> str | None:
        deadline = time.monotonic() + LAG_SECONDS
        while samples.is_growing and samples.end < result["start"] + result["duration"] and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        if (cut := samples.cut(result)) is None:
            self._missed += 1
            return None
        had_room, path = not kept.deleted, kept.keep(cut)
        if had_room and kept.deleted:
            self._say(f"{kept.folder} has reached --keep-limit, so its oldest alerts are being deleted")
        return str(path)

    def close(self) -> None:
        if self._keeper:
            self._waiting.put(None)
            self._keeper.join()
        if self._missed:
            self._say(f"the IQ of {self._missed} alerts had gone before it could be kept")
