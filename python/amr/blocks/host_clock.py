"""UTC for samples that bring no time of their own, from when they arrive."""

import math

WINDOW_SECONDS = 2.0  # of samples, among which the promptest to arrive is believed
STALL_SECONDS = 1.0  # samples that are later than this follow a loss, or a change of the host's clock
LEAST_CHANGE = 0.005  # seconds
FASTEST_DRIFT = 1e-3  # of a radio's clock against the host's


class HostClock:
    """A radio's crystal drifts by seconds a day and most lose samples silently, so `epoch` is corrected as it runs.

    Samples that come faster than any radio sends them, as from a file in a pipe, keep their own pace.
    """

    def __init__(self) -> None:
        self.epoch: float | None = None  # UTC of the stream's time 0, in seconds since 1970
        self._least, self._window_start, self._changed_at, self._boot = math.inf, 0.0, 0.0, 0.0

    def observe(self, stream_time: float, utc: float, uptime: float) -> None:
        """The sample at `stream_time` has just come. `uptime` is from a clock that is never set."""
        seen, was_set = utc - stream_time, abs(utc - uptime - self._boot) > STALL_SECONDS
        self._least, self._boot = min(self._least, seen), utc - uptime
        if self.epoch is None or was_set or seen > self.epoch + STALL_SECONDS:
            self.epoch, self._changed_at = seen, stream_time
        elif stream_time - self._window_start < WINDOW_SECONDS:
            return
        elif (
            abs(change := max(self._least - self.epoch, FASTEST_DRIFT * (self._changed_at - stream_time)))
            > LEAST_CHANGE
        ):
            self.epoch, self._changed_at = self.epoch + change, stream_time
        self._least, self._window_start = math.inf, stream_time
