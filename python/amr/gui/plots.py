"""The spectrum, the waterfall under it, and the signals' boxes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PyQt5 import QtCore, QtGui, QtWidgets

# isort: split
import pyqtgraph as pg  # it uses the Qt that is already imported

from ..io.captions import Box, place
from ..io.spectra import colour_range, decibels
from ..io.text import Report, caption, quantity
from .spectrogram import COLUMNS, Picture

MOST_BOXES, MOST_LABELS = 400, 60
TICK_PIXELS, AXIS_PIXELS, SPECTRUM_PIXELS = 100, 56, 150
TRACE_ROWS = 4  # that the spectrum is the mean of
ON_AIR, ENDED, CHOSEN, TRACE, PEAK = "#ffffff", "#c0c0c0", "#ff5050", "#ffe060", "#607080"

# Its clean-up at exit inspects every object in the process, which makes torch print deprecation warnings.
pg.setConfigOption("exitCleanup", False)


class _FrequencyAxis(pg.AxisItem):
    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        least = max((high - low) * TICK_PIXELS / max(pixels, 1), 1)
        decade = 10 ** np.floor(np.log10(least))
        return [(next(step * decade for step in (1, 2, 5, 10) if step * decade >= least), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [quantity(round(value), "Hz", 10) for value in values]


class Overlay(pg.GraphicsWidget):
    """Boxes and labels, in the pixels of the view that it lies on."""

    def __init__(self, view: Any) -> None:
        super().__init__(view)
        self.setZValue(1)
        self._view, self._font = view, QtWidgets.QApplication.font()
        self.boxes: list[tuple[Box, Report, str]] = []  # each with its colour
        self.labels: list[tuple[QtCore.QRectF, str, Report]] = []  # an upright one is higher than it is wide

    def lay_out(self, signals: Sequence[tuple[Report, int | None]], chosen: int | None) -> None:
        """Each signal comes with its emitter, of which one box gets a label."""
        (low, high), (start, end) = self._view.viewRange()
        canvas, metrics = Box(0, 0, self._view.width(), self._view.height()), QtGui.QFontMetrics(self._font)
        across, down = canvas.right / (high - low), canvas.bottom / (end - start)
        self.boxes, wanted = [], []
        for signal, emitter in signals:
            left = (signal["frequency"] - signal["bandwidth"] / 2 - low) * across
            right, bottom = left + signal["bandwidth"] * across, (end - signal["start"]) * down
            if right > 0 and left < canvas.right and len(self.boxes) < MOST_BOXES:
                box = Box(*np.clip([left, bottom - signal["duration"] * down, right, bottom], -1e4, 1e4)).outline()
                colour = CHOSEN if emitter is not None and emitter == chosen else ENDED if signal["final"] else ON_AIR
                self.boxes.append((box, signal, colour))
                key = (emitter, caption(signal)) if emitter is not None else signal["signal_id"]
                wanted.append(
                    (key, max(metrics.horizontalAdvance(caption(signal)) + 4, metrics.height() + 1), metrics.height())
                )
        self.labels = []
        for each in place([box for box, _, _ in self.boxes], wanted, canvas, MOST_LABELS):
            _, *size = wanted[each.box]
            rectangle = QtCore.QRectF(0, 0, *(size[::-1] if each.is_upright else size))
            rectangle.moveCenter(QtCore.QPointF(each.x, each.y))
            self.labels.append((rectangle, caption(self.boxes[each.box][1]), self.boxes[each.box][1]))
        self.setGeometry(0, 0, canvas.right, canvas.bottom)
        self.update()

    def signal_at(self, point: QtCore.QPointF) -> Report | None:
        """Whose label is there, or else whose box is the smallest there."""
        labelled = [signal for rectangle, _, signal in self.labels if rectangle.contains(point)]
        boxed = [(rectangle, signal) for box, signal, _ in self.boxes if (rectangle := _rectangle(box)).contains(point)]
        boxed.sort(key=lambda each: each[0].width() * each[0].height())
        return next(iter([*labelled, *(signal for _, signal in boxed)]), None)

    def paint(self, painter: QtGui.QPainter, *_: object) -> None:
        painter.setClipRect(self.rect())
        painter.setFont(self._font)
        for box, _signal, colour in reversed(self.boxes):
            painter.setPen(pg.mkPen(colour))
            painter.drawRect(_rectangle(box))
        painter.setPen(pg.mkPen(ON_AIR))
        for rectangle, text, _signal in (label for label in self.labels if label[1]):
            painter.fillRect(rectangle, QtGui.QColor(0, 0, 0, 170))
            painter.save()
            painter.translate(rectangle.center())
            painter.rotate(-90 * (rectangle.height() > rectangle.width()))
            painter.drawText(QtCore.QRectF(-500, -50, 1000, 100), QtCore.Qt.AlignmentFlag.AlignCenter, text)
            painter.restore()


def _rectangle(box: Box) -> QtCore.QRectF:
    return QtCore.QRectF(box.left, box.top, box.right - box.left, box.bottom - box.top)


def _trace(rows_db: np.ndarray) -> np.ndarray:
    """For each column, the mean of its last few known rows, which in a sweep are those of its last visit."""
    known = np.isfinite(rows_db)
    rows, columns = np.nonzero(known & (known[::-1].cumsum(axis=0, dtype=np.int16)[::-1] <= TRACE_ROWS))
    with np.errstate(invalid="ignore"):
        return decibels(
            np.bincount(columns, 10 ** (rows_db[rows, columns] / 10), COLUMNS) / np.bincount(columns, None, COLUMNS)
        )


class Plots(pg.GraphicsLayoutWidget):
    """The wheel zooms in frequency, and a drag pans."""

    signal_clicked = QtCore.pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.spectrum, self.waterfall = (
            self.addPlot(row, 0, axisItems={"bottom": _FrequencyAxis("bottom")}, enableMenu=False) for row in (0, 1)
        )
        for plot, label in ((self.spectrum, "dBFS/Hz"), (self.waterfall, "time, s")):
            plot.setLabel("left", label)
            plot.getAxis("left").enableAutoSIPrefix(False)
            plot.getAxis("left").setWidth(AXIS_PIXELS)
            plot.setMouseEnabled(x=True, y=False)
            plot.hideButtons()
            plot.disableAutoRange()
        self.spectrum.setXLink(self.waterfall)
        self.spectrum.setMaximumHeight(SPECTRUM_PIXELS)
        self.spectrum.getAxis("bottom").setStyle(showValues=False)
        self.spectrum.showGrid(x=True, y=True, alpha=0.2)
        self._peak, self.trace = (self.spectrum.plot(pen=colour, connect="finite") for colour in (PEAK, TRACE))

        self.image, self._cursor = pg.ImageItem(axisOrder="row-major"), pg.InfiniteLine(angle=0, pen=TRACE)
        self.waterfall.addItem(self.image)
        self.waterfall.addItem(self._cursor, ignoreBounds=True)
        colours = pg.colormap.get("viridis")
        self.image.setLookupTable(np.vstack([np.zeros(3, np.uint8), colours.getLookupTable(nPts=255)]))
        self.scale = pg.ColorBarItem(width=12, colorMap=colours, interactive=False)
        self.scale.getAxis("right").setLabel("dBFS/Hz")
        self.scale.getAxis("right").setWidth(AXIS_PIXELS)
        self.scale.getAxis("bottom").setHeight(self.fontMetrics().height() + 4)
        self.addItem(self.scale, 1, 1)
        self.setRenderHint(QtGui.QPainter.RenderHint.SmoothPixmapTransform)  # or a carrier's column may be skipped
        self.overlay, self._band, self._levels = Overlay(self.waterfall.vb), (0.0, 0.0), np.zeros(0)
        self.scene().sigMouseClicked.connect(self._click)

    def _click(self, event: Any) -> None:
        if signal := self.overlay.signal_at(self.overlay.mapFromScene(event.scenePos())):
            self.signal_clicked.emit(signal)

    def show_band(self, low: float, high: float) -> tuple[float, float]:
        """Returns the part that is in view. A zoom lasts while it is within the band."""
        if (low, high) != self._band:
            left, right = self.waterfall.viewRange()[0]
            is_zoomed = right - left < 0.99 * (self._band[1] - self._band[0]) and low <= left and right <= high
            self._band = low, high
            for plot in (self.spectrum, self.waterfall):
                plot.setLimits(xMin=low, xMax=high, minXRange=(high - low) * 1e-5)
            if not is_zoomed:
                self.show_all()
        return tuple(self.waterfall.viewRange()[0])

    def show_all(self) -> None:
        self.waterfall.setXRange(*self._band, padding=0)

    def show_picture(self, picture: Picture, start: float, end: float, position: float) -> None:
        (low, high), rows = self.waterfall.viewRange()[0], picture.rows
        self.waterfall.setYRange(start, end, padding=0)
        self._cursor.setPos(position)
        self._cursor.setVisible(position < end)
        if not len(known := np.flatnonzero(np.isfinite(rows).any(axis=1))):
            self.image.clear()
            return
        sample = rows[known[::4]]
        levels = np.array(colour_range(sample[np.isfinite(sample)]))
        self._levels = 0.7 * self._levels + 0.3 * levels if len(self._levels) else levels
        shades = 1 + 254 * ((rows - self._levels[0]) / np.ptp(self._levels)).clip(0, 1)
        self.image.setImage(np.nan_to_num(shades).astype(np.uint8), levels=(0, 255))  # what is not known is black
        self.image.setRect(QtCore.QRectF(low, picture.start, high - low, picture.end - picture.start))
        self.scale.setLevels(tuple(self._levels))

        now = (position - picture.start) / (picture.end - picture.start) * len(rows)
        frequencies, peak = low + (np.arange(COLUMNS) + 0.5) * (high - low) / COLUMNS, np.fmax.reduce(rows)
        self.trace.setData(frequencies, _trace(rows[: int(now) + 1]))
        self._peak.setData(frequencies, peak)
        self.spectrum.setYRange(
            5 * (self._levels[0] // 5 - 2), 5 * (max(np.nanmax(peak), self._levels[1]) // 5 + 1), padding=0
        )
