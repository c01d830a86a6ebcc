"""A source block for any recording that gr-amr can open."""

import numpy as np

from gnuradio import gr

from ..io.recording import Recording
from .frame_sink import WORK_DONE

BUFFER_SAMPLES = 1 << 18  # few, large calls keep Python's cost per sample small


class recording_source(gr.sync_block):
    """Plays a recording once. A read error ends it and is kept in `error`."""

    def __init__(self, recording: Recording) -> None:
        super().__init__("recording_source", None, [np.complex64])
        self.set_min_output_buffer(0, BUFFER_SAMPLES)
        self._chunks, self._waiting = recording.chunks(), np.zeros(0, np.complex64)
        self.error: Exception | None = None

    def work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        try:
            while not len(self._waiting):
                self._waiting = next(self._chunks)
        except StopIteration:
            return WORK_DONE
        except Exception as error:
            self.error = error
            return WORK_DONE
        count = min(len(self._waiting), len(output_items[0]))
        output_items[0][:count], self._waiting = self._waiting[:count], self._waiting[count:]
        return count
