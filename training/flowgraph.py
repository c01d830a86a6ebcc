"""Running an array through a chain of GNU Radio blocks."""

import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from gnuradio import blocks, gr


def run_chain(source: np.ndarray, chain: Sequence[Any]) -> np.ndarray:
    """The complex output of `chain` for `source`, whose type is the one that the first block takes."""
    # Vector sources and sinks convert each sample to a Python object. The output goes through a pipe, because a
    # file sink that finds the disk full hangs its flowgraph.
    read_end, write_end = os.pipe()
    with tempfile.NamedTemporaryFile() as given, os.fdopen(read_end, "rb") as pipe, ThreadPoolExecutor(1) as reader:
        graph, sink = gr.top_block(), blocks.file_sink(gr.sizeof_gr_complex, f"/dev/fd/{write_end}")
        os.close(write_end)
        made = reader.submit(pipe.read)
        try:
            given.write(source.tobytes())
            given.flush()
            graph.connect(blocks.file_source(source.itemsize, given.name), *chain, sink)
            graph.run()
        finally:
            sink.close()
            sink.do_update()  # which is when it really closes
        return np.frombuffer(made.result(), np.complex64).copy()
