"""The most memory that a process holds while `scanner` reads a long stream."""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from gnuradio import blocks, gr

from ..blocks.scanner import scanner
from .timing import Row

STREAM_GB = (1, 10)  # at scale 1


def memory_mb(field: str = "VmHWM") -> float:
    """This process's peak, or another field of Linux's status. Elsewhere it is always the peak."""
    status = Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss starts from the parent's
        return int(status.read_text().partition(f"{field}:")[2].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # bytes on macOS


def _scan(path: str, sample_rate: float, count: int) -> None:
    graph, block = gr.top_block(), scanner(sample_rate, device="cpu")
    graph.connect(blocks.file_source(gr.sizeof_gr_complex, path, True), blocks.head(gr.sizeof_gr_complex, count), block)
    graph.run()


def memory(folder: Path, scale: float) -> Iterator[Row]:
    from .scanning import RATE, ten_signals  # the generator's memory must not count in the process that is measured

    path = folder / "ten.cf32"
    ten_signals(scale)[1].tofile(path)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    for size in STREAM_GB:
        count = int(scale * size * 1e9 / gr.sizeof_gr_complex)
        command = [sys.executable, "-m", __name__, str(path), str(RATE), str(count)]
        printed = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
        yield Row(f"peak memory of `scanner` over {scale * size:g} GB at 20 MS/s", float(printed.split()[-1]), "MB")


if __name__ == "__main__":
    _scan(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]))
    print(memory_mb())
