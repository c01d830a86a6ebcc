import json
import re
import shlex
from pathlib import Path

import pytest
import torch

from gnuradio import amr

TUTORIAL = Path(__file__).parents[2] / "docs/adapt.md"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_tutorials_commands_do_what_it_says(gr_amr, studio, tmp_path, monkeypatch):
    blocks = re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(), re.DOTALL)
    first, scan, live, annotate, second, export = (shlex.split(line)[1:] for line in "".join(blocks).splitlines())
    monkeypatch.chdir(tmp_path)
    for name, kind in {"door sensor": "eight tones", "weather station": "five phases"}.items():
        studio.fill(Path("labelled", name), kind, 1)
        studio.fill(Path("captures"), kind, 3)
    studio.save(Path("captures/monday.cf32"), studio.recording("eight tones"))
    studio.save(Path("captures/new.cf32"), studio.recording("amplitudes"))

    def run(words):
        status, printed = gr_amr(*words)
        assert status == 0, printed
        return printed

    assert "Of 8 unlabelled signals, 1 " in run(first)
    assert "weather station" in run(scan) and "door sensor" in run(live)
    run(annotate)
    assert "holds no labelled recordings" in gr_amr("adapt", "captures", "-o", "none")[1]

    document = json.loads(Path("captures/new.sigmf-meta").read_text())
    (box,) = document["annotations"]
    assert box["core:label"] == "unknown"
    box["core:label"] = "meter"
    Path("captures/new.sigmf-meta").write_text(json.dumps(document))
    assert re.search(r"^ +1 +1 +4 +too few  door sensor$", run(second), re.MULTILINE)
    assert [result["label"] for result in amr.scan(studio.recording("amplitudes"), 250e3, "mine.safetensors")] == [
        "meter"
    ]

    run(export)
    assert torch.jit.load("mine.pt").labels == ["door sensor", "meter", "weather station", "unknown"]
