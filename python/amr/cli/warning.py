"""What a command tells its user besides its results."""

import sys

from ..io.text import printable


def warn(message: object) -> None:
    print(f"gr_amr: {printable(str(message))}", file=sys.stderr)
