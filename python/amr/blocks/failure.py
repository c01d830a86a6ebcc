"""How a Python block fails. An exception that reached the scheduler would end its thread, and could hang the rest."""

from typing import Any

from gnuradio import gr

from ..errors import cause

WORK_DONE = -1


def fail(block: Any, error: Exception, quietly: bool = False) -> int:
    """Keep `error` in the block and log it. The result is for `work` to return."""
    block.error = error
    if not quietly and block.log_level() not in ("critical", "off"):
        gr.logger(block.name()).error(cause(error))
    return WORK_DONE
