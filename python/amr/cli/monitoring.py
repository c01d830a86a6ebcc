"""What `scan` and `live` do with results before any output gets them: selection, emitters, the log and alerts."""

import argparse
import math
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from ..errors import AmrError
from ..io.recording import TIME, Recording
from ..io.samples import RecordingSamples, Samples
from ..io.text import Report, caption, frequency_text
from ..io.timeline import Timeline
from ..monitor.alerts import Alerts
from ..monitor.kept import KeptSignals
from ..monitor.log import Log, Origin
from ..monitor.monitor import FOR_RULES, Monitor
from ..monitor.program import Program, program_words
from ..monitor.schema import is_log
from ..rules import KEYS, Rule
from ..units import hertz
from .scanning import selection
from .warning import warn

OF_EMITTERS = {"new", "emitter_id"}  # keys that only grouping gives
LEAST_LIMIT = 1e5  # bytes


def size(text: str) -> float:
    """In bytes."""
    if not (value := hertz(text.removesuffix("B"))) >= LEAST_LIMIT or value == math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a size of 100k or more, such as 500M or 20G")
    return value


def add_alert_arguments(parser: argparse.ArgumentParser) -> None:
    alerts = parser.add_argument_group("alerts")
    alerts.add_argument(
        "--alert",
        action="append",
        default=[],
        metavar="RULE",
        help="act on such signals, as in 'label=unknown' or 'new=true'; may be repeated; default: on all",
    )
    alerts.add_argument("--keep-iq", type=Path, metavar="FOLDER", help="save each one's samples there as SigMF")
    alerts.add_argument(
        "--keep-limit", type=size, default=1e9, metavar="BYTES", help="beyond it the oldest are deleted; default: 1G"
    )
    alerts.add_argument("--run", dest="program", metavar="PROGRAM", help="run it with each one's JSON as its input")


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


def _log_path(options: argparse.Namespace) -> Path | None:
    if len(logs := list(filter(is_log, options.output))) > 1:
        raise AmrError(f"--output names {len(logs)} logs, but emitters are numbered by one; give only one")
    return next(iter(logs), None)


def _announce(result: Report) -> None:
    kept = f"; IQ in {result['iq_file']}" if result.get("iq_file") else ""
    when = f"{result['time'][:19]}Z" if result["time"] else f"{result['start']:.3f} s"
    warn(f"alert: {caption(result)} on {frequency_text(result['frequency'])} at {when}{kept}")


class Monitoring:
    """Within `with`, begin each source and `take` its results. Leaving completes the log and raises any `error`.

    `--where` selects for the log too, but for its conditions on emitters, which come from the log.
    """

    def __init__(self, options: argparse.Namespace, covers: Callable[[Report], bool] = lambda result: True) -> None:
        rule, alert_rules = selection(options), [Rule(text) for text in options.alert]
        first, later = rule.without(OF_EMITTERS), rule.without(KEYS.keys() - OF_EMITTERS)
        self._first, self._later = Selection(lambda result: covers(result) and first(result)), Selection(later)
        words, path = options.program and program_words(options.program), _log_path(options)
        kept = options.keep_iq and KeptSignals(options.keep_iq, options.keep_limit)
        self.has_log, self._has_guessed = path is not None, False
        with ExitStack() as stack:
            self._monitor = Monitor(stack.enter_context(closing(Log(path))) if path else None)
            notify = stack.enter_context(closing(Program(words, warn))).run if words else _announce
            rules = alert_rules or [Rule()] * bool(words or kept)
            self._alerts = stack.enter_context(closing(Alerts(rules, notify, kept, warn)))
            self._stack = stack.pop_all()

    def __enter__(self) -> "Monitoring":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        with self._stack:
            if kind is None:
                self._monitor.finish()
        if kind is None and self.error:
            raise self.error

    @property
    def error(self) -> AmrError | None:
        return self._monitor.error or self._alerts.error

    def begin_stream(self, origin: Origin, timeline: Timeline, samples: Samples | None, reach: float) -> None:
        """As `Monitor.begin`. Alerts take their IQ from `samples`."""
        self._samples = samples
        self._monitor.begin(origin, timeline, time.time(), reach)

    def begin_recording(self, path: Path, recording: Recording, timeline: Timeline) -> None:
        began = recording.dwells()[0].epoch
        if began is None and self.has_log and not self._has_guessed:
            self._has_guessed = True
            warn(f"{path} does not say when it was made, so the log goes by the file's date; --time would say")
        origin = Origin(str(path.resolve()), recording.settings, recording.center_freq)
        if self.has_log:
            stated = None if recording.origins.get(TIME) == TIME else began
            origin = origin._replace(
                fingerprint=recording.fingerprint(), stated_time=stated, seconds=recording.duration
            )
        self._samples = RecordingSamples(recording)
        self._monitor.begin(origin, timeline, recording.span.file.modified() - recording.duration)

    def take(self, results: Iterable[Report], until: float, is_last: bool) -> list[Report]:
        """As `Monitor.take`, of the results that are selected."""
        selected = list(filter(self._later, self._monitor.take(filter(self._first, results), until, is_last)))
        for result in selected:
            self._alerts.take(result, self._samples)
        return [{key: value for key, value in result.items() if key not in FOR_RULES} for result in selected]
