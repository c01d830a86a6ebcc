"""The waterfall window, on PyQt5 as GNU Radio 3.10's own displays are."""

import math
import time

from PyQt5 import QtCore, QtWidgets

from ..errors import AmrError, cause
from ..io.samples import Samples
from ..io.text import Report, moment, quantity
from .emitter_list import EmitterList
from .history import History
from .inspector import Inspector
from .playback import Playback
from .plots import Plots
from .spectrogram import Spectrogram

REFRESH_MS, WORK_SECONDS, LIST_SECONDS = 80, 0.04, 0.5  # between pictures, on each, and between renewals of the list
SPANS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 60)  # seconds
SLIDER_STEPS = 10_000


class Window(QtWidgets.QWidget):
    """Of a recording or a stream, of which it shows `seconds` at first. Give its `history` their results."""

    def __init__(self, samples: Samples, seconds: float) -> None:
        if QtWidgets.QApplication.instance() is None:  # Qt would abort
            raise AmrError("the waterfall needs a QApplication; in GRC, set Generate Options to QT GUI")
        super().__init__()
        self.history, self.playback = History(samples.timeline), Playback(samples)
        self.plots, self.table, self.inspector = Plots(), EmitterList(), Inspector(self)
        self.scanned: float | None = None  # the seconds of a recording that have been, until all have
        self._chosen: int | None = None
        self._drawn: object = None  # what the picture was last complete for
        self._is_complete, self._is_listed, self._listed_at, self._ticked_at = False, True, -math.inf, time.monotonic()
        self._resolution = ""
        self._set_span(seconds)
        self.plots.signal_clicked.connect(self._inspect)
        self.table.emitter_clicked.connect(self._inspect_emitter)

        splitter, layout = QtWidgets.QSplitter(QtCore.Qt.Orientation.Vertical), QtWidgets.QVBoxLayout(self)
        splitter.addWidget(self.plots)
        splitter.addWidget(self.table)
        splitter.setSizes([580, 220])
        layout.addLayout(self._controls(seconds))
        layout.addWidget(splitter, 1)
        self.status = QtWidgets.QLabel()
        self.status.setTextFormat(QtCore.Qt.TextFormat.PlainText)
        self.status.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Fixed)
        layout.addWidget(self.status)
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)
        self._timer = QtCore.QTimer(self)
        self._timer.timeout.connect(self._tick)
        self._timer.start(REFRESH_MS)

    def sizeHint(self) -> QtCore.QSize:
        return QtCore.QSize(1100, 860)

    def closeEvent(self, event: object) -> None:
        self.inspector.close()

    def _controls(self, seconds: float) -> QtWidgets.QLayout:
        self.pause, self.loop = QtWidgets.QPushButton("Pause"), QtWidgets.QCheckBox("Loop")
        self.pause.setCheckable(True)
        self.pause.toggled.connect(self._set_paused)
        self.loop.setChecked(self.playback.loops)
        self.loop.toggled.connect(lambda loops: setattr(self.playback, "loops", loops))
        self.slider = QtWidgets.QSlider(QtCore.Qt.Orientation.Horizontal)
        self.slider.setRange(0, SLIDER_STEPS)
        self.slider.setPageStep(SLIDER_STEPS // 10)
        self.slider.setSingleStep(SLIDER_STEPS // 100)
        self.slider.valueChanged.connect(
            lambda step: self.playback.seek(step / SLIDER_STEPS * self.playback.samples.end)
        )
        self.span, self.whole_band = QtWidgets.QComboBox(), QtWidgets.QPushButton("Whole band")
        longest = self.playback.samples.end if self.playback.is_recording else math.inf
        for span in sorted({seconds, *(min(span, longest) for span in SPANS)}):
            self.span.addItem(f"Show {span:.3g} s", float(span))
        self.span.setCurrentIndex(self.span.findData(float(seconds)))
        self.span.currentIndexChanged.connect(lambda _: self._set_span(self.span.currentData()))
        self.whole_band.clicked.connect(self.plots.show_all)
        row = QtWidgets.QHBoxLayout()
        row.addWidget(self.pause)
        if self.playback.is_recording:
            row.addWidget(self.loop)
            row.addWidget(self.slider, 1)
        else:
            row.addStretch()
        row.addWidget(self.span)
        row.addWidget(self.whole_band)
        return row

    def _set_span(self, seconds: float) -> None:
        self._seconds, self._spectrogram = seconds, Spectrogram(seconds)

    def _set_paused(self, is_paused: bool) -> None:
        self.playback.pause(is_paused)
        self.pause.setText("Play" if is_paused else "Pause")

    def _inspect(self, signal: Report) -> None:
        self._chosen = self.history.emitter_of(signal)
        self.table.choose(self._chosen)
        self.inspector.inspect(signal, self.playback.samples)

    def _inspect_emitter(self, number: int) -> None:
        """By its latest signal in view, or else its latest of all."""
        in_view = self.history.between(*self.playback.shown(self._seconds))
        own = [signal for signal in in_view if self.history.emitter_of(signal) == number]
        if emitter := self.history.emitters().get(number):
            self._inspect(next((signal for signal in own if signal["final"]), own[0] if own else emitter["latest"]))

    def _tick(self) -> None:
        elapsed, self._ticked_at = time.monotonic() - self._ticked_at, time.monotonic()
        # A recording waits for its picture, and for the hand that is on the slider.
        self.playback.advance(min(elapsed, 1) * (self._is_complete and not self.slider.isSliderDown()))
        try:
            self.redraw(WORK_SECONDS)
        except Exception as error:  # PyQt would abort the whole program
            self.status.setText(f"Cannot draw: {cause(error)}")

    def redraw(self, budget: float = math.inf) -> None:
        """Spending about `budget` seconds on the picture; the rest is left for the next time."""
        playback = self.playback
        if self.history.catch_up():
            self._drawn, self._is_listed = None, False
        if not self._is_listed and (budget == math.inf or time.monotonic() > self._listed_at + LIST_SECONDS):
            self.table.show_emitters(self.history.emitters())
            self._is_listed, self._listed_at = True, time.monotonic()
        if playback.samples.end:
            if not playback.is_recording:
                playback.advance(0)
            self._draw(budget)
            with QtCore.QSignalBlocker(self.slider):
                self.slider.setValue(round(playback.position / playback.samples.end * SLIDER_STEPS))
        self.status.setText("   ·   ".join(filter(None, self._status())))

    def _draw(self, budget: float) -> None:
        samples, position = self.playback.samples, self.playback.position
        start, end = self.playback.shown(self._seconds)
        dwells = samples.timeline.between(0 if self.playback.is_recording else start, samples.end)
        edges = [dwell.center_freq + side * dwell.sample_rate / 2 for dwell in dwells for side in (-1, 1)]
        low, high = self.plots.show_band(min(edges), max(edges))
        state = (position, self._seconds, low, high, self._chosen, samples.is_growing, self.plots.waterfall.vb.size())
        if state == self._drawn:
            return
        picture = self._spectrogram.picture(samples, start, end, low, high, budget)
        self.plots.show_picture(picture, start, end, position)
        signals = self.history.between(start, end)
        self.plots.overlay.lay_out([(each, self.history.emitter_of(each)) for each in signals], self._chosen)
        self._is_complete, self._drawn = picture.is_complete, state if picture.is_complete else None
        self._resolution = f"{quantity(picture.resolution, 'Hz')} a bin"

    def _status(self) -> list[str]:
        playback, samples = self.playback, self.playback.samples
        if not samples.end:
            return [playback.status]
        epoch = samples.timeline.at(playback.position).epoch
        return [
            playback.status,
            f"{playback.position:.1f} s" + f" of {samples.end:.1f} s" * playback.is_recording,
            "" if epoch is None else f"{moment(epoch + playback.position)} UTC",
            self._resolution,
            "" if self.scanned is None else f"{self.scanned / samples.end:.0%} scanned",
            "Click a signal to inspect it; the wheel zooms",
        ]
