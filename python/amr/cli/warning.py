"""What a command tells its user besides its results."""

import os
import sys

from ..io.text import printable


def warn(message: object) -> None:
    try:
        print(f"gr_amr: {printable(str(message))}", file=sys.stderr)
    except OSError:  # as after `2>&1 | head`, which must cost neither the other outputs nor the exit status
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
