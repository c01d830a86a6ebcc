import re

import numpy as np
import pytest
from radio import fsk, noise, placed, tone
from system_waveforms import transmission

from gnuradio.amr.io.clipping import clipped_samples
from gnuradio.amr.systems.catalogue import SHIPPED, read


def test_the_page_stands_alone_and_keeps_a_name_as_text(command, band, tmp_path):
    pytest.importorskip("matplotlib")
    band.tofile(path := tmp_path / "<script>.cf32")
    status, results, _ = command("inspect", path, "--rate", "1M", "-o", tmp_path / "page.html")
    assert status == 0 and [result["label"] for result in results] == ["QPSK", "2FSK", "OOK"]
    assert results[0]["details"] == pytest.approx({"roll_off": 0.35, "evm_db": -21.3, "clipped": False}, rel=0.08)
    assert all(len(result["runners_up"]) == 3 and result["bursts"]["count"] >= 1 for result in results)
    page = (tmp_path / "page.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and "±15" in page
    assert [source[:22] for source in re.findall('src="([^"]*)', page)] == ["data:image/png;base64,"] * 3
    assert command("inspect", path, "--rate", "1M", "-o", tmp_path / "page.html")[0] == 1


def test_a_system_has_its_evidence_and_a_look_alike_only_candidates(rng, command, tmp_path):
    dmr, rate = transmission(rng, read(SHIPPED)["DMR"][0])
    count, other = 20_000, fsk(rng, 8000, round(rate / 4800), 0.27, 4)
    band = noise(rng, count) + placed(dmr, -0.25, 0.25, 25, 2000, count) + placed(other, 0.25, 0.3, 28, 9000, count)
    (band.view(float) * 12).round().clip(-127, 127).astype(np.int8).tofile(tmp_path / "band.cs8")
    _, (known, unknown), _ = command("inspect", tmp_path / "band.cs8", "--rate", rate, "--where", "tones=4")
    assert (known["system"], known["decoder"], known["candidates"]) == ("DMR", "dsd-fme", [])
    assert "2 sync words" in known["evidence"]
    assert unknown["system"] is None and {"DMR", "P25"} <= set(unknown["candidates"])
    assert not known["details"]["clipped"] and unknown["details"]["clipped"]


def test_only_a_pile_at_the_extreme_is_clipping(rng):
    loud = (tone(50_000, 0.0123) * 100 + noise(rng, 50_000) / 3).view(float)
    unclipped, clipped = (values.round().astype(np.float32).view(np.complex64) for values in (loud, loud.clip(-90, 90)))
    assert len(clipped_samples(unclipped)) == 0 and len(clipped_samples(clipped)) > 10_000
    assert len(clipped_samples(tone(50_000, 0.25).astype(np.complex64))) == 0
