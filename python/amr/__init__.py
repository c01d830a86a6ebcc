"""Find the signals in IQ samples and name their modulation.

Names load on first use: GRC imports every block at start-up, and training hosts may lack GNU Radio.
"""

import ctypes
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

# pip's torch would load the system's C++ library, which is too old for conda's GNU Radio. The first one loaded stays.
_CONDA_LIBRARY = Path(sys.base_prefix, "lib/libstdc++.so.6")
if Path(sys.base_prefix, "conda-meta").is_dir() and _CONDA_LIBRARY.exists() and "torch" not in sys.modules:
    ctypes.CDLL(str(_CONDA_LIBRARY))

_HOMES = {
    "signal_detector": ".blocks.signal_detector",
    "param_extract": ".blocks.param_extract",
    "hybrid_classifier": ".blocks.hybrid_classifier",
    "dualbranch_classifier": ".blocks.dualbranch_classifier",
    "scanner": ".blocks.scanner",
    "recording_source": ".blocks.recording_source",
    "waterfall": ".blocks.waterfall",
    "zmq_sink": ".blocks.zmq_sink",
    "result_filter": ".blocks.result_filter",
    "signal_extractor": ".blocks.signal_extractor",
    "scan": ".inference.scan",
    "extract": ".inference.extract",
    "load_model": ".inference.load",
    "AmrError": ".errors",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
