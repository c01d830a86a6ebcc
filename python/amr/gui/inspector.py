"""What `inspect` shows of one signal, with buttons to listen to it and to save it."""

import io
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PyQt5 import QtCore, QtGui, QtWidgets

from gnuradio import audio, blocks, gr

from ..demod.audio import AUDIO_RATE
from ..demod.audio import audio as demodulated
from ..dsp.cutter import Piece
from ..errors import AmrError, cause
from ..inference.inspection import inspect_signal
from ..io.evidence_text import heading, rows
from ..io.samples import Samples
from ..io.signal_files import write_audio, write_sigmf
from ..io.text import Report

POLL_MS, LOUDNESS, FACTS_WIDTH = 30, 0.5, 330


def _cut(samples: Samples, signal: Report) -> Piece:
    if (cut := samples.cut(signal)) is None:
        raise AmrError("Its samples are no longer held. Pause keeps those that are in view.")
    return cut


def _evidence(cut: Piece) -> tuple[str, bytes]:
    """In words, and as a PNG picture."""
    from ..io.evidence_figure import evidence_figure  # it needs matplotlib

    inspection, picture = inspect_signal(cut), io.BytesIO()
    evidence_figure(inspection).savefig(picture, format="png", dpi=100)
    return "\n".join(f"{name}: {text}" for name, text in rows(inspection.result)), picture.getvalue()


def _sound(cut: Piece) -> np.ndarray:
    sound = np.concatenate(list(demodulated(cut)))
    return sound * (LOUDNESS / (np.abs(sound).max() or 1))


def _plain_label() -> QtWidgets.QLabel:
    label = QtWidgets.QLabel()
    label.setTextFormat(QtCore.Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(QtCore.Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setWordWrap(True)
    return label


class Inspector(QtWidgets.QDialog):
    """Its work is done on another thread, so that the waterfall keeps moving."""

    def __init__(self, parent: QtWidgets.QWidget) -> None:
        super().__init__(parent)
        self._worker, self._steps = ThreadPoolExecutor(1), list[tuple[Future[Any], Callable[[Any], None]]]()
        self._cut: Piece | None = None
        self._player: Any = None
        self.facts, self.message, self.picture = _plain_label(), _plain_label(), QtWidgets.QLabel()
        self.facts.setFixedWidth(FACTS_WIDTH)
        self.facts.setAlignment(QtCore.Qt.AlignmentFlag.AlignTop)
        self.picture.setScaledContents(True)
        self.picture.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Ignored)
        actions = {
            "Listen": self._listen,
            "Save IQ…": lambda: self._save(write_sigmf),
            "Save audio…": lambda: self._save(write_audio),
        }
        self.buttons = {name: QtWidgets.QPushButton(name) for name in actions}
        above, below, whole = QtWidgets.QHBoxLayout(), QtWidgets.QHBoxLayout(), QtWidgets.QVBoxLayout(self)
        above.addWidget(self.facts)
        above.addWidget(self.picture, 1)
        for name, button in self.buttons.items():
            button.clicked.connect(actions[name])
            below.addWidget(button)
        below.addWidget(self.message, 1)
        whole.addLayout(above, 1)
        whole.addLayout(below)
        self.resize(1300, 580)
        self.finished.connect(self._silence)
        self._timer = QtCore.QTimer(self)
        self._timer.timeout.connect(self._poll)
        self._timer.start(POLL_MS)

    @property
    def is_busy(self) -> bool:
        return bool(self._steps)

    def inspect(self, signal: Report, samples: Samples) -> None:
        for future, _ in self._steps:
            future.cancel()
        self._steps = []
        self._silence()
        self._take_cut(None)
        self.setWindowTitle(heading(signal))
        self.facts.clear()
        self.picture.clear()
        self._start("Cutting it out…", self._take_cut, _cut, samples, signal)
        self.show()
        self.raise_()

    def _start(self, message: str, then: Callable[[Any], None], job: Callable[..., Any], *arguments: Any) -> None:
        self.message.setText(message)
        self._steps.append((self._worker.submit(job, *arguments), then))

    def _poll(self) -> None:
        while self._steps and self._steps[0][0].done():
            future, then = self._steps.pop(0)
            self.message.clear()
            try:
                then(future.result())
            except Exception as error:  # PyQt would abort the whole program
                self.message.setText(cause(error))

    def _take_cut(self, cut: Piece | None) -> None:
        self._cut = cut
        for button in self.buttons.values():
            button.setEnabled(cut is not None)
        if cut:
            self._start("Measuring…", self._show_evidence, _evidence, cut)

    def _show_evidence(self, evidence: tuple[str, bytes]) -> None:
        self.facts.setText(evidence[0])
        self.picture.setPixmap(QtGui.QPixmap.fromImage(QtGui.QImage.fromData(evidence[1])))

    def _listen(self) -> None:
        self._start("Demodulating…", self._play, _sound, self._cut)

    def _play(self, sound: np.ndarray) -> None:
        self._silence()
        try:
            player = gr.top_block()
            player.connect(blocks.vector_source_f(sound), audio.sink(AUDIO_RATE))
            player.start()
        except RuntimeError as error:
            raise AmrError(f"No sound card would play it ({error}). Save audio writes it as WAV.") from error
        self._player = player
        self.message.setText(f"Playing {len(sound) / AUDIO_RATE:.2g} s")

    def _silence(self) -> None:
        if self._player:
            self._player.stop()
            self._player.wait()
        self._player = None

    def _save(self, write: Callable[[Piece, Path], Path]) -> None:
        if folder := QtWidgets.QFileDialog.getExistingDirectory(self, "Save in which folder?"):
            self._start("Saving…", lambda path: self.message.setText(f"Saved {path}"), write, self._cut, Path(folder))
