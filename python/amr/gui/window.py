"""The waterfall and its list of signals, on PyQt5 as GNU Radio 3.10's own displays are."""

from typing import Any

import numpy as np
from PyQt5 import QtCore, QtGui, QtWidgets

# isort: split
import pyqtgraph as pg  # it uses the Qt that is already imported

from ..errors import AmrError
from ..io.spectra import colour_range
from ..io.text import HEADINGS, Report, cells, printable, quantity
from .history import History, Snapshot

REFRESH_MS = 100
MOST_BOXES = 100
NARROWEST_BOX, TICK_PIXELS = 6, 90  # pixels
ON_AIR, ENDED, CHOSEN = "#ffffff", "#c0c0c0", "#ff5050"

# Its clean-up at exit inspects every object in the process, which makes torch print deprecation warnings.
pg.setConfigOption("exitCleanup", False)


class _FrequencyAxis(pg.AxisItem):
    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        least = max((high - low) * TICK_PIXELS / max(pixels, 1), 1)
        decade = 10 ** np.floor(np.log10(least))
        return [(next(step * decade for step in (1, 2, 5, 10) if step * decade >= least), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [quantity(round(value), "Hz", 10) for value in values]


class Window(QtWidgets.QSplitter):
    """The wheel and a drag move along the frequency axis. Choosing a signal in the list marks its box."""

    def __init__(self, history: History) -> None:
        if QtWidgets.QApplication.instance() is None:  # Qt would abort
            raise AmrError("the waterfall needs a QApplication; in GRC, set Generate Options to QT GUI")
        super().__init__(QtCore.Qt.Orientation.Vertical)
        self._history, self._drawn = history, -1
        self._band, self._levels = (0.0, 0.0), np.zeros(0)
        self._images: list[Any] = []
        self._listed: list[Report] = []
        self._chosen: int | None = None
        self.boxes: list[tuple[Any, Any]] = []  # each a rectangle and its caption

        self.plot = pg.PlotWidget(axisItems={"bottom": _FrequencyAxis("bottom")}, enableMenu=False)
        self.plot.setLabel("left", "time, s")
        self.plot.getAxis("left").enableAutoSIPrefix(False)
        self.plot.setMouseEnabled(x=True, y=False)
        self.plot.hideButtons()
        self.plot.setRenderHint(QtGui.QPainter.RenderHint.SmoothPixmapTransform)  # or a carrier's bin may be skipped
        self.plot.sigXRangeChanged.connect(self._invalidate)
        self._colours = pg.colormap.get("viridis").getLookupTable(nPts=256)

        self.table = QtWidgets.QTableWidget(0, len(HEADINGS))
        self.table.setHorizontalHeaderLabels(HEADINGS)
        self.table.horizontalHeader().setSectionResizeMode(QtWidgets.QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.table.setEditTriggers(QtWidgets.QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QtWidgets.QAbstractItemView.SelectionMode.NoSelection)
        self.table.cellClicked.connect(self._choose)

        self.addWidget(self.plot)
        self.addWidget(self.table)
        self.setSizes([500, 240])
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)
        self._timer = QtCore.QTimer(self)
        self._timer.timeout.connect(self.redraw)
        self._timer.start(REFRESH_MS)

    def sizeHint(self) -> QtCore.QSize:
        return QtCore.QSize(1000, 740)

    def _invalidate(self, *_: object) -> None:
        self._drawn = -1

    def _choose(self, row: int, _: int) -> None:
        self._chosen = self._listed[row]["signal_id"]
        self._invalidate()

    def redraw(self) -> None:
        if self._drawn == self._history.changes:
            return
        changes, snapshot = self._history.changes, self._history.snapshot()
        top = max(snapshot.now, self._history.seconds)
        self.plot.setYRange(top - self._history.seconds, top, padding=0)
        if snapshot.strips:
            self._draw_spectra(snapshot)
        self._draw_boxes(snapshot)
        self._list(snapshot.signals)
        self._drawn = changes

    def _draw_spectra(self, snapshot: Snapshot) -> None:
        strips = snapshot.strips
        band = (
            min(strip.center_freq - strip.sample_rate / 2 for strip in strips),
            max(strip.center_freq + strip.sample_rate / 2 for strip in strips),
        )
        if band != self._band:
            self._band = band
            self.plot.setLimits(xMin=band[0], xMax=band[1])
            self.plot.setXRange(*band, padding=0)
        pictures = [np.array(strip.rows) for strip in strips]
        levels = np.array(colour_range(np.concatenate([picture[::8, ::2] for picture in pictures])))
        self._levels = 0.7 * self._levels + 0.3 * levels if len(self._levels) else levels
        while len(self._images) > len(strips):
            self.plot.removeItem(self._images.pop())
        while len(self._images) < len(strips):
            self._images.append(pg.ImageItem(axisOrder="row-major", lut=self._colours))
            self.plot.addItem(self._images[-1])
        for image, strip, picture in zip(self._images, strips, pictures, strict=True):
            image.setImage(picture, levels=self._levels)
            left = strip.center_freq - strip.sample_rate / 2
            image.setRect(QtCore.QRectF(left, strip.start, strip.sample_rate, strip.end - strip.start))

    def _draw_boxes(self, snapshot: Snapshot) -> None:
        (left, right), (bottom, top) = self.plot.viewRange()
        seen = [
            signal
            for signal in snapshot.signals
            if signal["start"] + signal["duration"] > bottom
            and left - signal["bandwidth"] / 2 < signal["frequency"] < right + signal["bandwidth"] / 2
        ]
        seen, captions = seen[:MOST_BOXES], QtGui.QRegion()
        x_scale, y_scale = (right - left) / max(self.plot.width(), 1), (top - bottom) / max(self.plot.height(), 1)
        while len(self.boxes) > len(seen):
            for item in self.boxes.pop():
                self.plot.removeItem(item)
        while len(self.boxes) < len(seen):
            self.boxes.append((QtWidgets.QGraphicsRectItem(), pg.TextItem(color=ON_AIR, fill=(0, 0, 0, 170))))
            self.boxes[-1][1].textItem.document().setDocumentMargin(1)
            for depth, item in enumerate(self.boxes[-1], 1):
                item.setZValue(depth)
                self.plot.addItem(item, ignoreBounds=True)
        for (box, caption), signal in zip(self.boxes, seen, strict=True):
            width = max(signal["bandwidth"], NARROWEST_BOX * x_scale)
            start, end = max(signal["start"], bottom), min(signal["start"] + signal["duration"], top)
            box.setRect(signal["frequency"] - width / 2, start, width, end - start)
            colour = CHOSEN if signal["signal_id"] == self._chosen else ENDED if signal["final"] else ON_AIR
            box.setPen(pg.mkPen(colour))
            caption.setText(printable(signal["label"]))  # as plain text
            # Beside the box where there is room, and left out where it would cover a newer signal's.
            size = caption.textItem.boundingRect().size().toSize()
            x = min(signal["frequency"] + width / 2 + 2 * x_scale, right - size.width() * x_scale)
            y = min(end + size.height() / 2 * y_scale, top)
            place = QtCore.QRect(QtCore.QPoint(int((x - left) / x_scale), int((top - y) / y_scale)), size)
            caption.setPos(x, y)
            caption.setVisible(not captions.intersects(place))
            captions += place if caption.isVisible() else QtCore.QRect()

    def _list(self, signals: list[Report]) -> None:
        self.table.setRowCount(len(signals))
        for row, signal in enumerate(signals):
            is_chosen = signal["signal_id"] == self._chosen
            for column, text in enumerate(cells(signal)):
                item = self.table.item(row, column)
                if item is None:
                    self.table.setItem(row, column, item := QtWidgets.QTableWidgetItem())
                    item.setTextAlignment(QtCore.Qt.AlignmentFlag.AlignCenter)
                item.setText(text)
                item.setData(QtCore.Qt.ItemDataRole.ForegroundRole, QtGui.QColor(CHOSEN) if is_chosen else None)
        self._listed = signals
