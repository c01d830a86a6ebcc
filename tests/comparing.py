"""Comparing results, whose `details` are a dictionary within a dictionary."""

import pytest


class _Details:
    """An empty dictionary comes back from a message as None."""

    def __init__(self, details):
        self._details = pytest.approx(details or {}, rel=1e-3)

    def __eq__(self, other):
        return (other or {}) == self._details

    def __repr__(self):
        return repr(self._details)


def like(result):
    return pytest.approx({**result, "details": _Details(result["details"])}, abs=1e-4)
