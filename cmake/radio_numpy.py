"""Tells the wheel's build which NumPy to require.

GNU Radio's bindings work only with the major version that they were built against. Left free, pip would replace it to
suit the newest SciPy.
"""

import subprocess
import sys
from collections.abc import Mapping
from typing import Any


def dynamic_metadata(settings: Mapping[str, Any], project: Mapping[str, Any]) -> dict[str, list[str]]:
    # The interpreter under any venv is GNU Radio's, and -I takes it out of pip's isolated build environment.
    python = getattr(sys, "_base_executable", sys.executable)
    found = subprocess.run(
        [python, "-I", "-c", "import numpy; print(numpy.__version__)"], capture_output=True, text=True
    )
    if found.returncode:
        sys.exit(
            f"{python} has no NumPy, so it is not GNU Radio's interpreter. Make a venv from the one that is, "
            "such as: /usr/bin/python3 -m venv --system-site-packages ~/amr"
        )
    return {"dependencies": [f"numpy=={found.stdout.split('.')[0]}.*"]}
