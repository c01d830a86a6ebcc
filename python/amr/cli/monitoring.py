"""What `scan` and `live` do with results before any output gets them: selection, emitters, the log and alerts."""

import argparse
import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from ..errors import AmrError
from ..io.recording import TIME, Recording
from ..io.text import Report, moment
from ..monitor.log import Log, Origin
from ..monitor.monitor import Monitor
from ..monitor.schema import is_log
from ..rules import Rule
from .warning import warn

_OF_EMITTERS = re.compile(r"\s*(new|emitter_id)\b")  # keys that only grouping gives


class Selection:
    """A signal that has met the test gets its later results whatever they say, so that the final one can correct it."""

    def __init__(self, test: Callable[[Report], bool]) -> None:
        self._test, self._open = test, set[int]()

    def __call__(self, result: Report) -> bool:
        is_selected = result["signal_id"] in self._open or self._test(result)
        if result["final"]:
            self._open.discard(result["signal_id"])
        elif is_selected:
            self._open.add(result["signal_id"])
        return is_selected


def log_path(options: argparse.Namespace) -> Path | None:
    if len(logs := list(filter(is_log, options.output))) > 1:
        raise AmrError(f"--output names {len(logs)} logs, but emitters are numbered by one; give only one")
    return next(iter(logs), None)


def recording_origin(path: Path, recording: Recording, options: argparse.Namespace) -> tuple[Origin, float]:
    """And when it began, should it not say."""
    guess, began = recording.span.file.modified() - recording.duration, recording.dwells()[0].epoch
    if not log_path(options):
        return Origin(str(path), recording.settings, recording.center_freq), guess
    if began is None:
        warn(f"{path} does not say when it was made, so the log goes by its date, {moment(guess)} UTC; --time says")
    stated = None if recording.origins.get(TIME) == TIME else began
    return Origin(
        str(path.resolve()), recording.settings, recording.center_freq, recording.fingerprint(), stated
    ), guess


class Monitoring:
    """`--where` selects for the log too, but for its conditions on emitters, which come from the log."""

    def __init__(
        self, options: argparse.Namespace, stack: ExitStack, covers: Callable[[Report], bool] | None = None
    ) -> None:
        conditions = ",".join(options.where).split(",")
        later, first = (
            Rule(",".join(each for each in conditions if bool(_OF_EMITTERS.match(each)) == side))
            for side in (True, False)
        )
        self._first, self._later = (
            Selection(lambda result: (not covers or covers(result)) and first(result)),
            Selection(later),
        )
        path = log_path(options)
        self.monitor = Monitor(stack.enter_context(closing(Log(path))) if path else None)

    def take(self, results: Iterable[Report], until: float, is_last: bool) -> list[Report]:
        """As `Monitor.take`, of the results that are selected."""
        return list(filter(self._later, self.monitor.take(filter(self._first, results), until, is_last)))
