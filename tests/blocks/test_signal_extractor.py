import json

import numpy as np
import pmt
import pytest
from radio import fsk, noise, placed, tone

from gnuradio import amr, blocks, gr
from gnuradio.amr.blocks import signal_extractor
from gnuradio.amr.io import late_cuts

RATE, COUNT, FIRST, LENGTH = 1e6, 300_000, 40_000, 220_000


@pytest.fixture(scope="module")
def sent():
    return placed(fsk(np.random.default_rng(1), LENGTH, 50, 1.5), 0, 2.7 / 50, 30)


@pytest.fixture(scope="module")
def band(sent):
    """The FSK at 100 kHz, and a carrier at −200 kHz."""
    burst = np.pad(sent, (FIRST, COUNT - FIRST - LENGTH)) * tone(COUNT, 0.1)
    return (noise(np.random.default_rng(2), COUNT) + burst + tone(COUNT, -0.2)).astype(np.complex64)


def pdus_of(band, block, *most_items):
    graph, store = gr.top_block(), blocks.message_debug()
    graph.connect(blocks.vector_source_c(band), block)
    graph.msg_connect(block, "pdus", store, "store")
    graph.run(*most_items)
    assert block.error is None
    messages = [store.get_message(index) for index in range(store.num_messages())]
    port = pmt.intern("store")
    messages += [store.delete_head_nowait(port) for _ in range(store.nmsgs(port))]
    return [
        (pmt.to_python(pmt.car(message)), np.array(pmt.c32vector_elements(pmt.cdr(message)))) for message in messages
    ]


def likeness(meta, samples, sent):
    """Of a cut at the input's own rate to what was sent, over all of that."""
    first = FIRST - round(meta["cut_start"] * RATE)
    assert first > 0
    got = samples[first : first + LENGTH] * tone(LENGTH, (meta["center_freq"] - 433.1e6) / RATE)
    return abs(np.vdot(sent, got)) / np.linalg.norm(sent) / np.linalg.norm(got)


def test_a_matching_signal_comes_whole_whatever_the_chunk_size(band, sent, tmp_path):
    block = amr.signal_extractor(RATE, 433e6, "label=2FSK", out_rate=RATE, folder=tmp_path / "cuts")
    ((meta, samples),) = pdus_of(band, block)
    assert (meta["label"], meta["final"], meta["last"], meta["offset"]) == ("2FSK", True, True, 0)
    assert likeness(meta, samples, sent) > 0.99
    (path,) = (tmp_path / "cuts").glob("*.sigmf-meta")
    assert json.loads(path.read_text())["global"]["core:sample_rate"] == RATE
    assert np.array_equal(np.fromfile(path.with_suffix(".sigmf-data"), np.complex64), samples)
    ((_, again),) = pdus_of(band, block, 3000)
    assert np.abs(again - samples).max() < 1e-3


def test_a_signal_that_outlasts_the_memory_comes_in_parts_with_none_lost(band, sent, monkeypatch):
    monkeypatch.setattr(late_cuts, "KEPT", 200_000)
    monkeypatch.setattr(signal_extractor, "LONGEST_PDU", 100_000)
    parts = pdus_of(band, amr.signal_extractor(RATE, 433e6, "bandwidth>10k", out_rate=RATE), 4000)
    assert [(meta["offset"], meta["last"]) for meta, _ in parts] == [(0, False), (100_000, False), (200_000, True)]
    assert likeness(parts[-1][0], np.concatenate([samples for _, samples in parts]), sent) > 0.99


def test_a_signal_at_the_end_of_the_stream_is_cut_too(band):
    ((meta, samples),) = pdus_of(band[:100_000], amr.signal_extractor(RATE, rule="label=carrier"))
    assert meta["center_freq"] == pytest.approx(-200e3, abs=20)
    assert len(samples) / meta["sample_rate"] == pytest.approx(0.1, rel=0.05)


@pytest.mark.parametrize(("setting", "words"), [({"rule": "colour=red"}, "colour"), ({"out_rate": -1}, "output rate")])
def test_bad_configuration_is_refused(setting, words):
    with pytest.raises(amr.AmrError, match=words):
        amr.signal_extractor(**setting)
