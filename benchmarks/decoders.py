"""Whether rtl_433 gets from `gr_amr extract` all that it gets from a whole recording.

./run python benchmarks/decoders.py FILE.cu8 ...

The recordings are at 250 kS/s, unless their names say otherwise.
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from gnuradio.amr.cli.main import main as gr_amr
from gnuradio.amr.io.names import read_name


def messages(paths: list[Path]) -> set[str]:
    found = set()
    for path in paths:
        printed = subprocess.run(["rtl_433", "-F", "json", "-r", path], capture_output=True, text=True).stdout
        found |= {json.dumps(json.loads(line) | {"time": None}) for line in printed.splitlines()}
    return found


def main() -> None:
    marks = []
    for path in map(Path, sys.argv[1:]):
        if not (whole := messages([path])):
            continue
        rate = str(read_name(path).sample_rate or 250e3)
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            gr_amr(["extract", str(path), "--rate", rate, "--out-rate", rate, "--out-format", "cu8", "-o", folder])
            cut = messages(sorted(Path(folder).iterdir()))
        marks.append(whole <= cut)
        print(f"{path.name:36}{len(whole & cut)} of {len(whole)} different messages", flush=True)
    print(f"{sum(marks)} of {len(marks)} recordings gave all their messages")


if __name__ == "__main__":
    main()
