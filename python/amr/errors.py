"""The one error that users are meant to see."""


class AmrError(ValueError):
    """Bad input or configuration. The message is one line that gives the value and the remedy."""
