"""The window, driven by the mouse and the keyboard. It needs no screen; under Xvfb, set QT_QPA_PLATFORM=xcb."""

import gzip
import os

import numpy as np
import pytest
from radio import noise, tone
from scipy.io import wavfile

from gnuradio import amr, blocks, gr
from gnuradio.amr.dsp.cutter import Stretch
from gnuradio.amr.io import samples as stored
from gnuradio.amr.io.captions import Box, place
from gnuradio.amr.io.recording import open_recording
from gnuradio.amr.io.samples import RecentSamples, RecordingSamples

QtCore, QtGui, QtTest, QtWidgets = (
    pytest.importorskip(f"PyQt5.Qt{name}") for name in ("Core", "Gui", "Test", "Widgets")
)
Qt, QTest = QtCore.Qt, QtTest.QTest
pytest.importorskip("pyqtgraph")  # after PyQt5, or it may choose another Qt


@pytest.fixture(scope="module")
def application():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    return QtWidgets.QApplication.instance() or QtWidgets.QApplication([])


@pytest.fixture(scope="module")
def results(band):
    return amr.scan(band, 1e6, center_freq=433e6)


@pytest.fixture
def show(application):
    def shown(samples, seconds, results=()):
        from gnuradio.amr.gui.window import Window

        windows.append(window := Window(samples, seconds))
        for result in results:
            window.history.add_result(result)
        window.resize(1100, 800)
        window.show()
        application.processEvents()
        window.redraw()
        return window

    windows = []
    yield shown
    for window in windows:
        window.close()
        window.deleteLater()


@pytest.fixture
def window(show, recording, results):
    return show(RecordingSamples(open_recording(recording, 1e6, 433e6)), 0.4, results)


def column(window, heading):
    table = window.table
    (index,) = [each for each in range(table.columnCount()) if table.horizontalHeaderItem(each).text() == heading]
    return [table.item(row, index).text() for row in range(table.rowCount())]


def pixel(window, frequency, time):
    return window.plots.mapFromScene(window.plots.waterfall.vb.mapViewToScene(QtCore.QPointF(frequency, time)))


def wait_until(condition):
    while not condition():
        QTest.qWait(10)


@pytest.mark.parametrize("most_items", [20_000, 10_000_000])
def test_the_blocks_boxes_lie_on_their_signals_and_labels_stay_text(application, recording, results, most_items):
    source, scanner, display = amr.recording_source(recording, 1e6, 433e6), amr.scanner(), amr.waterfall(seconds=0.5)
    graph, window = gr.top_block(), display.widget
    graph.connect(source, scanner)
    graph.connect(source, display)
    graph.msg_connect(scanner, "result", display, "result")
    graph.run(most_items)
    window.history.add_result({**results[1], "frequency": 432.9e6, "label": "<b>x</b>", "system": "DMR"})
    window.resize(1100, 800)
    window.show()
    application.processEvents()
    window.redraw()
    window.close()
    assert display.error is None and "The stream has ended" in window.status.text()
    assert (column(window, "label"), column(window, "system")[1]) == (["QPSK", "<b>x</b>", "2FSK", "OOK"], "DMR")

    overlay, picture = window.plots.overlay, window.plots.image.image[::-1]
    assert sorted(text for _, text, _ in overlay.labels) == ["2FSK", "<b>x</b> (DMR)", "OOK", "QPSK"]
    (box,) = [box for box, signal, _ in overlay.boxes if signal["label"] == "2FSK"]
    left, right = (round(edge / overlay.width() * picture.shape[1]) for edge in (box.left, box.right))
    power = picture[:, left:right].max(axis=1)
    lit = np.flatnonzero(power > (int(power.max()) + np.median(power)) / 2) / len(power) * overlay.height()
    assert (lit[0], lit[-1]) == pytest.approx((box.top + 3, box.bottom - 3), abs=3)


