#!/usr/bin/env python3
"""Name signals as they arrive from a radio or a recording. This is `gr_amr live`."""

import os
import sys
from pathlib import Path

try:
    from gnuradio.amr.cli.main import main
except ModuleNotFoundError:
    checkout = Path(__file__).resolve().parents[1] / "run"
    if not checkout.exists():
        raise
    os.execv(checkout, [str(checkout), "live", *sys.argv[1:]])

sys.exit(main(["live", *sys.argv[1:]]))
