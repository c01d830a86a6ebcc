"""The list with a row for each emitter."""

import math
from collections.abc import Callable
from typing import Any

from PyQt5 import QtCore, QtWidgets

from ..io.text import Report, confidence_text, moment, printable, quantity, seconds_text
from ..monitor.tables import place_text
from ..units import unix_time

MOST_ROWS = 500  # the most lately heard


def _heard(latest: Report) -> tuple[str, float]:
    if not latest["final"]:
        return "on air", math.inf
    end = latest["start"] + latest["duration"]
    return moment(unix_time(latest["time"]) + latest["duration"])[11:] if latest["time"] else f"{end:.1f} s", end


# Each gives a cell's text, and what it is sorted by.
COLUMNS: dict[str, Callable[[Report], tuple[str, Any]]] = {
    "frequency": lambda each: (place_text(each), each["frequency"]),
    "bandwidth": lambda each: (quantity(each["bandwidth"], "Hz"), each["bandwidth"]),
    "SNR": lambda each: (f"{each['snr_db']:.0f} dB", each["snr_db"]),
    "count": lambda each: (str(each["count"]), each["count"]),
    "period": lambda each: (seconds_text(each["period"]), each["period"] or math.inf),
    "last heard": lambda each: _heard(each["latest"]),
    "symbols": lambda each: (quantity(each["symbol_rate"], "Bd", 4), each["symbol_rate"] or math.inf),
    "label": lambda each: (printable(each["label"]), each["label"].casefold()),
    "confidence": lambda each: (confidence_text(each) if each["label"] else "-", each["confidence"]),
    "system": lambda each: (printable(each["system"] or "-"), (not each["system"], each["system"])),
}


class _Cell(QtWidgets.QTableWidgetItem):
    key: Any
    emitter: int

    def __lt__(self, other: "_Cell") -> bool:  # type: ignore[override]
        return (self.key, self.emitter) < (other.key, other.emitter)


class EmitterList(QtWidgets.QTableWidget):
    """A click on a heading sorts by it."""

    emitter_clicked = QtCore.pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__(0, len(COLUMNS))
        self.setHorizontalHeaderLabels(list(COLUMNS))
        heading = self.horizontalHeader()
        heading.setSectionResizeMode(QtWidgets.QHeaderView.ResizeMode.Stretch)
        heading.setSectionResizeMode(0, QtWidgets.QHeaderView.ResizeMode.Fixed)
        heading.resizeSection(0, self.fontMetrics().horizontalAdvance("0000.00 MHz to 0000.00 MHz"))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.setEditTriggers(QtWidgets.QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QtWidgets.QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QtWidgets.QAbstractItemView.SelectionMode.SingleSelection)
        self.sortByColumn(0, QtCore.Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.itemClicked.connect(lambda cell: self.emitter_clicked.emit(cell.emitter))
        self._rows: dict[int, list[_Cell]] = {}

    def show_emitters(self, emitters: dict[int, dict[str, Any]]) -> None:
        shown = dict(list(emitters.items())[-MOST_ROWS:])
        self.setSortingEnabled(False)  # or rows would move while they are filled
        for number in self._rows.keys() - shown.keys():
            self.removeRow(self._rows.pop(number)[0].row())
        for number, emitter in shown.items():
            if number not in self._rows:
                self._add_row(number)
            for cell, column in zip(self._rows[number], COLUMNS.values(), strict=True):
                text, cell.key = column(emitter)
                cell.setText(text)
        self.setSortingEnabled(True)

    def _add_row(self, number: int) -> None:
        self._rows[number] = [_Cell() for _ in COLUMNS]
        self.insertRow(self.rowCount())
        for column, cell in enumerate(self._rows[number]):
            cell.emitter = number
            cell.setTextAlignment(QtCore.Qt.AlignmentFlag.AlignCenter)
            self.setItem(self.rowCount() - 1, column, cell)

    def choose(self, number: int | None) -> None:
        if number in self._rows:
            self.setCurrentItem(self._rows[number][0])