def test_labels_touch_their_own_box_and_nothing_else(rng):
    corners = np.column_stack([np.arange(60) * 16.0, rng.uniform(0, 300, 60)])
    boxes = [Box(x, y, x + rng.uniform(6, 14), y + rng.uniform(8, 200)) for x, y in corners]
    captions = place(boxes, [(index, 40, 14) for index in range(60)], Box(0, 0, 1000, 500), 100)
    labels = [
        QtCore.QRectF(each.x - width / 2, each.y - height / 2, width, height)
        for each in captions
        for width, height in [(14, 40) if each.is_upright else (40, 14)]
    ]
    rectangles = [QtCore.QRectF(box.left, box.top, box.right - box.left, box.bottom - box.top) for box in boxes]
    assert len(labels) > 50
    for each, label in zip(captions, labels, strict=True):
        assert label.adjusted(-1, -1, 1, 1).intersects(rectangles[each.box])
        assert {index for index, box in enumerate(rectangles) if label.adjusted(4, 4, -4, -4).intersects(box)} <= {
            each.box
        }
        assert sum(map(label.intersects, labels)) == 1


def test_the_wheel_parts_two_carriers_and_the_scale_is_true(show, application, rng):
    samples, count = RecentSamples(2), 1_000_000
    band = 0.01 * noise(rng, count) + 0.1 * (tone(count, 0.1) + tone(count, 0.1003))
    samples.add(Stretch(band.astype(np.complex64), 0.0, 1e6, 0.0))
    window = show(samples, 1.0)

    def peaks():
        frequencies, levels = window.plots.trace.getData()
        assert np.median(levels) == pytest.approx(-100, abs=1.5)  # 10⁻⁴ of full scale in 1 MHz
        return frequencies[1:][np.diff((levels > levels.max() - 6).astype(int)) > 0]

    assert len(peaks()) == 1
    at = QtCore.QPointF(pixel(window, 1e5, 0.5))
    for _ in range(12):
        turn = (QtCore.QPoint(), QtCore.QPoint(0, 120), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
        application.sendEvent(window.plots.viewport(), QtGui.QWheelEvent(at, at, *turn))
    window.redraw()
    assert peaks() == pytest.approx([100_000, 100_300], abs=100)
    QTest.mouseClick(window.whole_band, Qt.LeftButton)
    window.redraw()
    assert len(peaks()) == 1


def test_a_recording_loops_pauses_seeks_and_says_when_it_has_ended(window):
    wait_until(lambda: "playing it again" in window.status.text())
    QTest.mouseClick(window.pause, Qt.LeftButton)
    for key, is_on in ((Qt.Key_Home, False), (Qt.Key_PageUp, False), (Qt.Key_PageUp, False), (Qt.Key_PageUp, True)):
        QTest.keyClick(window.slider, key)
        window.playback.advance(1)
        window.redraw()
        frequencies, levels = window.plots.trace.getData()
        assert (levels[np.abs(frequencies - 433.1e6) < 2e4].max() > np.median(levels) + 15) == is_on  # the 2FSK burst
    assert window.status.text().startswith("Paused   ·   0.1 s of 0.4 s")
    QTest.keyClick(window.loop, Qt.Key_Space)
    QTest.mouseClick(window.pause, Qt.LeftButton)
    wait_until(lambda: window.status.text().startswith("The recording has ended   ·   0.4 s"))


def test_a_paused_stream_keeps_its_samples(show, band, results):
    samples = RecentSamples(0.4)
    samples.add(Stretch(band, 0.0, 1e6, 433e6))
    window = show(samples, 0.4, results)
    QTest.mouseClick(window.pause, Qt.LeftButton)
    for step in (1, 2):
        samples.add(Stretch(band * 0, 0.4 * step, 1e6, 434e6))
    window.redraw()
    assert len(window.plots.overlay.boxes) == 3 and window.playback.samples.cut(results[1]).samples.any()
    QTest.mouseClick(window.pause, Qt.LeftButton)
    window.redraw()
    assert window.plots.overlay.boxes == [] and window.plots.waterfall.viewRange()[0] == [433.5e6, 434.5e6]
    QTest.mouseClick(window.table.viewport(), Qt.LeftButton, pos=QtCore.QPoint(5, 5))
    wait_until(lambda: not window.inspector.is_busy)
    assert "no longer held" in window.inspector.message.text()


def test_the_list_has_a_row_for_each_emitter_and_sorts_by_number(window, results):
    for number in range(1, 12):
        window.history.add_result({**results[1], "start": results[1]["start"] + 2 * number, "signal_id": 9 + number})
    window.history.add_result({**results[2], "start": 7.0, "signal_id": 30})
    window.redraw()
    heading = window.table.horizontalHeader()
    for counts in (["1", "2", "12"], ["12", "2", "1"]):
        QTest.mouseClick(heading.viewport(), Qt.LeftButton, pos=QtCore.QPoint(heading.sectionPosition(3) + 20, 5))
        assert column(window, "count") == counts
    assert column(window, "period") == ["2.000 s", "-", "-"]


def test_a_click_inspects_a_signal_which_can_be_heard_and_saved(window, tmp_path, monkeypatch):
    from gnuradio.amr.gui import inspector

    speaker, view = blocks.vector_sink_f(), window.inspector
    monkeypatch.setattr(inspector.audio, "sink", lambda rate: speaker)
    monkeypatch.setattr(QtWidgets.QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    QTest.mouseClick(window.plots.viewport(), Qt.LeftButton, pos=pixel(window, 433.1e6, 0.13))
    wait_until(lambda: not view.is_busy)
    assert "symbol rate: 20 kBd" in view.facts.text() and view.picture.pixmap().width() > 500
    assert view.isVisible() and column(window, "label")[window.table.currentRow()] == "2FSK"
    for button in view.buttons.values():
        QTest.mouseClick(button, Qt.LeftButton)
    wait_until(lambda: not view.is_busy and len(speaker.data()) > 0.06 * 48000)
    view.close()
    (kept,), (sound,) = tmp_path.glob("*.sigmf-meta"), tmp_path.glob("*.wav")
    assert open_recording(kept).center_freq == pytest.approx(433.1e6, abs=2e3)
    assert np.corrcoef(wavfile.read(sound)[1][:2800], speaker.data()[:2800])[0, 1] > 0.99


@pytest.mark.parametrize("name", ["a.wav", "a.cf32.gz"])
def test_any_part_of_a_recording_is_as_the_scan_had_it(tmp_path, rng, monkeypatch, name):
    monkeypatch.setattr(stored, "BLOCK", 4096)
    wavfile.write(tmp_path / "a.wav", 8000, np.sin(np.arange(40_001) * 0.9).astype(np.float32))
    (tmp_path / "a.cf32.gz").write_bytes(gzip.compress(noise(rng, 20_000).astype(np.complex64).tobytes()))
    recording = open_recording(tmp_path / name, None if name == "a.wav" else 4000, swap_iq=True)
    whole, samples = np.concatenate(list(recording.chunks())), RecordingSamples(recording)
    for first in (15_001, 3000, 0, 19_000):
        part = samples.read(first / 4000, first / 4000 + 1, first / 4000).samples[: len(whole) - first]
        np.testing.assert_allclose(part, whole[first : first + 4000], atol=2e-3)


@pytest.mark.parametrize("settings", [{"seconds": 0}, {"sample_rate": -1}, {"center_freq": np.nan}])
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(amr.AmrError, match=next(iter(settings))):
        amr.waterfall(**settings)


def test_live_plays_a_recording_until_its_window_is_closed_and_reports_it_once(application, command, recording):
    def close_when_looping():
        for window in application.topLevelWidgets():
            if (
                window.windowTitle().startswith("band.cf32")
                and "again" in window.status.text()
                and window.scanned is None
            ):
                listed[:] = column(window, "label")
                window.close() if len(listed) == 3 else None

    timer, listed = QtCore.QTimer(), []
    timer.timeout.connect(close_when_looping)
    timer.start(20)
    status, results, _ = command("live", recording, "--rate", "1M", "--gui")
    timer.stop()
    assert status == 0 and sorted(result["label"] for result in results if result["final"]) == sorted(listed)
