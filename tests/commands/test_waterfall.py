import os

import numpy as np
import pytest

from gnuradio import amr, gr
from gnuradio.amr.gui.history import MOST_ENDED, ROWS, History

QtWidgets = pytest.importorskip("PyQt5.QtWidgets")


@pytest.fixture(scope="module")
def application():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return QtWidgets.QApplication.instance() or QtWidgets.QApplication([])


@pytest.mark.parametrize("most_items", [20_000, 10_000_000])
def test_boxes_lie_on_their_signals_and_labels_stay_text(application, recording, most_items):
    source, scanner, display = amr.recording_source(recording, 1e6, 433e6), amr.scanner(), amr.waterfall(seconds=0.5)
    graph = gr.top_block()
    graph.connect(source, scanner)
    graph.connect(source, display)
    graph.msg_connect(scanner, "result", display, "result")
    graph.run(most_items)
    window = display.widget
    window.redraw()
    assert display.error is None
    assert sorted(window.table.item(row, 7).text() for row in range(window.table.rowCount())) == ["2FSK", "OOK", "QPSK"]

    (strip,) = display.history.snapshot().strips
    box = next(box.rect() for box, caption in window.boxes if caption.textItem.toPlainText() == "2FSK")
    frequencies = strip.center_freq + np.linspace(-0.5, 0.5, 1024, endpoint=False) * strip.sample_rate
    power = np.array(strip.rows)[:, (frequencies > box.left()) & (frequencies < box.right())].max(axis=1)
    lit = np.linspace(strip.start, strip.end, len(power))[power > np.median(power) + 10]
    assert (lit[0], lit[-1]) == pytest.approx((box.top(), box.bottom()), abs=0.004)

    display.history.add_result({**display.history.snapshot().signals[0], "signal_id": 9, "label": "<b>x</b>"})
    window.redraw()
    assert "<b>x</b>" in [caption.textItem.toPlainText() for _, caption in window.boxes]


def test_the_history_keeps_time_across_retunes_and_stays_bounded(band):
    history = History(seconds=1)
    for step in range(10):
        history.add_samples(band, step / 2, 1e6, 1e8 + step * 1e6)
    history.add_samples(np.full(5000, np.nan, np.complex64), 4.9, 1e6, 109e6)
    for number in range(2 * MOST_ENDED):
        history.add_result({"signal_id": number, "final": True})
    snapshot = history.snapshot()
    assert [(strip.center_freq, round(strip.start, 2)) for strip in snapshot.strips] == [(108e6, 4.0), (109e6, 4.5)]
    assert all(len(strip.rows) <= ROWS and np.isfinite(strip.rows).all() for strip in snapshot.strips)
    assert len(snapshot.signals) == MOST_ENDED


@pytest.mark.parametrize("settings", [{"seconds": 0}, {"sample_rate": -1}, {"center_freq": np.nan}])
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(amr.AmrError, match=next(iter(settings))):
        amr.waterfall(**settings)


def test_live_shows_a_window(application, command, recording):
    status, results, _ = command("live", recording, "--rate", "1M", "--gui", "--duration", 0.4)
    assert status == 0 and sorted(result["label"] for result in results if result["final"]) == ["2FSK", "OOK", "QPSK"]
