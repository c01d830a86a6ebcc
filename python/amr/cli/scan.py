"""`gr_amr scan`."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..dsp.detector import DEFAULTS, Chunk, Retune, checked_settings
from ..errors import AmrError, cause
from ..io.annotations import annotate
from ..io.finding import Found, is_untyped, search
from ..io.recording import Recording, open_recording
from ..io.sample_formats import ASK_FOR_FORMAT
from ..io.text import printable
from ..io.timeline import Timeline
from ..limits import clock_factor
from ..results import Result
from .arguments import check_output
from .extras import require
from .interruption import Interruption
from .monitoring import Monitoring, add_alert_arguments
from .reporting import add_output_arguments, check_outputs, open_publisher, reporting, warn_of_reading
from .scanning import add_scanning_arguments, detector_settings, receiver_settings, selection
from .warning import warn

if TYPE_CHECKING:
    from ..inference.classifier import Classifier

PLOT_SUFFIXES = (".png", ".svg", ".pdf", ".jpg")
MOST_NAMED = 10  # of the files that were passed over, in one line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="a recording, or a folder of them")
    add_scanning_arguments(parser)
    add_output_arguments(parser)
    add_alert_arguments(parser)
    parser.add_argument("--annotate", action="store_true", help="write SigMF annotations beside each recording")
    parser.add_argument(
        "--plot",
        type=Path,
        nargs="?",
        const=Path(),
        metavar="IMAGE_OR_FOLDER",
        help="draw each spectrogram with labelled boxes; default: NAME.png in the current folder",
    )


def _plot_paths(options: argparse.Namespace, paths: list[Path]) -> dict[Path, Path]:
    if options.plot is None:
        return {}
    require("matplotlib")
    if options.plot.is_dir():
        names = [path.stem for path in paths]
        if len(set(names)) < len(names):
            names = [f"{number}-{path.stem}" for number, path in enumerate(paths, 1)]
        plots = {path: options.plot / f"{name}.png" for path, name in zip(paths, names, strict=True)}
    elif len(paths) == 1 and options.plot.suffix.lower() in PLOT_SUFFIXES:
        plots = {paths[0]: options.plot}
    else:
        kinds = ", ".join(PLOT_SUFFIXES)
        raise AmrError(f"--plot takes a folder that exists, or an image ({kinds}) of one recording, not {options.plot}")
    for image in plots.values():
        check_output(image, options.force)
    return plots


def _find(options: argparse.Namespace) -> Found:
    found = search(options.files, untyped=options.format is not None)
    if passed_over := sorted(found.passed_over, key=lambda path: not is_untyped(path)):
        rest = f" and {len(passed_over) - MOST_NAMED} more" if len(passed_over) > MOST_NAMED else ""
        advice = f"; for raw samples, {ASK_FOR_FORMAT}" if is_untyped(passed_over[0]) else ""
        warn(f"passed over, as of no known format: {', '.join(map(str, passed_over[:MOST_NAMED]))}{rest}{advice}")
    if not found.recordings:
        raise AmrError(f"found no recordings in {', '.join(map(str, options.files))}")
    return found


def _open(path: Path, options: argparse.Namespace, is_named: bool) -> Recording:
    given = options.rate, options.freq, options.format
    recording = open_recording(path, *given, overriding=is_named, **receiver_settings(options))
    own = {"rate": recording.stored_rate, "freq": recording.span.tunings[0].center_freq}
    if unused := [f"--{name}" for name, value in own.items() if getattr(options, name) not in (None, value)]:
        warn(f"{path} keeps its own {' and '.join(unused)}; to override that, name the file and not its folder")
    warn_of_reading(path, recording)
    return recording


@contextmanager
def _progress(title: str, total: float) -> Iterator[Callable[[int], None]]:
    if not sys.stderr.isatty():
        yield lambda count: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(title), total=total)
        yield lambda count: bar.advance(task, count)


def _scan(
    recording: Recording, classifier: "Classifier", options: argparse.Namespace, title: str, interruption: Interruption
) -> tuple[list[Result], float]:
    """And the seconds that were scanned."""
    from ..inference.scan import in_order, scan_chunks

    done = 0

    def chunks() -> Iterator[Chunk]:
        nonlocal done
        for chunk in recording.stream():
            if interruption.number:
                return
            yield chunk
            done += (count := 0 if isinstance(chunk, Retune) else len(chunk))
            advance(count)

    settings = detector_settings(options, recording.sample_rate, recording.center_freq)
    with _progress(title, recording.duration * recording.sample_rate) as advance:
        results = in_order(scan_chunks(chunks(), classifier, **settings))
    return results, done / recording.sample_rate if interruption.number else recording.duration


def _load_model(options: argparse.Namespace) -> "Classifier":
    from ..inference.load import load_model

    return load_model(options.model, options.device, options.labels, options.frame_length)


def run(options: argparse.Namespace) -> None:
    if Path("-") in options.files:
        raise AmrError("scan reads files; for standard input, use `gr_amr live -`")
    clock_factor(options.ppm)  # a bad one is no file's fault
    selection(options)
    paths, named, _ = _find(options)
    is_batch = len(paths) > 1 or len(options.files) > 1 or options.files[0].is_dir()
    if options.time is not None and len(paths) > 1:
        raise AmrError(f"--time is when one recording began, but there are {len(paths)}")
    check_outputs(options)
    plots, scanned = _plot_paths(options, paths), 0
    has_other_work = plots or options.annotate or options.keep_iq or options.program
    failures: dict[Path, Exception] = {}

    def failure() -> Exception:
        return AmrError(f"{len(failures)} of {len(paths)} recordings had errors") if is_batch else failures[paths[0]]

    @contextmanager
    def carrying_on(path: Path) -> Iterator[None]:
        try:
            yield
        except (AmrError, OSError, MemoryError) as error:
            failures.setdefault(path, error)
            if is_batch:
                warn(error if path.stem in str(error) else f"{path}: {cause(error)}")

    only = None if is_batch else _open(paths[0], options, True)  # a mistake need not wait for torch
    if is_batch:  # a bad setting is no file's fault
        checked_settings(**detector_settings(options, options.rate or DEFAULTS.sample_rate, 0.0))
    with ExitStack() as stack:
        publishers, monitoring = open_publisher(options, stack), stack.enter_context(Monitoring(options))
        classifier = _load_model(options)
        interruption = stack.enter_context(Interruption())
        outputs = stack.enter_context(reporting(options, publishers, live=False, with_file=is_batch))
        for number, path in enumerate(paths, 1):
            results = None
            with carrying_on(path):
                recording = only or _open(path, options, path in named)
                title = f"{number}/{len(paths)} {path.name}" if is_batch else path.name
                found, seconds = _scan(recording, classifier, options, title, interruption)
                monitoring.begin_recording(path, recording, Timeline(recording.dwells()))
                named_file = {"file": str(path)} if is_batch else {}
                results = monitoring.take(({**each, **named_file} for each in found), seconds, is_last=True)
                scanned += 1
                outputs.begin(f"{path}: {recording.settings}" if is_batch else recording.settings)
            for result in results or []:
                outputs.write(result)
            if not (outputs.open or monitoring.has_log or has_other_work):
                raise outputs.failures[0]
            if interruption.number:  # what is known of part of a file must not replace annotations of all of it
                break
            if results is not None and path in plots:
                from ..io.plot import plot

                with carrying_on(path):
                    plot(recording, results, plots[path], path.name)
            if results is not None and options.annotate:
                with carrying_on(path):
                    annotate(path, recording, cast(list[Result], results))
        if not scanned:
            raise failure()  # from here, so that no empty output replaces a file
    if interruption.number:
        raise SystemExit(128 + interruption.number)
    # A reader such as `head` that has seen enough is no fault, once the other outputs are complete.
    if lost := [error for error in outputs.failures if not isinstance(error, BrokenPipeError)]:
        raise lost[0]
    if failures:
        raise failure()
