"""The detector over NumPy arrays."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from itertools import count
from typing import Any

import numpy as np

from ..detect.settings import Settings, TaggedFrame, require
from ..errors import AmrError

DEFAULTS = Settings()


def energy(signal: Mapping[str, Any]) -> float:
    """Of a tag or a result, in seconds at full scale."""
    return 10 ** (signal["power_db"] / 10) * signal["duration"]


@dataclass(frozen=True)
class Retune:
    """Put between two chunks that do not follow each other. It closes the open signals; None keeps a value."""

    center_freq: float | None = None  # Hz
    sample_rate: float | None = None  # Hz
    gap: float = 0.0  # seconds that are missing


Chunk = np.ndarray | Retune


def checked_settings(**values: Any) -> Settings:
    if unknown := values.keys() - {field.name for field in fields(Settings)}:
        raise AmrError(f"{min(unknown)} is not a detector setting")
    return Settings(**values)


class Detector:
    """Finds signals in a stream of samples, and cuts centred, resampled frames from each.

    It takes the keywords of `amr.signal_detector`, and can serve many streams in turn. The frames do not depend on
    how a stream is divided into chunks.
    """

    def __init__(self, **settings: Any) -> None:
        self.settings = checked_settings(**settings)
        self._origin, self._numbers = 0.0, count()
        self._begin(needs_history=True)

    @property
    def time(self) -> float:
        """Seconds from the start of the stream to the next sample, gaps included."""
        return self._origin + self._history.stft.sample_count / self.settings.sample_rate

    def claim_memory(self) -> None:
        """Before the first samples: takes now the pages that a running radio would stall on."""
        self._history.stft.claim_memory()

    def push(self, samples: np.ndarray) -> list[TaggedFrame]:
        """The frames that `samples` complete."""
        return self._stream.push(np.ascontiguousarray(samples, np.complex64))

    def configure(self, settings: Settings, gap: float | None = None) -> list[TaggedFrame]:
        """For the samples that follow. A new rate or frequency closes the open signals, as a `gap` in seconds does."""
        old = self.settings
        if gap is None and (settings.sample_rate, settings.center_freq) == (old.sample_rate, old.center_freq):
            self.settings = self._stream.framer.settings = settings
            return []
        require("gap", gap or 0, "0 s or more", not isinstance(gap, int | float) or gap >= 0)
        frames = self._stream.finish() if self._history.stft.sample_count else []
        self._origin, self.settings = self.time + (gap or 0), settings
        self._begin(needs_history=settings.sample_rate != old.sample_rate)
        return frames

    def finish(self, settings: Settings) -> list[TaggedFrame]:
        """Ends the stream and closes its open signals. The next stream starts with `settings`."""
        frames = self.configure(settings, gap=0)
        self._origin, self._numbers = 0.0, count()
        self._begin(needs_history=False)
        return frames

    def stream(self, chunks: Iterable[Chunk]) -> Iterator[list[TaggedFrame]]:
        """The frames that each chunk completes, then those that the end of the stream does."""
        first_settings = self.settings
        for chunk in chunks:
            if isinstance(chunk, Retune):
                changes = {name: value for name, value in vars(chunk).items() if name != "gap" and value is not None}
                yield self.configure(replace(self.settings, **changes), chunk.gap)
            else:
                yield self.push(chunk)
        yield self.finish(first_settings)

    def frames(self, samples: np.ndarray) -> list[TaggedFrame]:
        """All frames of one whole stream."""
        return [frame for batch in self.stream([samples]) for frame in batch]

    def _begin(self, needs_history: bool) -> None:
        # Not before they are needed: GRC imports every block when it starts, and torch is slow to import.
        from ..detect.history import History, bins_for
        from ..detect.stream import Stream

        if needs_history:
            self._history = History(bins_for(self.settings.sample_rate), self.settings.sample_rate)
        self._stream = Stream(self._history, self.settings, self._origin, self._numbers)
