"""`gr_amr live`."""

import argparse
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..blocks.sample_sink import SampleSink
from ..blocks.scanner import scanner
from ..blocks.tuning import Tuning
from ..errors import AmrError
from ..io.samples import RecentSamples, RecordingSamples, Samples
from ..io.text import printable
from ..monitor.alerts import LEAST_RECENT, RECENT_SECONDS
from ..monitor.log import Origin
from .arguments import seconds
from .extras import require
from .interruption import Interruption
from .monitoring import Monitoring, add_alert_arguments
from .reporting import add_output_arguments, check_outputs, open_publisher, reporting
from .scanning import add_scanning_arguments, detector_settings, selection
from .session import Session
from .sources import Source, add_source_arguments, open_source
from .warning import warn

WATERFALL_SECONDS = 10.0
WATERFALL_RENEWALS = 4  # a second, so that the box of a steady signal keeps up with it


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    add_scanning_arguments(parser)
    add_output_arguments(parser)
    add_alert_arguments(parser)
    parser.add_argument("--gui", action="store_true", help="show a waterfall with labelled boxes, and the emitters")
    parser.add_argument("--duration", type=seconds, metavar="S", help="stop after scanning so many seconds of samples")


def _application() -> Any:
    require("PyQt5", "pyqtgraph")
    if sys.platform == "linux" and not any(map(os.environ.get, ["DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"])):
        raise AmrError("--gui needs a screen, and DISPLAY is not set")  # Qt would abort
    from PyQt5.QtWidgets import QApplication

    return QApplication.instance() or QApplication(["gr_amr"])


def _window(samples: Samples, source: Source, title: str) -> Any:
    from ..gui.window import Window

    window = Window(
        samples, min(source.recording.duration, WATERFALL_SECONDS) if source.recording else WATERFALL_SECONDS
    )
    window.setWindowTitle(f"{printable(title)} — gr-amr")
    window.resize(window.sizeHint().boundedTo(window.screen().availableSize()))
    window.show()
    return window


def _samples(source: Source, options: argparse.Namespace) -> tuple[Samples | None, list[Any]]:
    """For the window and for alerts, if either needs them; and the blocks that collect them."""
    if not (options.gui or options.keep_iq):
        return None, []
    if source.recording:
        return RecordingSamples(source.recording), []
    recent = RecentSamples(RECENT_SECONDS, LEAST_RECENT)
    return recent, [SampleSink(recent, Tuning(1, source.sample_rate, source.center_freq))]


def _report_shedding(scanning: scanner) -> None:
    if scanning.shed_frames:
        warn(f"{scanning.shed_frames} frames were shed to keep up with the radio; short signals may have been missed")


def run(options: argparse.Namespace) -> None:
    selection(options)
    check_outputs(options)
    application, source = _application() if options.gui else None, open_source(options)
    with ExitStack() as stack:
        writers, (samples, sinks) = open_publisher(options, stack), _samples(source, options)
        monitoring = stack.enter_context(Monitoring(options, source.covers))
        settings = detector_settings(options, source.sample_rate, source.center_freq)
        settings |= {name: getattr(options, name) for name in ("model", "device", "labels", "frame_length")}
        scanning = scanner(**settings, shed=source.is_radio, host_clock=source.recording is None)
        stack.callback(_report_shedding, scanning)
        if window := application and samples and _window(samples, source, Path(options.source).name):
            stack.callback(window.close)
            scanning.set_frames_per_second(WATERFALL_RENEWALS)
            writers = [*writers, window.history.add_result]
        if source.recording:
            monitoring.begin_recording(Path(options.source), source.recording, scanning.detector.timeline)
        else:
            origin = Origin(options.source, source.settings, source.center_freq)
            monitoring.begin_stream(origin, scanning.detector.timeline, samples, source.reach)
        interruption = stack.enter_context(Interruption())
        outputs = stack.enter_context(reporting(options, writers, live=True))
        outputs.begin(source.settings)
        session = stack.enter_context(Session(source, scanning, sinks, outputs, monitoring, options.duration))

        def is_watched(scanned: float | None = None) -> bool:
            """The window stays after a recording's end, until it is closed."""
            if not (application and window) or interruption.number or session.has_failed:
                return False
            window.scanned = scanned if source.recording else None
            application.processEvents()
            return window.isVisible()

        has_shed = False
        while session.step():
            if scanning.shed_frames and not has_shed:
                has_shed = True
                warn("the classifier cannot keep up with the radio, so some frames are left out")
            if interruption.number or (window and not is_watched(scanning.detector.timeline.end)):
                session.finish()
        while options.duration is None and is_watched():
            session.step()
