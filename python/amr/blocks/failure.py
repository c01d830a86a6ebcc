"""How a Python block fails. An exception that reached the scheduler would abort the process."""

from typing import Any

from gnuradio import gr

from ..errors import cause

WORK_DONE = -1


def fail(block: Any, error: Exception, quietly: bool = False) -> int:
    """Keep `error` in the block and log it. The result is for `work` to return."""
    block.error = error
    if not quietly:
        gr.logger(block.name()).error(cause(error))
    return WORK_DONE
