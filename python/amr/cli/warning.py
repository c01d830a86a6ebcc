"""What a command tells its user besides its results."""

import sys
from contextlib import suppress

from ..io.text import printable


def warn(message: object) -> None:
    with suppress(OSError):  # as after `2>&1 | head`, which must not cost the other outputs
        print(f"gr_amr: {printable(str(message))}", file=sys.stderr)
