"""Keeping a Python block alive while a flowgraph holds it.

GNU Radio's flowgraph owns only the C++ half of a Python block, and crashes if it calls the Python half after that has
been collected. That happens to a block that is made within the call to `connect`.
"""

from typing import Any, ClassVar

from .. import amr_python


class HeldByFlowgraph:
    """A base for Python blocks, before GNU Radio's own."""

    gateway: Any
    _orphans: ClassVar[list["HeldByFlowgraph"]] = []  # that only a flowgraph still refers to

    def __new__(cls, *_: Any, **__: Any) -> Any:
        for orphan in [orphan for orphan in cls._orphans if not amr_python.is_connected(orphan.gateway)]:
            cls._orphans.remove(orphan)
        return super().__new__(cls)

    def __del__(self, is_connected: Any = amr_python.is_connected) -> None:  # modules may be gone at exit
        if "gateway" in vars(self) and is_connected(self.gateway):
            self._orphans.append(self)
