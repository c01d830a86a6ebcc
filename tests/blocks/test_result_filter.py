import time

import pmt
import pytest
from radio import three_signals

from gnuradio import amr, blocks, filter, gr


def result(number, frequency, label="FM", power_db=-30.0, final=False):
    return {"signal_id": number, "frequency": frequency, "label": label, "power_db": power_db, "final": final}


def sifted(block, results):
    """What each output sends."""
    graph, stores = gr.top_block(), {port: blocks.message_debug() for port in ("result", "freq")}
    for port, store in stores.items():
        graph.msg_connect(block, port, store, "store")
    graph.start()
    graph.stop()
    graph.wait()
    for one in results:
        block.handle(pmt.to_pmt(one))
    assert block.error is None
    port = pmt.intern("store")
    return [
        [pmt.to_python(store.delete_head_nowait(port)) for _ in range(store.nmsgs(port))] for store in stores.values()
    ]


def test_a_signal_that_has_met_the_rule_is_passed_to_its_end():
    results = [
        result(0, 1e3, "AM"),
        result(1, 2e3),
        result(1, 2e3, "2FSK", final=True),
        result(0, 1e3, "AM", final=True),
    ]
    assert sifted(amr.result_filter("label=FM"), results)[0] == results[1:3]


def test_freq_stays_on_one_signal_and_then_moves_to_the_strongest_other():
    results = [result(0, 101e3), result(1, 102e3, power_db=-20), result(2, 103e3, power_db=-10), result(0, 101e3)]
    results += [result(number, 0, final=True) for number in (0, 1, 2)]
    assert sifted(amr.result_filter("label=FM", 100e3), results)[1] == [("freq", 1e3), ("freq", 3e3)]


def test_it_tunes_the_stock_channel_filter(rng):
    graph, scanner, chosen = gr.top_block(), amr.scanner(1e6, 100e6), amr.result_filter("label=QPSK", 100e6)
    source, tuner = blocks.vector_source_c(three_signals(rng), True), filter.freq_xlating_fir_filter_ccf(8, [1], 0, 1e6)
    graph.connect(source, scanner)
    graph.connect(source, tuner, blocks.null_sink(gr.sizeof_gr_complex))
    graph.msg_connect(scanner, "result", chosen, "result")
    graph.msg_connect(chosen, "freq", tuner, "freq")
    graph.start()
    deadline = time.monotonic() + 60
    while not tuner.center_freq() and time.monotonic() < deadline:
        time.sleep(0.01)
    graph.stop()
    graph.wait()
    assert tuner.center_freq() == pytest.approx(-300e3, abs=2e3)


def test_every_result_of_a_recording_gets_through_before_the_flowgraph_ends(rng):
    graph, scanner, first, last = gr.top_block(), amr.scanner(), amr.result_filter("final=true"), amr.result_filter()
    labels = []
    last._take = lambda one: labels.append(one["label"])
    graph.connect(blocks.vector_source_c(three_signals(rng)), scanner)
    graph.msg_connect(scanner, "result", first, "result")
    graph.msg_connect(first, "result", last, "result")
    graph.run()
    assert sorted(labels) == ["2FSK", "OOK", "QPSK"]


@pytest.mark.parametrize(("setting", "message"), [({"rule": "snr>1"}, "no key"), ({"center_freq": "1M"}, "'1M'")])
def test_bad_configuration_gives_the_value_and_the_remedy(setting, message):
    with pytest.raises(amr.AmrError, match=message):
        amr.result_filter(**setting)
