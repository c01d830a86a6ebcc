"""`gr_amr live`."""

import argparse
import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..blocks.scanner import scanner
from ..errors import AmrError
from ..monitor.log import Origin
from .arguments import seconds
from .extras import require
from .interruption import Interruption
from .monitoring import Monitoring, recording_origin
from .reporting import add_output_arguments, check_outputs, open_publisher, reporting
from .scanning import add_scanning_arguments, detector_settings, selection
from .session import Session
from .sources import add_source_arguments, open_source
from .warning import warn

WATERFALL_SECONDS = 10.0
WATERFALL_RENEWALS = 4  # a second, so that the box of a steady signal keeps up with it


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    add_scanning_arguments(parser)
    add_output_arguments(parser)
    parser.add_argument("--gui", action="store_true", help="show a waterfall with labelled boxes")
    parser.add_argument("--duration", type=seconds, metavar="S", help="stop after scanning so many seconds of samples")


def _application() -> Any:
    require("PyQt5", "pyqtgraph")
    if sys.platform == "linux" and not any(map(os.environ.get, ["DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"])):
        raise AmrError("--gui needs a screen, and DISPLAY is not set")  # Qt would abort
    from PyQt5.QtWidgets import QApplication

    return QApplication.instance() or QApplication(["gr_amr"])


def _report_shedding(scanning: scanner) -> None:
    if scanning.shed_frames:
        warn(f"{scanning.shed_frames} frames were shed to keep up with the radio; short signals may have been missed")


def run(options: argparse.Namespace) -> None:
    selection(options)
    check_outputs(options)
    application, source = _application() if options.gui else None, open_source(options)
    with ExitStack() as stack:
        writers, displays = open_publisher(options, stack), []
        monitoring = Monitoring(options, stack, source.covers)
        settings = detector_settings(options, source.sample_rate, source.center_freq)
        settings |= {name: getattr(options, name) for name in ("model", "device", "labels", "frame_length")}
        scanning = scanner(**settings, shed=source.is_radio, host_clock=source.recording is None)
        stack.callback(_report_shedding, scanning)
        if application:
            from ..blocks.waterfall import waterfall

            scanning.set_frames_per_second(WATERFALL_RENEWALS)
            display = waterfall(
                source.sample_rate,
                source.center_freq,
                min(source.recording.duration if source.recording else WATERFALL_SECONDS, WATERFALL_SECONDS),
            )
            display.widget.setWindowTitle("gr-amr")
            display.widget.show()
            writers, displays = [*writers, display.history.add_result], [display]
        interruption = stack.enter_context(Interruption())
        outputs = stack.enter_context(reporting(options, writers, live=True))
        outputs.begin(source.settings)
        origin, guess = Origin(options.source, source.settings, source.center_freq), time.time()
        if source.recording:
            origin, guess = recording_origin(Path(options.source), source.recording, options)
        monitoring.monitor.begin(origin, scanning.detector.timeline, guess, source.reach)
        session = stack.enter_context(Session(source, scanning, displays, outputs, monitoring, options.duration))

        def is_watched() -> bool:
            """The window stays after a recording's end, until it is closed."""
            if application is None or interruption.number or session.has_failed:
                return False
            application.processEvents()
            return display.widget.isVisible()

        has_shed = False
        while session.step():
            if scanning.shed_frames and not has_shed:
                has_shed = True
                warn("the classifier cannot keep up with the radio, so some frames are left out")
            if interruption.number or (application and not is_watched()):
                session.finish()
        monitoring.monitor.finish()
        while options.duration is None and is_watched():
            session.step()
