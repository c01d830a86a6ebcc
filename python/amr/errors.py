"""The one error that users are meant to see, and the words for all others."""

from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_CAUSE = 200  # characters
# What Python raises when parsed data has another shape or type than the code expects.
MISSHAPEN = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class AmrError(ValueError):
    """Bad input or configuration. The message is one line that gives the value and the remedy."""


def cause(error: BaseException) -> str:
    """Any exception as one line."""
    text = str(error).strip()
    if "CUDA out of memory" in text or "CUDA error: out of memory" in text:
        return "the GPU is out of memory; free some, or give --device cpu"
    if isinstance(error, MemoryError) or "can't allocate memory" in text:
        return "out of memory; give a smaller input"
    if isinstance(error, AmrError | OSError):
        return " ".join(text.splitlines())
    if "Traceback of TorchScript" in text:
        return text.rpartition("\n")[2][:LONGEST_CAUSE]
    return " ".join(f"{type(error).__name__}: {text}".split())[:LONGEST_CAUSE]


@contextmanager
def refusing(complaint: str, *others: type[Exception]) -> Iterator[None]:
    """Turn what the block raises over a file's contents into `complaint` and its cause."""
    expected: tuple[type[Exception], ...] = (*MISSHAPEN, MemoryError, *others)
    try:
        yield
    except AmrError:
        raise
    except expected as error:
        raise AmrError(f"{complaint} ({cause(error)})") from error
