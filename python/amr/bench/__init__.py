"""What `gr_amr bench` measures. Every speed stands beside a baseline from the same run."""

from importlib import import_module
from typing import Any

# Each is a function (folder, scale) -> rows, of its name, in the module named here.
BENCHMARKS = {
    "dualbranch": "classifiers",
    "hybrid": "classifiers",
    "parameters": "classifiers",
    "scanner": "scanning",
    "crowds": "scanning",
    "readers": "scanning",
    "latency": "delays",
    "memory": "footprint",
    "generation": "training",
    "training": "training",
    "cuda": "cuda",
}


def benchmark(name: str) -> Any:
    return getattr(import_module(f".{BENCHMARKS[name]}", __package__), name)
