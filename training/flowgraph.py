"""Running an array through a chain of GNU Radio blocks."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gnuradio import blocks, gr


def run_chain(source: np.ndarray, chain: Sequence[Any]) -> np.ndarray:
    """The complex output of `chain` for `source`, whose type is the one that the first block takes."""
    # Files, because vector sources and sinks convert each sample to a Python object.
    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder, "in"), Path(folder, "out")
        source.tofile(given)
        graph, sink = gr.top_block(), blocks.file_sink(gr.sizeof_gr_complex, str(made))
        graph.connect(blocks.file_source(source.itemsize, str(given)), *chain, sink)
        graph.run()
        sink.close()
        return np.fromfile(made, np.complex64)
