import json

import pytest

from gnuradio.amr.cli.main import main


@pytest.mark.parametrize("name", ["dualbranch", "parameters", "scanner"])
def test_a_benchmark_gives_figures_beside_their_baselines(name, capsys):
    assert main(["bench", name, "--scale", "0.02", "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert {row["benchmark"] for row in rows} == {name}
    assert rows[0]["ratio"] == pytest.approx(rows[0]["value"] / rows[0]["baseline"])


@pytest.mark.parametrize(
    ("words", "message"), [(["speed"], "no benchmark 'speed'"), (["--scale", "0"], "--scale is 0")]
)
def test_a_bad_request_is_refused(words, message, capsys):
    assert main(["bench", *words]) == 1
    assert message in capsys.readouterr().err
